//! The server's log, on stderr.

use std::{io, path::Path};

use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::filter_fn, prelude::*};

/// The folders of this workspace that hold the server's code.
const OUR_FOLDERS: [&str; 4] = ["src", "server", "app", "crates"];

pub fn start(level: Level) {
    let filter = filter_fn(move |line| {
        *line.level() <= limit(line.file().unwrap_or_default(), line.target(), level)
    });
    let log = tracing_subscriber::fmt::layer().with_writer(io::stderr).log_internal_errors(false);
    let log = log.with_target(level == Level::DEBUG);
    tracing_subscriber::registry().with(log).with(filter.with_max_level_hint(level)).init();
}

/// The most detailed level that is logged from a source file, when the setting is `level`.
fn limit(file: &str, target: &str, level: Level) -> LevelFilter {
    match is_our_file(file) {
        true => level.into(),
        // The fleet logs its own connection problems, once each.
        false if target.starts_with("async_nats") => LevelFilter::OFF,
        // A dependency's debug lines could hold credentials, such as a request's headers.
        false => level.min(Level::INFO).into(),
    }
}

/// Cargo gives the compiler our files by their paths from the workspace's root, and a dependency's
/// files by their absolute paths. So a new crate of ours needs no entry here.
fn is_our_file(file: &str) -> bool {
    OUR_FOLDERS.iter().any(|folder| Path::new(file).starts_with(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_code_logs_at_debug() {
        let dependency = "/home/me/.cargo/registry/src/h2-0.4.0/src/lib.rs";
        for (file, target, level, expected) in [
            (file!(), "agent_monitor", Level::DEBUG, LevelFilter::DEBUG),
            ("crates/new/src/lib.rs", "new", Level::DEBUG, LevelFilter::DEBUG),
            ("crates/new/src/lib.rs", "new", Level::WARN, LevelFilter::WARN),
            ("server_fn-0.9.0/src/lib.rs", "server_fn", Level::DEBUG, LevelFilter::INFO),
            (dependency, "h2", Level::DEBUG, LevelFilter::INFO),
            (dependency, "h2", Level::ERROR, LevelFilter::ERROR),
            (dependency, "async_nats::connector", Level::DEBUG, LevelFilter::OFF),
        ] {
            assert_eq!(limit(file, target, level), expected, "{file} at {level}");
        }
    }
}
