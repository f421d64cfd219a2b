//! Reads and locks a pane's terminal device directly, since tmux reports only the device's path.

use std::{
    fs::{File, FileTimes, TryLockError},
    time::{Duration, SystemTime},
};

use rustix::{
    fs::{Mode, OFlags, open},
    termios::{LocalModes, tcgetattr},
};

use crate::PaneState;

/// The longest line that the kernel collects in canonical mode. The kernel drops the rest.
pub const CANONICAL_LINE_BYTES: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// Linux updates a terminal's access time only when the recorded time is off by about this much.
const ACCESS_TIME_STEP: Duration = Duration::from_secs(8);

/// An advisory lock on a pane's terminal. Every Agent Monitor on this machine takes the lock to act
/// on the pane, whatever its state folder. The lock ends when this value is dropped, or when the
/// process ends.
pub struct TtyLock {
    _file: Option<File>,
}

impl PaneState {
    /// Whether the program's terminal now collects a line at a time, and whether the terminal echoes.
    pub fn canonical_and_echo(&self) -> Option<(bool, bool)> {
        let modes = tcgetattr(self.open_tty(self.program_tty())?).ok()?.local_modes;
        Some((modes.contains(LocalModes::ICANON), modes.contains(LocalModes::ECHO)))
    }

    /// Takes the lock. Returns `None` while another process has the lock. A terminal that can't be
    /// locked counts as free.
    pub fn try_lock_tty(&self) -> Option<TtyLock> {
        let file = self.open_tty(&self.tty);
        match file.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => None,
            _ => Some(TtyLock { _file: file }),
        }
    }

    /// A value that differs from call to call only if a program has read input in between.
    ///
    /// The value is the terminal's access time. A recent access time is set back a few seconds, so
    /// that the kernel records the very next read.
    pub fn input_stamp(&self) -> Option<SystemTime> {
        let file = self.open_tty(self.program_tty())?;
        let accessed = || file.metadata().ok()?.accessed().ok();
        let earlier = SystemTime::now() - ACCESS_TIME_STEP;
        if accessed()? > earlier {
            _ = file.set_times(FileTimes::new().set_accessed(earlier));
        }
        accessed()
    }

    fn open_tty(&self, tty: &str) -> Option<File> {
        // A dead pane's terminal may be someone else's by now.
        if self.death.is_some() {
            return None;
        }
        // The device must not become our controlling terminal, and opening it must not wait for a
        // carrier.
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        open(tty, flags, Mode::empty()).ok().map(File::from)
    }
}
