//! Typing into a pane. Each function only builds an action for the gate.

use leptos::prelude::*;
use model::{DraftPolicy, Keystroke, NamedKey};
#[cfg(feature = "ssr")]
use {
    crate::backend::act,
    model::{ActionKind, Reply},
};

use super::{OptionalText, Target, assert_pane_actions};
use crate::wire::ApiError;

assert_pane_actions!(SendReply, DiscardDraft, PressKey, Interrupt, SwitchMode);

/// Sends text, and then Enter unless `enter` is false. `draft` says what becomes of any text that
/// stands unsent in the pane.
#[server(prefix = "/fn", endpoint = "send_reply")]
pub async fn send_reply(
    target: Target,
    request: String,
    text: String,
    enter: Option<bool>,
    draft: Option<DraftPolicy>,
) -> Result<(), ApiError> {
    // A reply may be empty when it only sends an image that is in the pane's draft.
    if text.is_empty() && draft.is_none() {
        return Err(model::Code::BadRequest.because("the reply is empty").into());
    }
    let reply = Reply { text: text.clone(), enter: enter.unwrap_or(true), draft, force: false };
    let sent = act(ActionKind::Send(target.pane.clone(), reply), target.unchanged(), &request);
    sent.await.map_err(|error| target.returning(Some(text), error))
}

/// Erases what stands unsent in the pane.
#[server(prefix = "/fn", endpoint = "discard_draft")]
pub async fn discard_draft(target: Target, request: String) -> Result<(), ApiError> {
    let draft = Some(DraftPolicy::Replace);
    let nothing = Reply { text: String::new(), enter: false, draft, force: false };
    act(ActionKind::Send(target.pane.clone(), nothing), target.unchanged(), &request).await
}

/// Presses one key of the key bar.
#[server(prefix = "/fn", endpoint = "press_key")]
pub async fn press_key(target: Target, request: String, key: NamedKey) -> Result<(), ApiError> {
    act(ActionKind::Key(target.pane.clone(), key), target.unchanged(), &request).await
}

/// Sends live keys. The person is watching the pane, so the keys go to whatever program runs in it.
#[server(prefix = "/fn", endpoint = "type_keys", output = crate::wire::json::Json)]
pub async fn type_keys(
    target: Target,
    request: String,
    #[server(default)] keys: Vec<Keystroke>,
) -> Result<(), ApiError> {
    act(ActionKind::Keys(target.pane.clone(), keys), target.same_pane(), &request).await
}

/// Stops an agent's turn.
#[server(prefix = "/fn", endpoint = "interrupt")]
pub async fn interrupt(target: Target, request: String) -> Result<(), ApiError> {
    act(ActionKind::Interrupt(target.pane.clone()), target.unchanged(), &request).await
}

/// Switches an agent to `mode`, which is one of its pane's modes, or else to its next mode.
#[server(prefix = "/fn", endpoint = "switch_mode")]
pub async fn switch_mode(
    target: Target,
    request: String,
    mode: OptionalText,
) -> Result<(), ApiError> {
    act(ActionKind::SwitchMode(target.pane.clone(), mode.0), target.unchanged(), &request).await
}
