//! The settings. Each setting is a flag, a variable and a key in `config.toml`, in that order of
//! precedence.
//!
//! A field of [`Settings`] is the whole definition of a setting: its name, type, default and help.
//! [`sources`] gathers the text that was given for each setting, and clap parses that text into the
//! struct.

mod edit;
mod file;
mod parse;
mod sources;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use launch::{Launcher, Launchers};
use monitor::{SessionFilter, SnapshotLimits, Watch};
use tmux::Socket;
use tracing::Level;
use url::Url;

pub use self::{edit::ConfigEditor, sources::Flags};
use crate::folders::Folders;

/// A `bool` is a switch, and a `Vec` is a list: commas in a flag or a variable, an array in the
/// file.
#[derive(clap::Args)]
pub struct Settings {
    /// Where to listen; 0.0.0.0 lets a phone in
    #[arg(long, value_name = "ADDRESS", value_parser = parse::host, default_value = "127.0.0.1")]
    pub host: String,
    /// Where to listen
    #[arg(long, value_name = "PORT", value_parser = parse::port, default_value = "8797")]
    pub port: u16,
    /// The credential for scripts [default: generated once, and kept]
    #[arg(long, value_name = "TOKEN", value_parser = access::parse_token)]
    pub token: Option<String>,
    /// How long a device with a passkey lock may be idle
    #[arg(long, value_name = "SECONDS", value_parser = parse::idle_time, default_value = "300")]
    pub lock_after: Duration,

    /// The address that phones use, behind Tailscale or a tunnel
    #[arg(long, value_name = "URL", value_parser = parse::public_url)]
    pub public_url: Option<Url>,
    /// Serve HTTPS with this certificate chain, in PEM
    #[arg(long, value_name = "FILE", value_parser = parse::path)]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", value_parser = parse::path)]
    tls_key: Option<PathBuf>,
    /// tmux servers to watch, by name or path [default: tmux's own]
    #[arg(long, value_name = "SOCKETS", value_parser = parse::socket)]
    pub sockets: Vec<Socket>,
    /// Show only these sessions
    #[arg(long, value_name = "GLOBS", value_parser = parse::glob)]
    sessions: Vec<String>,
    /// Never show these sessions
    #[arg(long, value_name = "GLOBS", value_parser = parse::glob)]
    hide_sessions: Vec<String>,
    /// A hub uses this NATS server or cluster, and runs none
    #[arg(long, value_name = "URLS", value_parser = parse::nats_url)]
    nats_url: Vec<String>,
    /// The certificates to trust for that NATS server [default: the system's]
    #[arg(long, value_name = "FILE", value_parser = parse::path)]
    nats_ca: Option<PathBuf>,
    /// Refuse every action on a pane or session
    #[arg(long)]
    pub read_only: bool,
    /// How to notice changes; poll is what macOS uses
    #[arg(long, value_name = "auto|poll", value_parser = parse::watch, default_value = "auto")]
    pub watch: Watch,
    /// Read notifications, progress and prompt marks from each pane, through tmux's pipe-pane
    #[arg(long)]
    pub terminal_events: bool,
    /// On mains power, don't sleep while an agent works or waits, or a reply is scheduled
    #[arg(long)]
    pub keep_awake: bool,
    /// Take no snapshots of work trees, and delete those there are; no turn can then be undone
    #[arg(long)]
    no_snapshots: bool,
    /// How long a turn can be undone
    #[arg(long, value_name = "DAYS", value_parser = parse::days, default_value = "3")]
    snapshot_days: Duration,
    /// How much of the disk all snapshots may take
    #[arg(long, value_name = "MIB", value_parser = parse::mebibytes, default_value = "1024")]
    snapshot_size: u64,
    /// How much the server logs; debug helps with a bug report
    #[arg(long, value_name = "error|warn|info|debug", value_parser = parse::log_level, default_value = "info")]
    pub log_level: Level,
    /// What cc, cx and the app's New task start; a [launchers] table in the file
    #[arg(long, value_name = "NAME=COMMAND", value_parser = parse::launcher)]
    launchers: Vec<Launcher>,
    #[command(flatten)]
    pub notifications: notifications::Config,
    #[arg(skip)]
    pub folders: Folders,
}

impl Settings {
    /// Reads the config file and the environment, and puts `flags` on top.
    pub fn load(flags: &Flags) -> Result<Self> {
        let folders = Folders::find()?;
        let mut settings = sources::resolve(flags, &folders.config_file())?;
        ensure!(
            settings.tls_cert.is_some() == settings.tls_key.is_some(),
            "the settings tls_cert and tls_key go together; set both, or neither"
        );
        if settings.sockets.is_empty() {
            settings.sockets.push(Socket::Default);
        }
        Ok(Self { folders, ..settings })
    }

    /// The certificate and its key, if the server is to speak HTTPS itself.
    pub fn tls(&self) -> Option<(&Path, &Path)> {
        self.tls_cert.as_deref().zip(self.tls_key.as_deref())
    }

    pub fn snapshot_limits(&self) -> Option<SnapshotLimits> {
        let limits = SnapshotLimits { age: self.snapshot_days, bytes: self.snapshot_size };
        (!self.no_snapshots).then_some(limits)
    }

    pub fn session_filter(&self) -> Result<SessionFilter> {
        Ok(SessionFilter::new(&self.sessions, &self.hide_sessions)?)
    }

    /// The NATS server that a hub uses instead of running its own, if one is set.
    pub fn nats(&self) -> Option<fleet::External> {
        let (urls, ca) = (self.nats_url.clone(), self.nats_ca.clone());
        (!urls.is_empty()).then_some(fleet::External { urls, ca })
    }

    /// The built-in launchers, with the user's changes.
    pub fn launchers(&self, rules: &detect::Rules) -> Launchers {
        Launchers::new(rules, &self.launchers)
    }
}
