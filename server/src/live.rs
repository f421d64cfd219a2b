//! The live socket: one per page, carrying what has changed.

use std::time::Duration;

use access::Credential;
use axum::{
    Extension,
    extract::ws::{Message, WebSocket, WebSocketUpgrade, rejection::WebSocketUpgradeRejection},
    response::Response,
};
use futures_util::SinkExt;
use model::{Caller, ClientMessage, Code, ServerMessage, limits};
use monitor::Feed;
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};

use crate::{
    reply::Refused,
    shared::{Config, State},
};

const PING: Duration = Duration::from_secs(limits::PING_SECONDS);

/// A page that has missed two pings, or takes this long over one update, is gone.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(limits::PING_SECONDS * 2 + 10);

/// How soon a quiet socket closes after its device is revoked or locked. No update goes out meanwhile.
const RECHECK: Duration = Duration::from_secs(1);

/// The largest message from a page, which only ever names the panes that it shows.
const MESSAGE_BYTES: usize = 4096;

/// More than any team has. Each is captured up to 30 times a second.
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
        run_socket(&shared.config, &caller, credential, &mut socket).await;
        drop(slot);
        _ = timeout(RECHECK, socket.close()).await;
    }))
}

/// Runs until the page disconnects, stalls, is signed out or is locked.
async fn run_socket(
    config: &Config,
    caller: &Caller,
    credential: Option<Credential>,
    socket: &mut WebSocket,
) -> Option<()> {
    let mut state = config.monitor.subscribe();
    let first = state.borrow_and_update().clone();
    let mut outbox =
        vec![ServerMessage::Hello { build: config.assets.build.to_owned(), board: first.board() }];
    let mut feed = Feed::new(first);
    let (_board_view, mut _views) = (config.monitor.view_board(), Vec::new());
    let (mut received_at, mut pinged) = (Instant::now(), Instant::now());
    let mut tick = interval(RECHECK);
    tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        if let Some(credential) = &credential {
            config.access.require_unlocked(&config.access.identify(credential).ok()??).ok()?;
        }
        timeout(CLIENT_TIMEOUT, send(socket, std::mem::take(&mut outbox))).await.ok()??;
        tokio::select! {
            changed = state.changed() => {
                changed.ok()?;
                outbox = feed.update(state.borrow_and_update().clone());
            }
            () = feed.due() => state.mark_changed(),
            message = socket.recv() => {
                received_at = Instant::now();
                let Message::Text(text) = message?.ok()? else { continue };
                let mut viewed = match serde_json::from_str(&text) {
                    Ok(ClientMessage::View(pane)) => Vec::from_iter(pane),
                    Ok(ClientMessage::ViewAll(panes)) => panes,
                    Ok(ClientMessage::Ping) => {
                        outbox.push(ServerMessage::Ping);
                        continue;
                    }
                    // From a page of another version, which is about to reload.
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
                    return None;
                }
                if pinged.elapsed() >= PING {
                    pinged = Instant::now();
                    // The browser answers a ping frame itself and hides it from the page, so a
                    // message is sent too.
                    timeout(CLIENT_TIMEOUT, socket.feed(Message::Ping(Default::default()))).await.ok()?.ok()?;
                    outbox.push(ServerMessage::Ping);
                }
            }
        }
    }
}

async fn send(socket: &mut WebSocket, messages: Vec<ServerMessage>) -> Option<()> {
    for message in messages {
        socket.feed(Message::text(serde_json::to_string(&message).ok()?)).await.ok()?;
    }
    socket.flush().await.ok()
}
