//! Picks the sequences that tmux keeps to itself out of a pane's raw output.
//!
//! tmux pipes a pane into [`relay`], a process of its own. That always drains the pipe, so a
//! server that is stopped or slow can neither hold up a pane nor make tmux hoard its output.

mod scanner;

use std::{
    io::{self, Read, Write},
    mem::{discriminant, take},
    os::unix::net::UnixStream,
    path::Path,
    process,
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::scanner::Scanner;

/// A flood of sequences reaches the server as the newest of each kind, this often.
const GAP: Duration = Duration::from_millis(100);

/// What a program told its terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sequence {
    Bell,
    /// OSC 133;C
    Start,
    /// OSC 133;D, with the exit status.
    Stop(Option<i32>),
    /// OSC 9 or 777, with the title and the body.
    Notice(String, String),
    /// OSC 9;4, with the percentage and a label. `None` removes it.
    Progress(Option<(Option<u8>, String)>),
    /// OSC 7501
    State(String),
}

/// Sends `pane` on a line, and then each sequence in stdin as a line of JSON. It ends the process
/// as soon as the server has gone, however that happened, and tmux then closes the pipe.
pub fn relay(socket: &Path, pane: &str) -> io::Result<()> {
    let mut server = UnixStream::connect(socket)?;
    writeln!(server, "{pane}")?;
    let mut hangup = server.try_clone()?;
    thread::spawn(move || {
        _ = io::copy(&mut hangup, &mut io::sink());
        process::exit(0);
    });

    let pending = Arc::new(Mutex::new(Vec::<Sequence>::new()));
    let (outbox, (ring, rung)) = (pending.clone(), mpsc::sync_channel(1));
    thread::spawn(move || -> io::Result<()> {
        for () in rung {
            let sequences = take(&mut *outbox.lock().unwrap_or_else(PoisonError::into_inner));
            for sequence in sequences {
                writeln!(server, "{}", serde_json::to_string(&sequence)?)?;
            }
            thread::sleep(GAP);
        }
        Ok(())
    });

    let (mut scanner, mut buffer) = (Scanner::default(), vec![0; 64 * 1024]);
    loop {
        let length = io::stdin().read(&mut buffer)?;
        if length == 0 {
            return Ok(());
        }
        for sequence in buffer[..length].iter().filter_map(|&byte| scanner.advance(byte)) {
            let mut pending = pending.lock().unwrap_or_else(PoisonError::into_inner);
            pending.retain(|older| discriminant(older) != discriminant(&sequence));
            pending.push(sequence);
            _ = ring.try_send(());
        }
    }
}
