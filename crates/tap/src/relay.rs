//! The one process that reads every pane's pipe, and how a pipe gets there.

use std::{
    fs::File,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::{MaybeUninit, take},
    os::{
        fd::AsFd,
        unix::net::{UnixListener, UnixStream},
    },
    path::Path,
    process,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use rustix::{
    cmsg_space,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};

use crate::{Heard, scanner::Scanner};

/// A flood of sequences reaches the server as the newest of each kind, this often.
const GAP: Duration = Duration::from_millis(100);

/// More than any pane's id, whose longest part is a file's name.
const PANE_BYTES: usize = 512;

/// Passes stdin, which is the pipe of `pane`, to the relay that listens on `socket`.
pub fn hand_over(socket: &Path, pane: &str) -> io::Result<()> {
    let stdin = io::stdin();
    let (pipe, mut space) = ([stdin.as_fd()], [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))]);
    let mut rights = SendAncillaryBuffer::new(&mut space);
    rights.push(SendAncillaryMessage::ScmRights(&pipe));
    let relay = UnixStream::connect(socket)?;
    sendmsg(&relay, &[IoSlice::new(pane.as_bytes())], &mut rights, SendFlags::empty())?;
    Ok(())
}

/// Takes pipes from the listener that is its stdin, and writes each pane's news as a line of JSON
/// to the socket that is its stdout. It ends the process as soon as that socket closes, however
/// the server has gone, and tmux then closes the pipes.
pub fn relay() -> io::Result<()> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut hangup = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    thread::spawn(move || {
        _ = io::copy(&mut hangup, &mut io::sink());
        process::exit(0);
    });
    let outbox = Outbox::open();
    loop {
        let (stream, outbox) = (listener.accept()?.0, outbox.clone());
        thread::spawn(move || receive(stream).map(|(pane, pipe)| drain(&pane, pipe, &outbox)));
    }
}

fn receive(stream: UnixStream) -> Option<(String, File)> {
    let (mut pane, mut space) =
        ([0; PANE_BYTES], [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))]);
    let mut rights = RecvAncillaryBuffer::new(&mut space);
    let buffers = &mut [IoSliceMut::new(&mut pane)];
    let length = recvmsg(stream, buffers, &mut rights, RecvFlags::empty()).ok()?.bytes;
    let RecvAncillaryMessage::ScmRights(mut pipes) = rights.drain().next()? else { return None };
    Some((str::from_utf8(&pane[..length]).ok()?.to_owned(), pipes.next()?.into()))
}

fn drain(pane: &str, mut pipe: File, outbox: &Outbox) {
    outbox.put(pane, Heard::Opened);
    let (mut scanner, mut buffer) = (Scanner::default(), vec![0; 16 * 1024]);
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        for sequence in buffer[..length].iter().filter_map(|&byte| scanner.advance(byte)) {
            outbox.put(pane, Heard::Sequence(sequence));
        }
    }
    outbox.put(pane, Heard::Closed);
}

/// What is still to be written. Putting something in never waits for the server.
#[derive(Clone)]
struct Outbox {
    pending: Arc<Mutex<Vec<(String, Heard)>>>,
    bell: mpsc::SyncSender<()>,
}

impl Outbox {
    fn open() -> Self {
        let (bell, rung) = mpsc::sync_channel(1);
        let outbox = Self { pending: Arc::default(), bell };
        let pending = outbox.pending.clone();
        thread::spawn(move || -> io::Result<()> {
            for () in rung {
                let all = take(&mut *pending.lock().unwrap_or_else(PoisonError::into_inner));
                for news in all {
                    writeln!(io::stdout(), "{}", serde_json::to_string(&news)?)?;
                }
                thread::sleep(GAP);
            }
            Ok(())
        });
        outbox
    }

    fn put(&self, pane: &str, heard: Heard) {
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        pending.retain(|(from, older)| from != pane || !heard.replaces(older));
        pending.push((pane.to_owned(), heard));
        _ = self.bell.try_send(());
    }
}
