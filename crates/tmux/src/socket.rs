use std::{ffi::OsString, fmt, path::PathBuf};

/// Which tmux server to talk to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Socket {
    /// The server that plain `tmux` would use.
    #[default]
    Default,
    /// As with `tmux -L`.
    Name(String),
    /// As with `tmux -S`.
    Path(PathBuf),
}

impl Socket {
    /// Reads `text` as a path if it has a slash, or else as a name.
    pub fn from_setting(text: &str) -> Self {
        if text.contains('/') { Self::Path(text.into()) } else { Self::Name(text.to_owned()) }
    }

    /// A short name for people.
    pub fn label(&self) -> String {
        match self {
            Self::Default => "default".to_owned(),
            Self::Name(name) => name.clone(),
            Self::Path(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// The arguments that make tmux use this server.
    pub fn args(&self) -> Vec<OsString> {
        match self {
            Self::Default => vec![],
            Self::Name(name) => vec!["-L".into(), name.into()],
            Self::Path(path) => vec!["-S".into(), path.into()],
        }
    }
}

impl fmt::Display for Socket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("tmux"),
            _ => write!(f, "tmux ({})", self.label()),
        }
    }
}
