//! `agent-monitor serve`

use std::{
    io::{self, Write},
    net::TcpListener,
    sync::Arc,
};

use access::Access;
use anyhow::{Context, Result, anyhow};
use fleet::{Fleet, Roster};
use model::Rights;
use monitor::Monitor;
use notify::{Notifier, Ntfy};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{addresses, control, invitation, settings::Settings, taps};

const ASSETS: server::Assets = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn run(settings: Settings) -> Result<()> {
    start_log();
    allow_open_files();
    let stop = stop_signal()?;
    tmux::installed_version().await?;
    let tls = load_tls(&settings).await?;
    let listener = bind(&settings)?;
    let addresses = addresses::find(&settings, listener.local_addr()?);
    let access = Access::open(&settings.folders.state, settings.token.clone())?;
    if access.token()?.len() < access::SHORT_TOKEN {
        tracing::warn!(
            "the token is short enough to guess, and whoever has it has a shell; use {} characters or more",
            access::SHORT_TOKEN
        );
    }

    let roster = Roster::open(&settings.folders.state);
    let secrets = (access.clone(), roster.clone());
    let of_ntfy = settings.notifications.ntfy.as_ref().map(Ntfy::secrets).unwrap_or_default();
    let secrets = move || {
        [secrets.0.printable_secrets(), secrets.1.printable_secrets(), of_ntfy.clone()].concat()
    };
    let config = monitor_config(&settings, Arc::new(secrets))?;
    let events = settings.terminal_events.then(|| taps::listen(&settings.folders.state));
    let events = events
        .transpose()
        .context("can't listen for terminal events; is another server running?")?;
    let (events, tap) = events.unzip();
    let monitor = Monitor::start(monitor::Config { tap, ..config }).await;
    if let Some(socket) = events {
        tokio::spawn(taps::serve(socket, monitor.clone()));
    }
    let panes = monitor.board().panes.len();
    let notifications = notify::Config {
        read_only: settings.read_only,
        machine: machine_name(),
        address: addresses.first().map(|address| address.url.clone()).unwrap_or_default(),
        ..settings.notifications.clone()
    };
    let router = server::router(server::Config {
        fleet: Fleet::start(roster, settings.nats.clone(), monitor.clone()),
        notifier: Notifier::start(
            notifications,
            monitor.clone(),
            access.clone(),
            &settings.folders.state,
        ),
        monitor,
        access: access.clone(),
        assets: ASSETS,
        addresses: addresses.clone(),
        public_url: settings.public_url.clone(),
        tls: tls.is_some(),
        read_only: settings.read_only,
    });
    match control::listen(&settings.folders.state) {
        Ok(socket) => {
            _ = tokio::spawn(server::serve_locally(socket, router.clone(), settings.token.clone()))
        }
        Err(error) => tracing::warn!("commands such as `pair` won't find this server: {error}"),
    }

    // The server is of use with a full disk or a closed stdout too.
    let greet = || {
        let (mode, plural) = (
            if settings.read_only { ", read-only" } else { "" },
            if panes == 1 { "" } else { "s" },
        );
        writeln!(
            io::stdout(),
            "Agent Monitor {} is watching {panes} tmux pane{plural}{mode}.",
            env!("CARGO_PKG_VERSION")
        )?;
        invitation::print(&addresses, &access.new_code(Rights::Full, None)?)
    };
    if let Err(error) = greet() {
        let url = addresses.first().map_or("", |address| &address.url);
        tracing::warn!("listening on {url}, but no pairing code could be shown: {error:#}");
    }
    Ok(server::serve(listener, tls, router, stop).await?)
}

fn start_log() {
    // The fleet says what matters of its connection, and only once.
    let filter =
        Targets::new().with_default(Level::INFO).with_target("async_nats", LevelFilter::OFF);
    let log = tracing_subscriber::fmt().with_writer(io::stderr).with_target(false);
    log.log_internal_errors(false).finish().with(filter).init();
}

/// What the settings say to watch, for the server or for a command.
pub fn monitor_config(settings: &Settings, secrets: monitor::Secrets) -> Result<monitor::Config> {
    Ok(monitor::Config {
        sockets: settings.sockets.clone(),
        sessions: settings.sessions.clone(),
        read_only: settings.read_only,
        watch: settings.watch,
        launchers: settings.launchers.clone(),
        machine: machine_name(),
        rules: crate::rules::load(&settings.folders.config)?,
        claude_folder: std::env::var_os("CLAUDE_CONFIG_DIR")
            .map_or_else(|| settings.folders.home.join(".claude"), Into::into),
        secrets,
        codex_folder: std::env::var_os("CODEX_HOME")
            .map_or_else(|| settings.folders.home.join(".codex"), Into::into),
        home: settings.folders.home.clone(),
        state_folder: settings.folders.state.clone(),
        tap: None,
    })
}

/// macOS starts a program with 256, which the live sockets alone could use up.
fn allow_open_files() {
    let limit = getrlimit(Resource::Nofile);
    let raised = Rlimit { current: limit.current.map(|current| current.max(1024)), ..limit };
    _ = setrlimit(Resource::Nofile, raised);
}

pub fn bind(Settings { host, port, .. }: &Settings) -> Result<TcpListener> {
    TcpListener::bind((host.as_str(), *port)).map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "port {port} is in use on {host}; stop what has it, or choose another with --port"
        ),
        _ => anyhow!("can't listen on {host}, port {port}: {error}; check HOST and PORT"),
    })
}

pub async fn load_tls(settings: &Settings) -> Result<Option<server::Tls>> {
    let Some((certificate, key)) = &settings.tls else { return Ok(None) };
    let loaded = server::Tls::load(certificate, key).await;
    loaded.map(Some).with_context(|| {
        format!("can't use TLS_CERT {} with TLS_KEY {}", certificate.display(), key.display())
    })
}

/// The host's name, without its domain.
pub fn machine_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}

fn stop_signal() -> io::Result<impl Future<Output = ()> + use<>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
