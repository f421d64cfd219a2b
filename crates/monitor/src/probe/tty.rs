use detect::TtyMode;
use rustix::{
    fs::{Mode, OFlags, open},
    termios::{LocalModes, tcgetattr},
};

/// How the terminal at `path` treats input now.
pub fn mode(path: &str) -> Option<TtyMode> {
    // It must not become our own terminal, nor wait for a carrier.
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let modes = tcgetattr(open(path, flags, Mode::empty()).ok()?).ok()?.local_modes;
    Some(TtyMode {
        canonical: modes.contains(LocalModes::ICANON),
        echo: modes.contains(LocalModes::ECHO),
    })
}
