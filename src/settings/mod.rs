//! The settings. Each is a flag, a variable and a key in `config.toml`, in that order of precedence.

mod file;
mod notifications;
mod sources;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use launch::{Launcher, Launchers};
use monitor::{SessionFilter, Watch};
use tmux::Socket;
use url::Url;

pub use self::sources::Flags;
use self::sources::{Kind, Setting, Sources};
use crate::folders::Folders;

const SETTINGS: &[Setting] = &[
    Setting(
        "host",
        Kind::One("ADDRESS"),
        "Where to listen; 0.0.0.0 lets a phone in [default: 127.0.0.1]",
    ),
    Setting("port", Kind::One("PORT"), "Where to listen [default: 8797]"),
    Setting(
        "token",
        Kind::One("TOKEN"),
        "The credential for scripts [default: generated once, and kept]",
    ),
    Setting(
        "public_url",
        Kind::One("URL"),
        "The address that phones use, behind Tailscale or a tunnel",
    ),
    Setting("tls_cert", Kind::One("FILE"), "Serve HTTPS with this certificate chain, in PEM"),
    Setting("tls_key", Kind::One("FILE"), "The certificate's private key, in PEM"),
    Setting(
        "sockets",
        Kind::List("SOCKETS"),
        "tmux servers to watch, by name or path [default: tmux's own]",
    ),
    Setting("sessions", Kind::List("GLOBS"), "Show only these sessions"),
    Setting("hide_sessions", Kind::List("GLOBS"), "Never show these sessions"),
    Setting(
        "nats_url",
        Kind::List("URLS"),
        "A hub uses this NATS server or cluster, and runs none",
    ),
    Setting(
        "nats_ca",
        Kind::One("FILE"),
        "The certificates to trust for it [default: the system's]",
    ),
    Setting("read_only", Kind::Switch, "Refuse every action on a pane or session"),
    Setting(
        "watch",
        Kind::One("auto|poll"),
        "How to notice changes; poll is what macOS uses [default: auto]",
    ),
    Setting(
        "terminal_events",
        Kind::Switch,
        "Read notifications, progress and prompt marks from each pane, through tmux's pipe-pane",
    ),
    Setting(
        "launchers",
        Kind::List("NAME=COMMAND"),
        "What cc, cx and the app's New session start; a [launchers] table in the file",
    ),
    Setting("ntfy_url", Kind::One("URL"), "Notify this ntfy topic, such as https://ntfy.sh/TOPIC"),
    Setting("ntfy_token", Kind::One("TOKEN"), "The access token for that topic"),
    Setting("ntfy_actions", Kind::Switch, "Answer buttons on ntfy, for whoever can read the topic"),
    Setting("webhook_url", Kind::One("URL"), "Post each notification here, as JSON"),
    Setting("notify_delay", Kind::One("SECONDS"), "How long a status must stand [default: 2]"),
    Setting("notify_desk_idle", Kind::One("SECONDS"), "Hold back after a key [default: 30]"),
    Setting("notify_long_work", Kind::One("SECONDS"), "Work that is worth a done [default: 30]"),
    Setting("notify_names_only", Kind::Switch, "Keep commands and output out of notifications"),
    Setting("push_services", Kind::List("URLS"), "Web Push services besides the main browsers'"),
];

pub struct Settings {
    pub folders: Folders,
    pub host: String,
    pub port: u16,
    pub token: Option<String>,
    pub public_url: Option<Url>,
    /// The certificate and the key.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub sockets: Vec<Socket>,
    pub sessions: SessionFilter,
    pub nats: Option<fleet::External>,
    pub read_only: bool,
    pub watch: Watch,
    pub terminal_events: bool,
    pub launchers: Launchers,
    pub notifications: notify::Config,
}

impl Settings {
    pub fn load(flags: &Flags) -> Result<Self> {
        let folders = Folders::find()?;
        let sources = Sources::gather(flags, &folders.config.join("config.toml"))?;
        let path = |text: &str| Ok(folders.expand(text));
        let socket = |text: &str| Ok(Socket::from_setting(&folders.expand(text).to_string_lossy()));
        let tls = match (sources.one("tls_cert", path)?, sources.one("tls_key", path)?) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => bail!("TLS_CERT and TLS_KEY go together; set both, or neither"),
        };
        let sockets = sources.list("sockets", socket)?;
        let (urls, ca) = (sources.list("nats_url", nats_url)?, sources.one("nats_ca", path)?);
        Ok(Self {
            host: sources.one("host", host)?.unwrap_or_else(|| "127.0.0.1".to_owned()),
            port: sources.one("port", port)?.unwrap_or(8797),
            token: sources.one("token", token)?,
            public_url: sources.one("public_url", public_url)?,
            tls,
            sockets: if sockets.is_empty() { vec![Socket::Default] } else { sockets },
            sessions: SessionFilter::new(
                &sources.list("sessions", glob)?,
                &sources.list("hide_sessions", glob)?,
            )?,
            nats: (!urls.is_empty()).then_some(fleet::External { urls, ca }),
            read_only: sources.one("read_only", switch)?.unwrap_or(false),
            watch: sources.one("watch", watch)?.unwrap_or(Watch::Auto),
            terminal_events: sources.one("terminal_events", switch)?.unwrap_or(false),
            launchers: Launchers::with(
                sources.list("launchers", |text| Ok(Launcher::parse(text, &folders.home)?))?,
            ),
            notifications: notifications::read(&sources)?,
            folders,
        })
    }
}

fn host(text: &str) -> Result<String> {
    let bare = text.trim_start_matches('[').trim_end_matches(']');
    let is_name = bare.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    ensure!(
        is_name || bare.parse::<std::net::IpAddr>().is_ok(),
        "{text:?} is no address or host name; the port is a setting of its own"
    );
    Ok(bare.to_owned())
}

fn port(text: &str) -> Result<u16> {
    text.parse().map_err(|_| anyhow!("{text:?} is not a port number, from 0 to 65535"))
}

fn token(text: &str) -> Result<String> {
    ensure!(
        text.chars().all(|c| c.is_ascii_graphic()),
        "a token must be ASCII with no spaces, to fit in a header"
    );
    Ok(text.to_owned())
}

fn public_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| anyhow!("{text:?} is not an address like https://box.example.com"))?;
    ensure!(
        url.path() == "/" && url.query().is_none(),
        "{text:?} has a path, but the app must be at the root of its host"
    );
    Ok(url)
}

fn nats_url(text: &str) -> Result<String> {
    let known = |url: &Url| ["nats", "tls", "ws", "wss"].contains(&url.scheme()) && url.has_host();
    let url = Url::parse(text).ok().filter(known);
    let url =
        url.ok_or_else(|| anyhow!("it is not an address like tls://nats.example.com:4222"))?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "it has a credential, which every invite would pass on; the fleet has users of its own"
    );
    Ok(text.to_owned())
}

fn glob(text: &str) -> Result<String> {
    SessionFilter::new(&[text.to_owned()], &[])?;
    Ok(text.to_owned())
}

fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => bail!("{text:?} is neither on (1, true) nor off (0, false)"),
    }
}

fn watch(text: &str) -> Result<Watch> {
    match text.to_lowercase().as_str() {
        "auto" => Ok(Watch::Auto),
        "poll" => Ok(Watch::Poll),
        _ => bail!("{text:?} is neither auto nor poll"),
    }
}
