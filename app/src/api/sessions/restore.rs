//! What the Restore page reads and posts.

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    crate::backend::{authenticated, redirect_plain_form},
    model::{ActionKind, Code, Refusal, Rights},
};

use crate::wire::ApiError;

/// Returns two pieces of HTML: a check box for each lost agent, and a button for each agent that
/// has to be forced.
#[server(prefix = "/fn", endpoint = "list_restorable")]
pub async fn list_restorable() -> Result<(String, String), ApiError> {
    let (services, caller) = authenticated()?;
    if caller.rights != Rights::Full {
        return Err(Code::ReadOnly.because("read-only access can't restore an agent").into());
    }
    let agents = services.monitor.restorable(&caller).await?.sessions;
    let is_fleet = !services.monitor.board().machines.is_empty();
    Ok((render::lost_agents(&agents, is_fleet).into(), render::start_anyway(&agents).into()))
}

/// Restores the agents with these ids, or dismisses them. The call fails if any one agent fails.
#[server(prefix = "/fn", endpoint = "restore_agents")]
pub async fn restore_agents(
    request: String,
    #[server(default)] ids: Vec<String>,
    #[server(default)] dismiss: bool,
    #[server(default)] force: bool,
) -> Result<(), ApiError> {
    let (services, caller) = authenticated()?;
    let kind = match (dismiss, force) {
        (true, _) => ActionKind::Dismiss,
        (_, true) => ActionKind::ForceRestore,
        _ => ActionKind::Restore,
    };
    let results = services.monitor.act_on_lost(&caller, &ids, kind, Some(&request)).await?;
    let refusals: Vec<Refusal> = results.into_iter().filter_map(Result::err).collect();
    if let Some(first) = refusals.first() {
        let reasons: Vec<&str> = refusals.iter().map(|refusal| refusal.error.as_str()).collect();
        let summary = format!("{} of {} failed: {}", refusals.len(), ids.len(), reasons.join("; "));
        return Err(first.code.because(summary).into());
    }
    redirect_plain_form("/");
    Ok(())
}
