//! Whether the session runs in its folder, or in a git worktree.

use leptos::{html::Input, prelude::*};
use model::{Repository, Worktree};

use crate::{
    api::{
        field,
        sessions::{EXISTING_BRANCH, NEW_BRANCH, StartSession},
    },
    components::{Section, no_autocorrect},
};

#[component]
pub fn PlacePicker(
    repository: Option<Repository>,
    /// The agents that are working in the folder already.
    agents: Vec<String>,
    /// The branch of a form that was refused.
    branch: Option<String>,
) -> impl IntoView {
    let Some(Repository { branch: base, free_branch, worktrees }) = repository else {
        let warning = occupants(&agents)
            .map(|text| format!("{text}, and another agent may edit the same files."));
        return warning.map(|text| view! { <p class="hint risky">{text}</p> }).into_any();
    };
    let is_new = branch.is_some() || !agents.is_empty();
    let origin = format!("From {}", base.as_deref().unwrap_or("the commit that is checked out"));
    let new = NodeRef::<Input>::new();
    let existing = |Worktree { branch, path, agents }| {
        view! {
            <label class="setting">
                <input type="radio" name=field!(StartSession.worktree) value=branch.clone() />
                <span><bdi>{branch}</bdi> " " <small>{path}</small> <small class="risky">{occupants(&agents)}</small></span>
            </label>
        }
    };
    view! {
        <Section title="Where">
            <label class="setting">
                <input type="radio" name=field!(StartSession.worktree) value="" checked=!is_new />
                <span>"This checkout" " " <small class="risky">{occupants(&agents)}</small></span>
            </label>
            <div class="setting branch">
                <label>
                    <input node_ref=new type="radio" name=field!(StartSession.worktree) value=NEW_BRANCH checked=is_new />
                    <span>"New worktree" " " <small>{origin}</small></span>
                </label>
                <input type="hidden" name=field!(StartSession.base) value=base />
                <input
                    class="field"
                    name=field!(StartSession.branch)
                    value=branch.unwrap_or(free_branch)
                    aria-label="Branch"
                    autocapitalize="none"
                    spellcheck="false"
                    on:input=move |_| _ = new.get_untracked().map(|radio| radio.set_checked(true))
                    {..no_autocorrect()}
                />
            </div>
            <label class="setting">
                <input type="radio" name=field!(StartSession.worktree) value=EXISTING_BRANCH />
                <span>"Existing branch" " " <small>"The one named above, in a worktree"</small></span>
            </label>
            {worktrees.into_iter().map(existing).collect_view()}
        </Section>
    }
    .into_any()
}

fn occupants(agents: &[String]) -> Option<String> {
    match agents {
        [] => None,
        [agent] => Some(format!("{agent} is working here")),
        _ => Some(format!("{} agents are working here", agents.len())),
    }
}
