//! How much of its quota each account has used.

use leptos::prelude::*;
use model::{Pane, QuotaWindow};

use super::ClockTime;
use crate::{
    reactive::{live, memo},
    state::use_app_state,
};

/// A line for the account of `pane`, or without a pane, for each account on the dashboard.
#[component]
pub fn Quota(#[prop(optional)] pane: Option<RwSignal<Pane>>) -> impl IntoView {
    let board = use_app_state().board;
    let accounts = memo(move || {
        let mut accounts: Vec<(String, Vec<QuotaWindow>)> = Vec::new();
        let mut add = |pane: &Pane| {
            let Some(usage) = pane.usage.as_ref().filter(|usage| !usage.quota.is_empty()) else {
                return;
            };
            let name = match board.machines.read().is_empty() {
                true => usage.account.clone(),
                false => format!("{} on {}", usage.account, pane.machine),
            };
            if accounts.iter().all(|(known, _)| *known != name) {
                accounts.push((name, usage.quota.clone()));
            }
        };
        match pane {
            Some(pane) => add(&pane.read()),
            None => {
                board.recount.track();
                let entries = board.entries.read_untracked();
                entries.iter().for_each(|entry| add(&entry.pane.read_untracked()));
            }
        }
        accounts
    });
    let window = |window: QuotaWindow| {
        view! {
            <span class=if window.is_near_end() { "near-end" } else { "ample" }>
                {format!("{} {}% used", window.name, window.used_percent)}
                <small>", resets " <ClockTime at=window.resets_at /></small>
            </span>
        }
    };
    let line = move |(name, windows): (String, Vec<QuotaWindow>)| {
        view! { <li><b>{name}</b> {windows.into_iter().map(window).collect_view()}</li> }
    };
    let lines = move || accounts.get().into_iter().map(line).collect_view();
    view! { <ul class="quota" aria-label="Quota">{live(lines)}</ul> }.into_any()
}
