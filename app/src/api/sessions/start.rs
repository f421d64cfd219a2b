//! What the New session page reads and posts.
#![allow(clippy::too_many_arguments, reason = "they are a form's fields")]

use leptos::prelude::*;
use model::{PastConversations, Places};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::{
        backend::{action, authenticated, redirect_plain_form},
        urls::with_query,
        wire::Draft,
    },
    model::{NewSession, Preconditions, Query, Refusal, StartOptions},
};

use crate::{api::OptionalText, wire::ApiError};

/// Another machine may answer before it has reported the new pane. This is how long the request
/// waits for that report.
#[cfg(feature = "ssr")]
const NEW_PANE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);

/// The values of the form's `worktree` field that stand for the branch that was typed. They can't
/// be mistaken for a branch, whose name never has a colon.
pub const NEW_BRANCH: &str = ":new";
pub const EXISTING_BRANCH: &str = ":existing";

#[derive(Clone, Serialize, Deserialize)]
pub struct FolderListing {
    pub places: Places,
    /// Why the folder that was asked for can't be used. `places` then lists the home folder.
    pub problem: Option<String>,
}

/// The launchers, the recent folders, and the folders in `folder` or else in the home folder.
#[server(prefix = "/fn", endpoint = "list_folder")]
pub async fn list_folder(
    machine: Option<String>,
    folder: Option<String>,
) -> Result<FolderListing, ApiError> {
    let (services, caller) = authenticated()?;
    let places = |folder| {
        let found =
            services.monitor.query(&caller, Query::Places { machine: machine.clone(), folder });
        async { Places::try_from(found.await?) }
    };
    match places(folder).await {
        Ok(places) => Ok(FolderListing { places, problem: None }),
        Err(Refusal { error, .. }) => {
            Ok(FolderListing { places: places(None).await?, problem: Some(error) })
        }
    }
}

#[server(prefix = "/fn", endpoint = "list_conversations")]
pub async fn list_conversations(
    machine: Option<String>,
    path: String,
    search: Option<String>,
) -> Result<PastConversations, ApiError> {
    let (services, caller) = authenticated()?;
    let query =
        Query::PastConversations { machine, folder: path, search: search.unwrap_or_default() };
    Ok(services.monitor.query(&caller, query).await?.try_into()?)
}

/// Starts a session, and returns the address of its pane's page. `text` is the first message to the
/// agent.
#[server(prefix = "/fn", endpoint = "start_session")]
pub async fn start_session(
    request: String,
    machine: OptionalText,
    path: String,
    launcher: String,
    text: OptionalText,
    name: OptionalText,
    worktree: OptionalText,
    branch: OptionalText,
    base: OptionalText,
    resume: OptionalText,
) -> Result<String, ApiError> {
    let (services, caller) = authenticated()?;
    let (machine, text, resume) = (machine.0, text.0, resume.0);
    let on = machine.as_deref().unwrap_or_default();
    let given =
        |text: OptionalText| Some(text.0?.trim().to_owned()).filter(|trimmed| !trimmed.is_empty());
    let typed = Some(given(branch).unwrap_or_default());
    let (worktree, base) = match given(worktree).as_deref() {
        Some(NEW_BRANCH) => (typed, base.0.or(Some("HEAD".to_owned()))),
        Some(EXISTING_BRANCH) => (typed, None),
        listed => (listed.map(str::to_owned), None),
    };
    let options = StartOptions { name: given(name), worktree, base, resume };
    let form = with_query(
        if options.resume.is_some() { "/resume" } else { "/new" },
        &[
            ("machine", on),
            ("path", &path),
            ("launcher", &launcher),
            ("name", options.name.as_deref().unwrap_or_default()),
            ("worktree", options.worktree.as_deref().unwrap_or_default()),
        ],
    );
    let draft = text.clone().map(|text| Draft { text, job: Default::default() });

    let kind = model::ActionKind::NewSession(NewSession { launcher, path, text }, options);
    let start = action(kind, Preconditions { machine, ..Default::default() }, &request);
    let started = services.monitor.act(&caller, start).await;
    let pane = started.map_err(|refusal| ApiError::from(refusal).returning_to(form, draft))?;

    let mut state = services.monitor.subscribe();
    let listed =
        state.wait_for(|state| state.all().any(|listed| Some(&listed.id) == pane.as_ref()));
    _ = tokio::time::timeout(NEW_PANE_TIMEOUT, listed).await;
    let page = pane.map_or("/".to_owned(), |pane| pane.page());
    redirect_plain_form(&page);
    Ok(page)
}
