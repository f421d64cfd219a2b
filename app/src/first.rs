//! What the server rendered a page from. The browser hydrates from the very same data.

use model::{Board, Output, Rights};
use serde::{Deserialize, Serialize};

use crate::{pane::chat::Chat, state::Filter};

/// The id of the element that carries a [`FirstView`] as JSON.
#[cfg(any(feature = "ssr", feature = "hydrate"))]
pub const CARRIER: &str = "first-view";

/// Everything that a page starts with.
#[derive(Clone, Serialize, Deserialize)]
pub struct FirstView {
    pub build: String,
    pub rights: Rights,
    pub path: String,
    pub filter: Filter,
    pub board: Board,
    /// Of the pane that `path` names.
    pub output: Option<Output>,
    pub chat: Option<Chat>,
    /// The request id of a form that is posted before the wasm has loaded.
    pub request: String,
    pub refused: Option<Refused>,
}

/// A plain form's refusal, with the text that it would otherwise have lost.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refused {
    pub error: String,
    pub draft: Option<Draft>,
}

/// An unsent reply.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub text: String,
    /// The program that it was written to.
    pub job: String,
}

/// Takes over the page that the server rendered.
#[cfg(feature = "hydrate")]
pub fn hydrate() {
    use leptos::prelude::*;

    use crate::frame::Frame;

    let Some(carrier) = document().get_element_by_id(CARRIER) else { return };
    let json = carrier.text_content().unwrap_or_default();
    carrier.remove();
    match serde_json::from_str::<FirstView>(&json) {
        Ok(first) => leptos::mount::hydrate_body(move || view! { <Frame first /> }),
        Err(error) => leptos::logging::error!("the page's data is unreadable: {error}"),
    }
}
