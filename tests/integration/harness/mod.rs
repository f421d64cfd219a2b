//! Each test's own home folder, tmux server and Agent Monitor. Dropping them ends them.

mod agent;
mod http;
mod inbox;
mod limits;
mod server;
mod world;

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

pub use self::{
    agent::{Agent, FAKE_AGENT},
    http::{Response, request},
    inbox::{Inbox, Received},
    limits::{allow_many_sockets, free_port},
    server::{Live, Server, TOKEN},
    world::{Recorder, World},
};

/// The values of `WATCH`: the change-driven engine, and the portable one.
pub const ENGINES: [&str; 2] = ["auto", "poll"];

/// How long a test waits for a condition. Only a failing test waits this long.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(30);

/// Waits until `probe` returns `Ok`. If it never does, the test fails with the last `Err`.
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

/// Calls `read` until its value passes `test`, and returns that value.
#[track_caller]
pub fn until<T: std::fmt::Debug>(mut read: impl FnMut() -> T, test: impl Fn(&T) -> bool) -> T {
    eventually(|| {
        let value = read();
        if test(&value) { Ok(value) } else { Err(format!("last saw {value:?}")) }
    })
}
