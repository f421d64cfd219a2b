//! Connects to NATS, and tracks whether the connection is up.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use async_nats::{Client, ConnectOptions, Event};
use tokio::{sync::watch, time::sleep};

/// A NATS server or cluster that the hub uses in place of its own.
#[derive(Clone, Debug)]
pub struct External {
    pub urls: Vec<String>,
    /// The certificates to trust, in place of the system's.
    pub ca: Option<PathBuf>,
}

/// The longest wait between two attempts to connect.
const RETRY: Duration = Duration::from_secs(2);

/// The client gives up a connection after three pings with no answer.
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// Where to connect, and as whom.
pub struct ConnectionConfig {
    pub to: External,
    pub server_name: Option<String>,
    pub user: String,
    pub password: String,
}

/// `Ok` while connected, and otherwise the reason why there is no connection.
pub type Health = Result<(), String>;

/// The health of a connection that has not been tried yet.
pub fn initial_health() -> watch::Sender<Health> {
    watch::Sender::new(Err("connecting".to_owned()))
}

/// Retries until a connection is made. From then on the client reconnects by itself.
pub async fn connect(connection: &ConnectionConfig, health: &watch::Sender<Health>) -> Client {
    let mut attempt = 0;
    loop {
        match options(connection, health.clone()).connect(&connection.to.urls).await {
            // Anyone who could reach such a server could type in every member's panes.
            Ok(client) if !client.server_info().auth_required => {
                set(health, Err("that NATS server asks for no credential".to_owned()));
            }
            Ok(client) => {
                set(health, Ok(()));
                return client;
            }
            Err(error) => set(health, Err(explain(&error.to_string()))),
        }
        attempt += 1;
        sleep(delay(attempt)).await;
    }
}

fn options(connection: &ConnectionConfig, health: watch::Sender<Health>) -> ConnectOptions {
    let has_connected = AtomicBool::new(false);
    let on_event = move |event| {
        match event {
            // The first connection is not called healthy until it has been checked.
            Event::Connected if has_connected.swap(true, Ordering::Relaxed) => {
                set(&health, Ok(()));
            }
            Event::Disconnected => set(&health, Err("the connection was lost".to_owned())),
            Event::ClientError(error) => set(&health, Err(explain(&error.to_string()))),
            _ => {}
        }
        async {}
    };
    let mut options = ConnectOptions::new()
        .user_and_password(connection.user.clone(), connection.password.clone())
        .name(&connection.user)
        .ping_interval(PING_INTERVAL)
        .reconnect_delay_callback(|attempt| delay(attempt.saturating_sub(1)))
        .event_callback(on_event);
    if let Some(ca) = &connection.to.ca {
        options = options.add_root_certificates(ca.clone());
    }
    if let Some(name) = &connection.server_name {
        options = options.tls_server_name(name);
    }
    options
}

fn delay(attempt: usize) -> Duration {
    RETRY.min(Duration::from_millis(100) * attempt.min(100) as u32)
}

fn explain(error: &str) -> String {
    match error.to_lowercase().contains("authorization violation") {
        true => "NATS refuses this machine's credential; it may have been revoked".to_owned(),
        false => error.to_owned(),
    }
}

fn set(health: &watch::Sender<Health>, new: Health) {
    health.send_if_modified(|health| std::mem::replace(health, new) != *health);
}
