//! Says how the last commit or push is going, with what git and its hooks have printed.

use leptos::{html::Pre, prelude::*};
use leptos_router::hooks::use_navigate;
use model::{GitCommand, GitRun, PaneId, RunState, Scope, readable};

use super::{
    Reviewing,
    commit::{in_place, push_words},
    loader::Loader,
    notes::Notes,
};
use crate::{
    api::review::branch_page,
    browser::before_paint,
    display::Icon,
    reactive::{effect, live, memo},
    state::use_app_state,
};

#[component]
pub fn GitRunReport() -> impl IntoView {
    let (pane, loader) = (expect_context::<Reviewing>().pane, expect_context::<Loader>());
    let run = memo(move || loader.run.get());
    finish_slow_commit(run);
    let outcome = memo(move || {
        let GitRun { command, state, pane_number, landed_on, output, .. } = run.get()?;
        let is_on_branch = loader
            .list()
            .and(loader.address())
            .is_some_and(|list| list.scope == Some(Scope::Branch));
        let can_push = loader.list().is_some_and(|list| push_words(&list.changes).is_some());
        Some(match (state, command, landed_on) {
            (RunState::Running, ..) => ("running", format!("{} is running", command.name())),
            (RunState::Failed, ..) => {
                ("failed", pane_number.map(|_| format!("{} failed", command.name()))?)
            }
            (_, _, Some(branch)) => {
                ("failed", format!("Committed on {branch}: the branch was switched while git ran"))
            }
            (_, GitCommand::Push, _) if !can_push => ("done", "Pushed".to_owned()),
            (_, GitCommand::Commit, _) if is_on_branch && !output.is_empty() => {
                ("done", "Committed".to_owned())
            }
            _ => return None,
        })
    });
    // The notice about this run is no longer needed once the run shows here.
    let notice = use_app_state().notice;
    Effect::new(move |_| {
        let command = outcome.read().as_ref().and(run.get())?.command.name();
        let is_about_run = |text: &String| {
            text.contains(GitRun::STILL_RUNNING) || text.starts_with(&format!("{command} failed"))
        };
        let is_outdated = notice.read().as_ref().is_some_and(is_about_run);
        is_outdated.then(|| notice.set(None))
    });
    let (printed, output) =
        (NodeRef::<Pre>::new(), memo(move || run.get().map(|run| run.output).unwrap_or_default()));
    // An error is usually the last thing that was printed.
    Effect::new(move |_| {
        let printed = printed.get().filter(|_| !output.read().is_empty())?;
        before_paint(move || printed.set_scroll_top(printed.scroll_height()));
        Some(())
    });
    let links = move || {
        let GitRun { state, pane_number, link, .. } = run.get()?;
        let own_page = |number| PaneId::new(pane.read_untracked().id.scope(), number).page();
        let page = pane_number.filter(|_| state != RunState::Done).map(own_page);
        let link = link.filter(|link| link.starts_with("https://") || link.starts_with("http://"));
        Some(view! {
            {page.map(|page| view! { <a class="button" href=page>"Open its pane"</a> })}
            {link.map(|link| view! { <a class="button main" href=link target="_blank" rel="noopener noreferrer">"Open a pull request"</a> })}
        })
    };
    let report = move || {
        let (status, words) = outcome.get()?;
        let is_open = RwSignal::new(status != "done");
        Some(view! {
            <div class="report git-run" data-status=status>
                <Icon name="status" />
                <p role="status">{words}</p>
                <button
                    class="button"
                    hidden=move || status != "done" || output.read().is_empty()
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get_untracked())
                >
                    "Output"
                </button>
                {live(links)}
                <pre node_ref=printed tabindex="0" hidden=move || !is_open.get() || output.read().is_empty()>
                    {live(move || readable(&output.read()))}
                </pre>
            </div>
        })
    };
    live(report)
}

/// When a commit succeeds after its request has ended, its message is still cleared and its form
/// closed.
fn finish_slow_commit(run: Memo<Option<GitRun>>) {
    let (Reviewing { pane, notes, .. }, loader) = (expect_context(), expect_context::<Loader>());
    let navigate = use_navigate();
    effect(move || {
        let state = run.get().filter(|run| run.command == GitCommand::Commit).map(|run| run.state);
        match state.filter(|_| notes.with(|notes| notes.committing)) {
            Some(RunState::Done) => {
                notes.change(Notes::finish_commit);
                if untrack(|| loader.is_commit_form()) {
                    navigate(&branch_page(&pane.read_untracked().id), in_place());
                }
            }
            Some(RunState::Failed) => notes.change(|notes| notes.committing = false),
            _ => {}
        }
    });
}
