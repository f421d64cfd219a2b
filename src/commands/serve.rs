//! `agent-monitor serve`

use std::{
    io::{self, Write},
    sync::Arc,
    time::Duration,
};

use access::Access;
use anyhow::{Context, Result};
use fleet::{Fleet, Roster};
use model::Rights;
use monitor::Monitor;
use notifications::Notifier;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

use crate::{
    addresses, control, event_relay::EventRelay, invitation, listening, logging,
    settings::Settings, watching,
};

const ASSETS: server::Assets = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// How often memory that is no longer used is given back to the system.
const FREEING_INTERVAL: Duration = Duration::from_secs(5);

pub async fn run(settings: Settings) -> Result<()> {
    logging::start(settings.log_level);
    allow_open_files();
    let stop = stop_signal()?;
    let tmux_version = tmux::installed_version().await?;
    tracing::debug!(
        version = env!("CARGO_PKG_VERSION"),
        os = std::env::consts::OS,
        tmux_version,
        "starting"
    );
    let tls = listening::load_tls(&settings).await?;
    let listener = listening::bind(&settings)?;
    let access = Access::open_for_server(
        &settings.folders.state,
        settings.token.clone(),
        settings.lock_after,
    )?;
    let paired = access.clone();
    let addresses = addresses::finder(&settings, listener.local_addr()?)
        .preferring(move || paired.paired_address());
    if access.token()?.len() < access::SHORT_TOKEN {
        tracing::warn!(
            "the token is short enough to guess, and whoever has it has a shell; use {} characters or more",
            access::SHORT_TOKEN
        );
    }

    let roster = Roster::open(&settings.folders.state);
    let secrets = (access.clone(), roster.clone());
    let services = settings.notifications.services.all();
    let of_channels = services.iter().flat_map(|channel| channel.secrets());
    let configured: Vec<_> = of_channels.chain(settings.token.clone()).collect();
    let secrets = move || {
        let stored = [secrets.0.printable_secrets(), secrets.1.printable_secrets()];
        stored.into_iter().chain([Some(configured.clone())]).collect()
    };
    let config = watching::config(&settings, Arc::new(secrets))?;
    let events = settings.terminal_events.then(|| EventRelay::listen(&settings.folders.state));
    let events = events
        .transpose()
        .context("can't listen for terminal events; is another server running?")?;
    let (events, pipe_command) = events.unzip();
    let monitor = Monitor::start(monitor::Config { pipe_command, ..config }).await;
    monitor.start_background();
    if let Some(relay) = events {
        tokio::spawn(relay.serve(monitor.clone()));
    }
    tokio::spawn(free_memory());
    let panes = monitor.board().panes.len();
    let notifications = notifications::Config {
        server_is_read_only: settings.read_only,
        machine: watching::machine_name(),
        addresses: addresses.clone(),
        ..settings.notifications.clone()
    };
    let notifier =
        Notifier::start(notifications, monitor.clone(), access.clone(), &settings.folders.state);
    monitor.start_queue(Arc::new(notifier.clone()));
    if settings.keep_awake {
        monitor.keep_awake();
    }
    let router = server::router(server::Config {
        fleet: Fleet::start(roster, settings.nats(), monitor.clone()),
        notifier,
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

    // A full disk or a closed stdout must not stop the server, so a failure here is only logged.
    let greet = || {
        let mode = if settings.read_only { ", read-only" } else { "" };
        let panes = model::counted(panes, "tmux pane");
        writeln!(
            io::stdout(),
            "Agent Monitor {} is watching {panes}{mode}.",
            env!("CARGO_PKG_VERSION")
        )?;
        invitation::print(&addresses.all(), &access.new_code(Rights::Full)?)
    };
    if let Err(error) = greet() {
        let url = addresses.best_url();
        tracing::warn!("listening on {url}, but no pairing code could be shown: {error:#}");
    }
    Ok(server::serve(listener, tls, router, stop).await?)
}

async fn free_memory() {
    loop {
        tokio::time::sleep(FREEING_INTERVAL).await;
        render::free_unused_syntaxes();
        heap::trim();
    }
}

/// Raises the limit on open files. macOS starts with 256, which the live sockets alone could use
/// up.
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
