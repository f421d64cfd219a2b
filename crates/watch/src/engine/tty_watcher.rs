//! Reports when a program writes to its pane, by inotify on the pane's terminal.

#[cfg(not(target_os = "linux"))]
pub use elsewhere::TtyWatcher;
#[cfg(target_os = "linux")]
pub use linux::TtyWatcher;

#[cfg(target_os = "linux")]
mod linux {
    use std::{collections::HashMap, fs::File, io::Write, os::unix::fs::OpenOptionsExt};

    use futures_util::StreamExt;
    use inotify::{EventMask, EventStream, Inotify, WatchDescriptor, WatchMask};
    use rustix::{fs::OFlags, pty};

    /// Each watch fires once, so a flooding pane costs one event per capture.
    const ONCE: WatchMask = WatchMask::MODIFY.union(WatchMask::ONESHOT);

    pub struct TtyWatcher {
        events: EventStream<[u8; 1024]>,
        armed: HashMap<WatchDescriptor, u32>,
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
            Some(Self { events: inotify.into_event_stream([0; 1024]).ok()?, armed: HashMap::new() })
        }

        /// Watches for the next write to `tty`. If the watch can't be added, the sweep still finds
        /// the change.
        pub fn arm(&mut self, pane: u32, tty: &str) {
            if let Ok(watch) = self.events.watches().add(tty, ONCE) {
                self.armed.insert(watch, pane);
            }
        }

        /// Waits for a write, and returns the panes that may have been written to.
        pub async fn next(&mut self) -> Vec<u32> {
            while let Some(Ok(event)) = self.events.next().await {
                if event.mask.contains(EventMask::Q_OVERFLOW) {
                    return self.armed.drain().map(|(_, pane)| pane).collect();
                }
                if let Some(pane) = self.armed.remove(&event.wd) {
                    return vec![pane];
                }
            }
            std::future::pending().await
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    /// Only Linux has inotify, so this type can't be constructed.
    pub enum TtyWatcher {}

    impl TtyWatcher {
        pub fn open() -> Option<Self> {
            None
        }

        pub fn arm(&mut self, _pane: u32, _tty: &str) {
            match *self {}
        }

        pub async fn next(&mut self) -> Vec<u32> {
            match *self {}
        }
    }
}
