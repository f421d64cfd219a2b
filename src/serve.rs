//! `agent-monitor serve`

use std::{
    io::{self, Write},
    sync::Arc,
};

use access::Access;
use anyhow::{Context, Result};
use fleet::{Fleet, Roster};
use model::Rights;
use monitor::Monitor;
use notify::{Notifier, Ntfy};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tracing::{Level, level_filters::LevelFilter};
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{addresses, control, invitation, listening, settings::Settings, taps::Taps, watching};

const ASSETS: server::Assets = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub async fn run(settings: Settings) -> Result<()> {
    start_log();
    allow_open_files();
    let stop = stop_signal()?;
    tmux::installed_version().await?;
    let tls = listening::load_tls(&settings).await?;
    let listener = listening::bind(&settings)?;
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
    let config = watching::config(&settings, Arc::new(secrets))?;
    let events = settings.terminal_events.then(|| Taps::listen(&settings.folders.state));
    let events = events
        .transpose()
        .context("can't listen for terminal events; is another server running?")?;
    let (events, tap) = events.unzip();
    let monitor = Monitor::start(monitor::Config { tap, ..config }).await;
    if let Some(taps) = events {
        tokio::spawn(taps.serve(monitor.clone()));
    }
    let panes = monitor.board().panes.len();
    let notifications = notify::Config {
        read_only: settings.read_only,
        machine: watching::machine_name(),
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

/// macOS starts a program with 256, which the live sockets alone could use up.
fn allow_open_files() {
    let limit = getrlimit(Resource::Nofile);
    let raised = Rlimit { current: limit.current.map(|current| current.max(1024)), ..limit };
    _ = setrlimit(Resource::Nofile, raised);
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
