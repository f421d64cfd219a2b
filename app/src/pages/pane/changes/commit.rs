//! The forms that commit and push.

use std::{collections::BTreeSet, sync::Arc};

use leptos::{
    html::{Input, Textarea},
    prelude::*,
};
use leptos_router::{NavigateOptions, hooks::use_navigate};
use model::{
    ChangedFile, Changes, Code, FILES_PER_COMMIT_FORM, PushTarget, Scope, counted, view::Address,
};

use super::{
    Reviewing,
    comment_box::fill,
    loader::Loader,
    notes::{Choice, Notes},
    parts::{buttons, label, note, title_bar, titled},
};
use crate::{
    api::{
        Target, field,
        review::{CommitFiles, PushBranch, branch_page},
    },
    components::{FormAction, Keyed, ServerForm, as_textarea_markup},
    reactive::{live, memo},
    state::use_app_state,
};

/// The form's message and button stand outside it, at the foot.
const FORM_ID: &str = "commit";

/// Replaces the history entry, so that Back does not lead to a form that has done its work.
pub fn in_place() -> NavigateOptions {
    NavigateOptions { replace: true, ..Default::default() }
}

#[component]
pub fn CommitForm(
    address: Address,
    changes: Arc<Changes>,
    of_last_turn: BTreeSet<String>,
) -> impl IntoView {
    let (Reviewing { pane, notes, .. }, loader) = (expect_context(), expect_context::<Loader>());
    let navigate = use_navigate();
    let commit = FormAction::on_result::<CommitFiles>(move |sent, result| match result {
        Ok(()) => {
            notes.change_of(&sent.get("target[uid]").as_str().into(), Notes::finish_commit);
            if loader.address().is_some() {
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
    let files = StoredValue::new(changes.clone());
    let choices = memo(move || notes.with(|notes| notes.choices(&files.read_value().files)));
    let choose_all = move |event| {
        notes.change(|notes| {
            notes.choose_all(&files.read_value().files, event_target_checked(&event))
        });
    };
    let row = |(index, file): (usize, &ChangedFile)| {
        let choice = memo(move || choices.read()[index]);
        view! { <FileChoice file=file.clone() choice is_of_last_turn=of_last_turn.contains(&file.path) /> }
    };
    let rows = changes.files.iter().enumerate().map(row).collect_view();
    let back = Address { scope: Some(address.comparison().scope), ..address.list() };
    let title = format!("Commit to {}", changes.branch.as_deref().unwrap_or_default());
    let (from, total, last) = (address.from, changes.total, address.from + changes.files.len());
    let paged = (changes.files.len() < total).then(|| {
        note(&format!(
            "Files {} to {last} of {total}. A commit takes only those on one page.",
            from + 1
        ))
    });
    let pages = buttons(&[
        ("Earlier files", address.page_before(from, FILES_PER_COMMIT_FORM)),
        ("More files", changes.more.then(|| address.page_at(last))),
    ]);
    let (target, version) =
        (Signal::derive(move || Target::of(&pane.read())), changes.version.clone());
    view! {
        {title_bar("All changed files", back.url(), titled(&title, ""))}
        <ServerForm action=commit target class="commit" id=FORM_ID>
            <input type="hidden" name=field!(CommitFiles.version) value=version />
            <div class="files">
                <label class="file">
                    <input
                        type="checkbox"
                        checked
                        prop:checked=move || choices.read().iter().all(|choice| choice.is_ticked)
                        on:change=choose_all
                    />
                    <span>"Select all"</span>
                </label>
                {rows}
            </div>
        </ServerForm>
        {note("A file is committed whole. Unticked files are left as they are.")}
        {paged}
        {pages}
    }
    .into_any()
}

/// A check box whose value is the file's version, a colon and the file's path.
#[component]
fn FileChoice(file: ChangedFile, choice: Memo<Choice>, is_of_last_turn: bool) -> impl IntoView {
    let (notes, input) = (expect_context::<Reviewing>().notes, NodeRef::<Input>::new());
    let (name, value) = (label(&file, ""), format!("{}:{}", file.version, file.path));
    let file = StoredValue::new(file);
    let choose = move |is_ticked| notes.change(|notes| notes.choose(&file.read_value(), is_ticked));
    Effect::new(move |shown: Option<Option<()>>| {
        let (input, choice) = (input.get()?, choice.get());
        // A box that was unticked before hydration stays so.
        match shown.flatten().is_none() && !input.checked() {
            true => choose(false),
            false => input.set_checked(choice.is_ticked),
        }
        Some(())
    });
    view! {
        <label class="file">
            // HTML would turn a carriage return in the path into a line feed.
            <input
                node_ref=input
                type="checkbox"
                name=field!(CommitFiles.files)
                value=value.clone()
                prop:value=value
                checked
                on:change=move |event| choose(event_target_checked(&event))
            />
            {name}
            {is_of_last_turn.then(|| view! { <b class="tag">"Last turn"</b> })}
            {live(move || choice.get().has_changed.then(|| view! { <b class="tag question">"Changed since you looked"</b> }))}
        </label>
    }
    .into_any()
}

/// The commit's message and its button.
#[component]
pub fn CommitControls() -> impl IntoView {
    let (Reviewing { pane, notes, .. }, loader) = (expect_context(), expect_context::<Loader>());
    let (area, flash) = (NodeRef::<Textarea>::new(), use_app_state().flash);
    let save = move |message| notes.change(|notes| notes.message = message);
    let first_message = pane.read_untracked().task.clone().unwrap_or_default();
    let markup =
        as_textarea_markup(flash.read_value().commit_message.as_ref().unwrap_or(&first_message));
    Effect::new(move |filled: Option<bool>| {
        let (Some(area), message) = (area.get(), notes.with(|notes| notes.message.clone())) else {
            return false;
        };
        // Text that was refused, or typed before hydration, is newer than any that is stored.
        if filled != Some(true) && area.value().trim() != first_message.trim() {
            flash.write_value().commit_message = None;
            save(area.value())
        } else if !message.is_empty() {
            fill(&area, &message)
        } else if filled != Some(true) {
            fill(&area, &first_message)
        }
        true
    });
    // A new choice of files gets a new Commit button, so that the tap guard sees the button appear.
    let key = memo(move || Some(loader.page.get()?.hash.to_string()));
    view! {
        <div class="finish">
            <textarea
                node_ref=area
                class="field"
                form=FORM_ID
                name=field!(CommitFiles.message)
                rows="2"
                required
                aria-label="Commit message"
                placeholder="Commit message"
                inner_html=markup
                on:input=move |event| save(event_target_value(&event))
            ></textarea>
            <Keyed key><button class="button main" form=FORM_ID data-acts>"Commit"</button></Keyed>
        </div>
    }
    .into_any()
}

/// The words on the button that pushes, if there is anything to push.
pub fn push_words(changes: &Changes) -> Option<String> {
    let PushTarget { remote, branch, unpushed, .. } =
        changes.push.as_ref().filter(|push| push.unpushed > 0 || !push.exists)?;
    let what = if *unpushed == 0 { "the branch".into() } else { counted(*unpushed, "commit") };
    Some(match branch {
        Some(branch) => format!("Push {what} to {branch} on {remote}"),
        None => format!("Push {what} to {remote}"),
    })
}

#[component]
pub fn PushForm() -> impl IntoView {
    let (pane, loader) = (expect_context::<Reviewing>().pane, expect_context::<Loader>());
    let (state, target) = (use_app_state(), Signal::derive(move || Target::of(&pane.read())));
    let words = move || push_words(&loader.list()?.changes);
    // A new commit gets a new button, which the tap guard sees appear.
    let key = memo(move || {
        let (list, _) = (loader.list()?, words()?);
        let is_offered =
            loader.address()?.scope == Some(Scope::Branch) && state.may_act_on(&pane.read());
        is_offered.then(|| list.changes.version.clone())
    });
    view! {
        <Keyed key>
            <ServerForm action={FormAction::on_result::<PushBranch>(move |_, _| loader.reload())} target>
                <input type="hidden" name=field!(PushBranch.version) value=key.get_untracked() />
                <button class="button main">{live(words)}</button>
            </ServerForm>
        </Keyed>
    }
    .into_any()
}
