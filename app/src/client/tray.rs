//! Closes the notifications of prompts that have been answered. Safari would let them pile up.

use leptos::{prelude::*, task::spawn_local};
use model::{Machine, Status};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::js_sys::Array;

use super::push;
use crate::{
    browser::script::{call_method, get, settle},
    reactive::{effect, memo},
    state::{AppState, Connection},
};

pub fn start(AppState { board, connection, .. }: AppState) {
    let waiting = memo(move || {
        board.recount.track();
        let entries = board.entries.read();
        let panes = entries.iter().map(|entry| entry.pane.read_untracked());
        let waiting = panes.filter(|pane| pane.status == Status::Waiting);
        waiting.map(|pane| pane.prompt_key()).collect::<Vec<_>>()
    });
    // A page that comes back into view connects anew, so this effect runs with the newest panes.
    effect(move || {
        waiting.track();
        if connection.get() == Connection::Live && !document().hidden() {
            spawn_local(async move { _ = close_answered(waiting, board.machines).await });
        }
    });
}

async fn close_answered(
    waiting: Memo<Vec<String>>,
    machines: RwSignal<Vec<Machine>>,
) -> Option<()> {
    let worker = push::registration().await?;
    let asked = call_method(&worker, "getNotifications", &JsValue::UNDEFINED)?;
    let shown: Array = settle(Ok(asked.unchecked_into())).await.ok()?;
    let waiting = waiting.get_untracked();
    // An offline machine has no panes, and its prompts may still be open. A prompt's key starts
    // with its pane's uid, and a member's uid starts with the machine's name.
    let is_offline = |name: &str| model::is_offline(&machines.read_untracked(), name);
    let is_open = |key: JsValue| {
        let key = key.as_string().unwrap_or_default();
        waiting.contains(&key) || key.split_once('/').is_some_and(|(name, _)| is_offline(name))
    };
    for notification in shown.iter() {
        let prompts = get(&get(&notification, "data"), "prompts").dyn_into::<Array>();
        if prompts.is_ok_and(|prompts| prompts.length() > 0 && !prompts.iter().any(is_open)) {
            call_method(&notification, "close", &JsValue::UNDEFINED);
        }
    }
    Some(())
}
