//! Reports when a program writes to its pane, by inotify on the pane's terminal.

#[cfg(not(target_os = "linux"))]
pub use elsewhere::TtyWatcher;
#[cfg(target_os = "linux")]
pub use linux::{ONCE, TtyWatcher};

#[cfg(target_os = "linux")]
mod linux {
    use std::{collections::HashMap, fs::File, io::Write, os::unix::fs::OpenOptionsExt};

    use futures_util::StreamExt;
    use inotify::{EventMask, EventStream, Inotify, WatchDescriptor, WatchMask};
    use rustix::{fs::OFlags, pty};

    use crate::engine::{change_source::Change, pauses::Pauses};

    /// Each watch fires once, so a flooding pane costs one event per capture.
    pub const ONCE: WatchMask = WatchMask::MODIFY.union(WatchMask::ONESHOT);

    pub struct TtyWatcher {
        events: EventStream<[u8; 1024]>,
        armed: HashMap<WatchDescriptor, u32>,
        pauses: Pauses,
    }

    impl TtyWatcher {
        /// Returns `None` unless inotify reports a test write to a terminal of our own. Not every
        /// kernel reports writes to terminals.
        pub fn open() -> Option<Self> {
            let mut inotify = Inotify::init().ok()?;
            let flags =
                pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY | pty::OpenptFlags::CLOEXEC;
            let master = pty::openpt(flags).ok()?;
            pty::unlockpt(&master).ok()?;
            let path = pty::ptsname(&master, Vec::new()).ok()?.into_string().ok()?;
            inotify.watches().add(&path, ONCE).ok()?;
            let mut options = File::options();
            options.write(true).custom_flags(OFlags::NOCTTY.bits() as i32);
            options.open(&path).ok()?.write_all(b"x").ok()?;
            inotify
                .read_events(&mut [0; 1024])
                .ok()?
                .find(|event| event.mask == EventMask::MODIFY)?;
            let events = inotify.into_event_stream([0; 1024]).ok()?;
            Some(Self { events, armed: HashMap::new(), pauses: Pauses::default() })
        }

        /// Watches for the next write to `tty`. If the watch can't be added, the sweep still finds
        /// the change.
        pub fn await_output(&mut self, pane: u32, tty: &str) {
            self.pauses.remove(pane);
            if let Ok(watch) = self.events.watches().add(tty, ONCE) {
                self.armed.insert(watch, pane);
            }
        }

        pub fn await_pause(&mut self, pane: u32, tty: &str) {
            self.pauses.add(pane, tty);
        }

        pub async fn next(&mut self) -> Change {
            tokio::select! {
                panes = next_write(&mut self.events, &mut self.armed) => Change::Written(panes),
                panes = self.pauses.next() => Change::Paused(panes),
            }
        }
    }

    /// Waits for a write, and returns the panes that may have been written to.
    async fn next_write(
        events: &mut EventStream<[u8; 1024]>,
        armed: &mut HashMap<WatchDescriptor, u32>,
    ) -> Vec<u32> {
        while let Some(Ok(event)) = events.next().await {
            if event.mask.contains(EventMask::Q_OVERFLOW) {
                return armed.drain().map(|(_, pane)| pane).collect();
            }
            if let Some(pane) = armed.remove(&event.wd) {
                return vec![pane];
            }
        }
        std::future::pending().await
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use crate::engine::change_source::Change;

    /// Only Linux has inotify, so this type can't be constructed.
    pub enum TtyWatcher {}

    impl TtyWatcher {
        pub fn open() -> Option<Self> {
            None
        }

        pub fn await_output(&mut self, _pane: u32, _tty: &str) {
            match *self {}
        }

        pub fn await_pause(&mut self, _pane: u32, _tty: &str) {
            match *self {}
        }

        pub async fn next(&mut self) -> Change {
            match *self {}
        }
    }
}
