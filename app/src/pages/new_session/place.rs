//! Whether the task runs in its folder, or in a git worktree.

use leptos::prelude::*;
use model::{Places, Worktree};

use super::choices::Choices;
use crate::{
    api::{
        field,
        sessions::{
            StartSession,
            place::{EXISTING_BRANCH, FOLDER, NEW_BRANCH, SHARED_FOLDER},
        },
    },
    reactive::live,
};

/// Outside a repository there is nothing to choose.
#[component]
pub fn PlaceList(choices: Choices) -> impl IntoView {
    let Places { repository, agents, .. } = choices.form.read_untracked().places.clone();
    let Some(repository) = repository else { return ().into_any() };
    let option = move |value: &str, label: &str| {
        let selected = *choices.place.read_untracked() == value;
        view! { <option value=value.to_owned() selected=selected>{label.to_owned()}</option> }
    };
    let existing = |Worktree { branch, .. }: &Worktree| option(branch, branch);
    let existing = repository.worktrees.iter().map(existing).collect_view();
    view! {
        <span class="task-choice">
            <select name=field!(StartSession.worktree) aria-label="Place">
                {option(if agents.is_empty() { FOLDER } else { SHARED_FOLDER }, "This folder")}
                {option(NEW_BRANCH, "New worktree")}
                {existing}
                {option(EXISTING_BRANCH, "Existing branch")}
            </select>
        </span>
    }
    .into_any()
}

/// Says what the chosen place means, and warns if another agent is working there.
#[component]
pub fn PlaceNote(choices: Choices) -> impl IntoView {
    let note = move || match choices.place.read().as_str() {
        NEW_BRANCH => Some(match choices.base.read().trim() {
            "" => "Gets its own copy of the commit that is checked out.".to_owned(),
            base => format!("Gets its own copy of {base}, on a new branch."),
        }),
        EXISTING_BRANCH => Some("Uses the branch that is named under Advanced.".to_owned()),
        _ => None,
    };
    let warning = move || {
        let (form, place) = (choices.form.read(), choices.place.read());
        let mut worktrees =
            form.places.repository.iter().flat_map(|repository| &repository.worktrees);
        let agents = match place.as_str() {
            "" | FOLDER | SHARED_FOLDER => &form.places.agents,
            branch => &worktrees.find(|worktree| worktree.branch == branch)?.agents,
        };
        let who = match &agents[..] {
            [] => return None,
            [agent] => format!("{agent} is"),
            _ => format!("{} agents are", agents.len()),
        };
        Some(format!("{who} working here, and may edit the same files."))
    };
    view! { <span>{live(note)}</span> <span class="risky">{live(warning)}</span> }.into_any()
}
