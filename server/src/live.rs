//! The live socket: one per page, carrying what has changed.

use std::{convert::Infallible, time::Duration};

use access::Credential;
use axum::{
    Extension,
    extract::ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    response::Response,
};
use futures_util::SinkExt;
use model::{Caller, ClientMessage, Code, ServerMessage, limits};
use monitor::{Feed, Follower};
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};

use crate::{
    reply::Refused,
    shared::{Config, State},
};

const PING: Duration = Duration::from_secs(limits::PING_SECONDS);

/// A page that has missed two pings, or takes this long over one update, is gone.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(limits::PING_SECONDS * 2 + 10);

/// How soon a quiet socket closes after its device is revoked or locked. No update goes out
/// meanwhile.
const RECHECK: Duration = Duration::from_secs(1);

/// The largest message from a page, which only ever names the panes that it shows.
const MESSAGE_BYTES: usize = 4096;

/// How many panes one page may view, which is more than any team has. Each pane is captured up to
/// 30 times a second.
const VIEWED_PANES: usize = 24;

pub(crate) async fn connect(
    shared: State,
    Extension(caller): Extension<Caller>,
    Extension(credential): Extension<Option<Credential>>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refused> {
    let upgrade = upgrade
        .map_err(|error| Code::BadRequest.because(format!("this is a WebSocket: {error}")))?;
    let slot = shared.live_slots.clone().try_acquire_owned().map_err(|_| {
        Code::RateLimited.because(format!(
            "{} pages are connected already; close some",
            limits::LIVE_CONNECTIONS
        ))
    })?;
    let upgrade = upgrade
        .protocols([crate::auth::KEY_PROTOCOL])
        .read_buffer_size(MESSAGE_BYTES)
        .max_frame_size(MESSAGE_BYTES)
        .max_message_size(MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        let (opened, device) = (Instant::now(), &caller.name);
        tracing::debug!(?device, "a live socket opened");
        let Err(why) = run_socket(&shared.config, &caller, credential, &mut socket).await;
        tracing::debug!(?device, ?why, elapsed = ?opened.elapsed(), "a live socket closed");
        drop(slot);
        _ = timeout(RECHECK, socket.close()).await;
    }))
}

/// Why a socket has closed.
#[derive(Debug)]
enum Closed {
    Disconnected,
    /// The page took no update, or answered no ping, within [`CLIENT_TIMEOUT`].
    Stalled,
    SignedOut,
    Locked,
    ServerStopping,
}

/// Sends updates to the page until there is a reason to close the socket.
async fn run_socket(
    config: &Config,
    caller: &Caller,
    credential: Option<Credential>,
    socket: &mut WebSocket,
) -> Result<Infallible, Closed> {
    let mut state = config.monitor.subscribe();
    let first = state.borrow_and_update().clone();
    let mut outbox =
        vec![ServerMessage::Hello { build: config.assets.build.to_owned(), board: first.board() }];
    let mut feed = Feed::new(first);
    let (_board_view, mut _views) = (config.monitor.view_board(Follower::Page), Vec::new());
    let (mut received_at, mut pinged) = (Instant::now(), Instant::now());
    let mut tick = interval(RECHECK);
    tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        if let Some(credential) = &credential {
            let current =
                config.access.identify(credential).ok().flatten().ok_or(Closed::SignedOut)?;
            config.access.require_unlocked(&current).map_err(|_| Closed::Locked)?;
        }
        in_time(send(socket, std::mem::take(&mut outbox))).await?;
        tokio::select! {
            changed = state.changed() => {
                changed.map_err(|_| Closed::ServerStopping)?;
                outbox = feed.update(state.borrow_and_update().clone());
            }
            () = feed.due() => state.mark_changed(),
            message = socket.recv() => {
                received_at = Instant::now();
                let message = message.and_then(Result::ok).ok_or(Closed::Disconnected)?;
                let Message::Text(text) = message else { continue };
                let mut viewed = match serde_json::from_str(&text) {
                    Ok(ClientMessage::View(pane)) => Vec::from_iter(pane),
                    Ok(ClientMessage::ViewAll(panes)) => panes,
                    Ok(ClientMessage::Ping) => {
                        outbox.push(ServerMessage::Ping);
                        continue;
                    }
                    // A message that can't be parsed is ignored. It may be from a page of another
                    // build, which is about to reload.
                    Err(_) => continue,
                };
                viewed.truncate(VIEWED_PANES);
                let view = |pane| (config.monitor.view(pane), config.notifier.viewing(caller, pane));
                _views = viewed.iter().map(view).collect();
                // The page is sent each pane's output in full, even if it was viewing that pane
                // before.
                feed.view([]);
                feed.view(viewed);
                state.mark_changed();
            }
            _ = tick.tick() => {
                if received_at.elapsed() > CLIENT_TIMEOUT {
                    return Err(Closed::Stalled);
                }
                if pinged.elapsed() >= PING {
                    pinged = Instant::now();
                    // The browser answers a ping frame itself and hides it from the page, so a
                    // message is sent too.
                    in_time(socket.feed(Message::Ping(Default::default()))).await?;
                    outbox.push(ServerMessage::Ping);
                }
            }
        }
    }
}

async fn send(socket: &mut WebSocket, messages: Vec<ServerMessage>) -> Result<(), axum::Error> {
    for message in messages {
        let json = serde_json::to_string(&message).map_err(axum::Error::new)?;
        socket.feed(Message::text(json)).await?;
    }
    socket.flush().await
}

/// Waits for a write to the socket, for up to [`CLIENT_TIMEOUT`].
async fn in_time(write: impl Future<Output = Result<(), axum::Error>>) -> Result<(), Closed> {
    let written = timeout(CLIENT_TIMEOUT, write).await.map_err(|_| Closed::Stalled)?;
    written.map_err(|_| Closed::Disconnected)
}
