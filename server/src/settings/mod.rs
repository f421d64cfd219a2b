//! The Settings page. It is rarely opened, so it is plain forms and costs the wasm nothing.

mod devices;
mod invitation;
mod notifications;
mod page;

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Extension, Form, Router,
    extract::{Query, rejection::FormRejection},
    http::HeaderMap,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use model::{Caller, Code, Refusal, Rights};
use notify::{Audience, Extent, Kind, Preferences};
use serde::Deserialize;

use self::page::Page;
use crate::{Config, Shared, State, auth, reply::Refused};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/settings", get(show).post(change))
}

#[derive(Deserialize)]
struct Opened {
    /// The uid of a pane to offer for muting.
    mute: Option<String>,
}

async fn show(shared: State, caller: Extension<Caller>, Query(opened): Query<Opened>) -> Response {
    Page::new(&shared.config, &caller).offering(opened.mute).render(None, None)
}

/// What the page's forms post.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Change {
    Pair {
        rights: Rights,
    },
    Revoke {
        device: String,
    },
    /// Its fields are read as the names of the ticked boxes.
    Prefer(BTreeMap<String, String>),
    Test {
        channel: Audience,
    },
    Mute(Muting),
    Unmute(Muting),
}

#[derive(Deserialize)]
struct Muting {
    uid: String,
    extent: Extent,
}

async fn change(
    shared: State,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    form: Result<Form<Change>, FormRejection>,
) -> Response {
    let outcome = match form {
        Ok(Form(change)) => apply(&shared.config, &caller, &headers, change).await,
        Err(error) => Err(Code::BadRequest.because(error.body_text())),
    };
    outcome.unwrap_or_else(|refusal| {
        let page = Page::new(&shared.config, &caller).render(Some(&refusal), None);
        (Refused(refusal).status(), page).into_response()
    })
}

async fn apply(
    config: &Config,
    caller: &Caller,
    headers: &HeaderMap,
    change: Change,
) -> Result<Response, Refusal> {
    let Config { access, notifier, .. } = config;
    let section = match change {
        Change::Pair { rights } => {
            let code = access.new_code(rights, Some(caller))?;
            let invitation = invitation::view(&code, auth::origin_of(headers), &config.addresses);
            return Ok(Page::new(config, caller).render(None, Some(invitation)));
        }
        Change::Revoke { device } => {
            access.revoke(&device, Some(caller))?;
            if caller.device == Some(device) {
                return Ok(Redirect::to("/pair").into_response());
            }
            "devices"
        }
        Change::Prefer(ticked) => {
            let off = Kind::ALL.into_iter().filter(|kind| !ticked.contains_key(kind.as_str()));
            let names_only = ticked.contains_key("names-only");
            notifier.set_preferences(caller, Preferences { off: off.collect(), names_only })?;
            "notifications"
        }
        Change::Test { channel } => {
            notifier.test(caller, &channel).await?;
            "channels"
        }
        Change::Mute(muting) => mute(config, caller, muting, true)?,
        Change::Unmute(muting) => mute(config, caller, muting, false)?,
    };
    Ok(Redirect::to(&format!("/settings#{section}")).into_response())
}

fn mute(
    config: &Config,
    caller: &Caller,
    Muting { uid, extent }: Muting,
    muted: bool,
) -> Result<&'static str, Refusal> {
    let pane = config.monitor.board().panes.into_iter().find(|pane| pane.uid == uid);
    let pane = pane.ok_or_else(|| Code::NotFound.because("that pane has closed"))?;
    config.notifier.mute(caller, &pane, extent, muted)?;
    Ok("muted")
}
