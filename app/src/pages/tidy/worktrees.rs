//! The worktrees that New task has made, and removing those that are finished with.

use leptos::prelude::*;
use model::{OwnWorktree, OwnWorktrees};

use crate::{
    api::{
        self, field,
        sessions::{RemoveWorktree, list_worktrees},
    },
    components::{FormAction, Loaded, Section, ServerForm},
    display::Icon,
};

/// How many ignored files a row names. Its confirmation names them all.
const NAMED: usize = 3;

fn first_few(names: &[String]) -> String {
    match names.split_at_checked(NAMED).filter(|(_, rest)| !rest.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}

#[component]
pub fn Worktrees() -> impl IntoView {
    let changed = Trigger::new();
    let resource = api::resource(|| (), |()| list_worktrees());
    Effect::watch(move || changed.track(), move |_, _, _| resource.refetch(), false);
    let row = move |OwnWorktree {
                        machine,
                        branch,
                        task,
                        path,
                        obstacle,
                        ignored,
                        ignored_version,
                        ..
                    }| {
        let place = machine.as_ref().map_or(path.clone(), |machine| format!("{path} on {machine}"));
        let (title, place) = match task {
            Some(task) => (task, format!("{branch} · {place}")),
            None => (branch, place),
        };
        let (state, warning) = match &obstacle {
            Some(why) => (format!("Kept: {why}"), String::new()),
            None if ignored.is_empty() => ("Clean and merged".to_owned(), String::new()),
            None => (
                format!("Merged, with files that git ignores: {}", first_few(&ignored)),
                format!(", with the only copy of {}", ignored.join(", ")),
            ),
        };
        let about = view! { <Icon name="branch" /> <span><bdi class="title">{title}</bdi> " " <small>{place}</small> <small>{state}</small></span> };
        if obstacle.is_some() {
            return view! { <div class="setting">{about}</div> }.into_any();
        }
        let action = FormAction::on_result::<RemoveWorktree>(move |_, _| changed.notify());
        view! {
            <details>
                <summary class="setting">{about} <b class="failure">"Remove…"</b></summary>
                <ServerForm action class="setting">
                    <input type="hidden" name=field!(RemoveWorktree.machine) value=machine />
                    <input type="hidden" name=field!(RemoveWorktree.path) value=path />
                    <input type="hidden" name=field!(RemoveWorktree.ignored_version) value=ignored_version />
                    <p><small>{format!("This deletes its folder{warning}. The branch stays.")}</small></p>
                    <button class="button destroy">"Remove"</button>
                </ServerForm>
            </details>
        }
        .into_any()
    };
    let content = move |OwnWorktrees { worktrees, problems }| {
        let is_any = !(worktrees.is_empty() && problems.is_empty());
        let problem = |text: String| view! { <p class="setting hint">{text}</p> };
        let problems = problems.into_iter().map(problem).collect_view();
        let rows = worktrees.into_iter().map(row).collect_view();
        is_any.then(|| view! { <Section title="Worktrees">{rows} {problems}</Section> }).into_any()
    };
    view! { <Loaded resource view=content /> }.into_any()
}
