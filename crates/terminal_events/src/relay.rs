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
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rustix::{
    cmsg_space,
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
    },
};

use crate::{PipeEvent, scanner::Scanner};

/// Events are sent to the server at most this often. Of the events in between, only the newest of
/// each kind is kept for each pane.
const GAP: Duration = Duration::from_millis(100);

/// The time limit for receiving a pipe, during which no other pipe is read. A command sends its
/// pipe as soon as it has connected.
const HAND_OVER_TIME: Duration = Duration::from_secs(2);

/// Longer than any pane's id, whose longest part is a socket's file name.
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

/// Accepts pipes on the listening socket that is stdin, and writes each pane's events as lines of
/// JSON to the socket that is stdout. Returns when the server's end of stdout closes, however the
/// server has ended. tmux then closes the pipes.
pub fn relay() -> io::Result<()> {
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (server, outbox) = (io::stdout(), Outbox::open());
    let (mut pipes, mut buffer) = (Vec::<Pipe>::new(), vec![0; 64 * 1024]);
    loop {
        let own = [server.as_fd(), listener.as_fd()].into_iter();
        let all = own.chain(pipes.iter().map(|pipe| pipe.file.as_fd()));
        let mut all: Vec<_> = all.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        retry_on_intr(|| poll(&mut all, None))?;
        let ready: Vec<bool> = all.iter().map(|polled| !polled.revents().is_empty()).collect();
        if ready[0] {
            return Ok(());
        }
        let mut has_output = ready[2..].iter();
        pipes.retain_mut(|pipe| {
            has_output.next() != Some(&true) || pipe.drain(&mut buffer, &outbox)
        });
        if ready[1]
            && let Some(pipe) = Pipe::receive(listener.accept()?.0)
        {
            outbox.put(&pipe.pane, PipeEvent::Opened);
            pipes.push(pipe);
        }
    }
}

struct Pipe {
    pane: String,
    file: File,
    scanner: Scanner,
}

impl Pipe {
    fn receive(stream: UnixStream) -> Option<Self> {
        _ = stream.set_read_timeout(Some(HAND_OVER_TIME));
        let (mut pane, mut space) =
            ([0; PANE_BYTES], [MaybeUninit::uninit(); cmsg_space!(ScmRights(1))]);
        let mut rights = RecvAncillaryBuffer::new(&mut space);
        let buffers = &mut [IoSliceMut::new(&mut pane)];
        let length = recvmsg(stream, buffers, &mut rights, RecvFlags::empty()).ok()?.bytes;
        let RecvAncillaryMessage::ScmRights(mut files) = rights.drain().next()? else {
            return None;
        };
        let pane = str::from_utf8(&pane[..length]).ok()?.to_owned();
        Some(Self { pane, file: files.next()?.into(), scanner: Scanner::default() })
    }

    /// Reads once, and says whether the pipe is still open.
    fn drain(&mut self, buffer: &mut [u8], outbox: &Outbox) -> bool {
        let Ok(length @ 1..) = self.file.read(buffer) else {
            outbox.put(&self.pane, PipeEvent::Closed);
            return false;
        };
        for sequence in buffer[..length].iter().filter_map(|&byte| self.scanner.advance(byte)) {
            outbox.put(&self.pane, PipeEvent::Sequence(sequence));
        }
        true
    }
}

/// The events that have not been written yet. Adding an event never waits for the server.
struct Outbox {
    pending: Arc<Mutex<Vec<(String, PipeEvent)>>>,
    wake: mpsc::SyncSender<()>,
}

impl Outbox {
    fn open() -> Self {
        let (wake, woken) = mpsc::sync_channel(1);
        let outbox = Self { pending: Arc::default(), wake };
        let pending = outbox.pending.clone();
        thread::spawn(move || -> io::Result<()> {
            for () in woken {
                let all = take(&mut *pending.lock());
                for line in all {
                    writeln!(io::stdout(), "{}", serde_json::to_string(&line)?)?;
                }
                thread::sleep(GAP);
            }
            Ok(())
        });
        outbox
    }

    fn put(&self, pane: &str, event: PipeEvent) {
        let mut pending = self.pending.lock();
        pending.retain(|(from, older)| from != pane || !event.replaces(older));
        pending.push((pane.to_owned(), event));
        _ = self.wake.try_send(());
    }
}
