//! The server functions. Pages post forms to them (see `browser::call`), so the wasm needs no
//! client for them. A refusal is an ordinary result; `ServerFnError` is for an unreadable request.

use leptos::{prelude::*, server_fn::codec::PostUrl};
use model::{Output, PaneId, Refusal};

use super::{admitted, form::Form, refused};
use crate::{first::Refused, route::Route};

/// Carries out an action. A plain form is then sent back to its page, with any refusal.
#[server(prefix = "/fn", endpoint = "act", input = PostUrl)]
async fn act(#[server(flatten)] form: Form) -> Result<Result<(), Refusal>, ServerFnError> {
    let (services, caller) = admitted()?;
    let outcome = match form.action() {
        Ok(action) => services.monitor.act(&caller, action).await.map(drop),
        Err(refusal) => Err(refusal),
    };
    if form.request.is_none() {
        let mut page = Route::at(&form.back).unwrap_or(Route::Dashboard).path();
        if let Err(refusal) = &outcome {
            let pane_page = form.pane.page();
            let refused = Refused { error: refusal.error.clone(), draft: form.into_draft() };
            // Only the pane's own page has a box to put the text back in.
            if refused.draft.is_some() {
                page = pane_page;
            }
            page += &format!("?refused={}", refused::put(caller, refused));
        }
        leptos_axum::redirect(&page);
    }
    Ok(outcome)
}

/// The last `lines` lines of a pane.
#[server(prefix = "/fn", endpoint = "history")]
async fn history(pane: PaneId, lines: usize) -> Result<Result<Output, Refusal>, ServerFnError> {
    Ok(admitted()?.0.monitor.history(&pane, lines).await)
}

/// The build that is running. A page whose socket has failed asks, to learn if it should reload.
#[server(prefix = "/fn", endpoint = "build")]
async fn running_build() -> Result<Result<String, Refusal>, ServerFnError> {
    Ok(admitted().map(|(services, _)| services.build))
}
