//! Each test's own home folder, tmux server and Agent Monitor. All of it ends on drop.

mod http;
mod inbox;
mod server;
mod world;

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

pub use self::{
    http::{Response, request},
    inbox::{Inbox, Received},
    server::{Live, Server, TOKEN},
    world::{Recorder, World},
};

/// The values of `WATCH`: the change-driven engine, and the portable one.
pub const ENGINES: [&str; 2] = ["auto", "poll"];

/// Generous, since it is only ever used up by a test that fails.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Waits until `probe` gives `Ok`. Its last `Err` is the message if it never does.
#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        match probe() {
            Ok(found) => return found,
            Err(last) => assert!(Instant::now() < deadline, "gave up waiting: {last}"),
        }
        sleep(Duration::from_millis(50));
    }
}

/// Waits until what `read` gives passes `test`, and returns it.
#[track_caller]
pub fn until<T: std::fmt::Debug>(mut read: impl FnMut() -> T, test: impl Fn(&T) -> bool) -> T {
    eventually(|| {
        let value = read();
        if test(&value) { Ok(value) } else { Err(format!("last saw {value:?}")) }
    })
}
