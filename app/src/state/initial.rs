//! What the server rendered a page from. The browser hydrates from the very same data.

use leptos::prelude::*;
use model::{Board, Output};
use serde::{Deserialize, Serialize};

use crate::wire::{Flash, RenderedConversation, json::JsonCodec};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct InitialState {
    pub build: String,
    pub may_act: bool,
    pub board: Board,
    /// Whether `board` has only the panes that a pane's page shows. The socket brings the rest.
    pub is_partial: bool,
    pub prefers_terminal: bool,
    /// `None` for a caller that uses the token, and so is not a paired device.
    pub device: Option<ThisDevice>,
    /// `output` and `conversation` belong to the pane that the address names.
    pub output: Option<Output>,
    pub conversation: Option<RenderedConversation>,
    /// The request id of any form that is posted before the wasm has loaded.
    pub request_id: String,
    pub flash: Flash,
}

impl InitialState {
    /// On the server, returns what was preloaded for this request. Leptos carries the same value to
    /// the browser.
    pub fn shared() -> Self {
        #[cfg(feature = "ssr")]
        let preloaded = || crate::backend::request_extension().unwrap_or_default();
        #[cfg(not(feature = "ssr"))]
        let preloaded = Self::default;
        SharedValue::<Self, JsonCodec>::new_with_encoding(preloaded).into_inner()
    }
}

/// What the server knows of the device that a page is on.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ThisDevice {
    pub id: String,
    pub has_lock: bool,
    pub lock_after_seconds: u64,
    /// Whether push was turned on for the device, and not off again. The subscription may have
    /// ended all the same.
    pub wants_push: bool,
    /// Whether ntfy or the webhook is on.
    pub has_other_channel: bool,
}
