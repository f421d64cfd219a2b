//! The forms that commit and push, and the line that says how that went.

use leptos::{html::Textarea, prelude::*};
use leptos_router::{NavigateOptions, hooks::use_navigate};
use model::{Code, GitCommand, GitRun, Pane, PaneId, RunState};

use super::{
    elements::fill,
    loader::Loader,
    notes::{Notes, ReviewNotes},
};
use crate::{
    api::{
        Target, field,
        review::{CommitFiles, PushBranch, branch_page},
    },
    components::{FormAction, Keyed, ServerForm, as_textarea_markup},
    display::Icon,
    state::use_app_state,
};

/// Replaces the history entry, so that Back does not lead to a form that has done its work.
pub fn in_place() -> NavigateOptions {
    NavigateOptions { replace: true, ..Default::default() }
}

#[component]
pub fn CommitForm(
    pane: RwSignal<Pane>,
    loader: Loader,
    notes: ReviewNotes,
    /// The message of a plain form that was refused.
    refused: Option<String>,
) -> impl IntoView {
    let (area, navigate, on_page) =
        (NodeRef::<Textarea>::new(), use_navigate(), StoredValue::new(()));
    let commit = FormAction::on_result::<CommitFiles>(move |sent, result| match result {
        Ok(()) => {
            notes.change_of(&sent.get("target[uid]").as_str().into(), Notes::finish_commit);
            if on_page.try_get_value().is_some() {
                navigate(&branch_page(&pane.read_untracked().id), in_place());
            }
        }
        Err(error) => {
            // The result of an earlier commit says nothing about this commit.
            loader.run.try_set(None);
            notes.change_of(&sent.get("target[uid]").as_str().into(), |notes| {
                notes.committing = error.code == Code::Unconfirmed && !error.is_no_answer()
            });
            loader.reload();
        }
    });
    let save = move |message| notes.change(|notes| notes.message = message);
    let first_message = pane.read_untracked().task.clone().unwrap_or_default();
    let markup = as_textarea_markup(refused.as_ref().unwrap_or(&first_message));
    Effect::new(move |filled: Option<bool>| {
        let (Some(area), message) = (area.get(), notes.with(|notes| notes.message.clone())) else {
            return false;
        };
        // Text that was typed before hydration is newer than any that is stored.
        if filled != Some(true) && area.value().trim() != first_message.trim() {
            save(area.value())
        } else if !message.is_empty() {
            fill(&area, &message)
        } else if filled != Some(true) {
            fill(&area, &first_message)
        }
        true
    });
    let target = Signal::derive(move || Target::of(&pane.read()));
    // A new choice of files gets a new Commit button, so that the tap guard sees the button appear.
    let key = Memo::new(move |_| Some(loader.page.read().hash.to_string()));
    view! {
        <ServerForm action=commit target class="commit">
            <div inner_html=move || loader.page.read().html.clone()></div>
            <input type="hidden" name=field!(CommitFiles.version) value=move || loader.page.read().version.clone() />
            <div class="finish">
                <textarea
                    node_ref=area
                    class="field"
                    name=field!(CommitFiles.message)
                    rows="2"
                    required
                    aria-label="Commit message"
                    placeholder="Commit message"
                    inner_html=markup
                    on:input=move |event| save(event_target_value(&event))
                ></textarea>
                <Keyed key><button class="button main">"Commit"</button></Keyed>
            </div>
        </ServerForm>
    }
    .into_any()
}

#[component]
pub fn PushForm(pane: RwSignal<Pane>, loader: Loader) -> impl IntoView {
    let target = Signal::derive(move || Target::of(&pane.read()));
    // A new commit gets a new button, which the tap guard sees appear.
    let key = Memo::new(move |_| {
        loader.page.with(|page| page.push.as_ref().map(|_| page.version.clone()))
    });
    view! {
        <Keyed key>
            <ServerForm action={FormAction::on_result::<PushBranch>(move |_, _| loader.reload())} target class="push">
                <input type="hidden" name=field!(PushBranch.version) value=key.get_untracked() />
                <button class="button main">{move || loader.page.read().push.clone()}</button>
            </ServerForm>
        </Keyed>
    }
    .into_any()
}

#[component]
pub fn GitRunLine(pane: RwSignal<Pane>, loader: Loader, notes: ReviewNotes) -> impl IntoView {
    let (run, notice) = (Memo::new(move |_| loader.run.get()), use_app_state().notice);
    // Once this line shows the run, the notice that git is still running is no longer needed.
    Effect::new(move || {
        let is_outdated = |text: &String| text.contains(GitRun::STILL_RUNNING);
        if run.read().is_some() && notice.read().as_ref().is_some_and(is_outdated) {
            notice.set(None);
        }
    });
    // When a commit succeeds after its request has ended, its message is still cleared and its form
    // closed.
    let navigate = use_navigate();
    Effect::new(move || {
        let state = run.get().filter(|run| run.command == GitCommand::Commit).map(|run| run.state);
        match state.filter(|_| notes.with(|notes| notes.committing)) {
            Some(RunState::Done) => {
                notes.change(Notes::finish_commit);
                if loader.page.read_untracked().is_commit_form {
                    navigate(&branch_page(&pane.read_untracked().id), in_place());
                }
            }
            Some(RunState::Failed) => notes.change(|notes| notes.committing = false),
            _ => {}
        }
    });
    let line = move || {
        let GitRun { command, state, pane_number, link, landed_on } = run.get()?;
        let (status, words) = match state {
            RunState::Running => ("running", format!("{} is running", command.name())),
            RunState::Failed => {
                ("failed", pane_number.map(|_| format!("{} failed", command.name()))?)
            }
            RunState::Done if command == GitCommand::Push && loader.page.read().push.is_none() => {
                ("done", "Pushed".to_owned())
            }
            RunState::Done => (
                "failed",
                format!("Committed on {}: the branch was switched while git ran", landed_on?),
            ),
        };
        let own_page = |number| PaneId::new(pane.read_untracked().id.scope(), number).page();
        let page = pane_number.filter(|_| state != RunState::Done).map(own_page);
        let link = link.filter(|link| link.starts_with("https://") || link.starts_with("http://"));
        Some(view! {
            <div class="git-run" data-status=status>
                <Icon name="status" />
                <p role="status">{words}</p>
                {page.map(|page| view! { <a class="button" href=page>"Open its pane"</a> })}
                {link.map(|link| view! { <a class="button main" href=link target="_blank" rel="noopener noreferrer">"Open a pull request"</a> })}
            </div>
        })
    };
    line.into_any()
}
