//! A pane's terminal, of which tmux tells only the path.

use rustix::{
    fs::{Mode, OFlags, open},
    termios::{LocalModes, tcgetattr},
};

use crate::PaneState;

/// The longest line that the kernel collects in canonical mode. It drops the rest.
pub const CANONICAL_LINE_BYTES: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

impl PaneState {
    /// Whether its terminal collects a line at a time now, and whether it echoes.
    pub fn canonical_and_echo(&self) -> Option<(bool, bool)> {
        // It must not become our own terminal, nor wait for a carrier.
        let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let modes = tcgetattr(open(&self.tty, flags, Mode::empty()).ok()?).ok()?.local_modes;
        Some((modes.contains(LocalModes::ICANON), modes.contains(LocalModes::ECHO)))
    }
}
