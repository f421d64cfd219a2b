//! What tests that run at the same time have to share: ports and open files.

use std::{
    net::TcpStream,
    sync::atomic::{AtomicU32, Ordering},
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Finds a loopback port for a program that can't choose its own.
///
/// The port lies below those that the system hands out for port 0, so that another test's server
/// can't be given it before the program starts. The process id keeps two test runs apart.
pub fn free_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = std::process::id() % 100 * 100 + TRIED.fetch_add(1, Ordering::Relaxed);
        let port = 10_000 + (offset % 10_000) as u16;
        // Trying to listen would not do: another test's fork could keep that listener open.
        if TcpStream::connect(("127.0.0.1", port)).is_err() {
            return port;
        }
    }
}

/// Raises this process's limit on open files, enough for all the tests that hold many sockets.
pub fn allow_many_sockets() {
    let limit = getrlimit(Resource::Nofile);
    let current = limit.current.map(|current| current.max(4096));
    setrlimit(Resource::Nofile, Rlimit { current, ..limit }).unwrap();
}
