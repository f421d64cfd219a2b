//! The bars below the view: what has just happened, the comments, and the next step.

use leptos::prelude::*;
use model::{
    Scope, counted,
    view::{Address, View},
};

use super::{
    Reviewing,
    comment_box::{CommentBox, CommentButtons, CommentList},
    commit::{CommitControls, PushForm},
    git_run::GitRunReport,
    loader::Loader,
    undo::UndoForm,
};
use crate::{
    display::Icon,
    pages::pane::tabs::Tab,
    reactive::{When, live, memo},
    state::use_app_state,
};

/// The result of an action, which shows in the conversation and not here.
#[derive(Clone, Copy)]
pub enum News {
    CommentsSent,
    ReplyDrafted,
}

#[component]
pub fn Foot() -> impl IntoView {
    let (notes, loader) = (expect_context::<Reviewing>().notes, expect_context::<Loader>());
    let (may_act, is_listed) = (use_app_state().may_act, RwSignal::new(false));
    let is_commit_form = memo(move || loader.is_commit_form());
    let takes_comments = memo(move || {
        let is_about_code = loader
            .asked
            .with_value(|asked| asked.view != View::Subagent && asked.direction.is_none());
        may_act && is_about_code && !is_commit_form.get()
    });
    let is_writing = memo(move || takes_comments.get() && notes.open.read().is_some());
    let has_comments =
        memo(move || takes_comments.get() && !is_writing.get() && !notes.saved.read().is_empty());
    // The form's own commit changes the files, which must not be announced as a newer version.
    let is_current =
        move || loader.newer.read().is_none() || is_commit_form.get() && loader.is_git_running();
    view! {
        <div class="report" hidden=is_current>
            <p role="status">"This has changed since you opened it."</p>
            <button class="button" on:click=move |_| loader.show_newer()>"Show it now"</button>
        </div>
        <NewsLine />
        <GitRunReport />
        <When is=move || is_writing.get()><CommentBox /></When>
        <When is=move || has_comments.get() && is_listed.get()><CommentList /></When>
        <When is=move || is_commit_form.get()><CommitControls /></When>
        <div class="next-steps">
            <When is=move || has_comments.get()><CommentButtons is_listed /></When>
            <NextLink />
            <PushForm />
            <UndoForm />
        </div>
    }
    .into_any()
}

#[component]
fn NewsLine() -> impl IntoView {
    let Reviewing { news, tabs, .. } = expect_context();
    let line = move || {
        let words = match news.get()? {
            News::CommentsSent => "Your comments were sent.",
            News::ReplyDrafted => "A line that tells the agent is in the reply box.",
        };
        let open = move |_| {
            news.set(None);
            tabs.choose(Tab::Conversation);
        };
        Some(view! {
            <div class="report">
                <p role="status">{words}</p>
                <button class="button" on:click=open>"Go there"</button>
                <button class="tool" aria-label="Close" on:click=move |_| news.set(None)><Icon name="close" /></button>
            </div>
        })
    };
    live(line)
}

/// Leads to the commit form, or else to the commits that are not pushed. A push is offered only
/// under the commits that it would send.
#[component]
fn NextLink() -> impl IntoView {
    let (pane, loader) = (expect_context::<Reviewing>().pane, expect_context::<Loader>());
    let state = use_app_state();
    let next = memo(move || {
        let (list, address) = (loader.list()?, loader.address()?);
        let can_commit = state.may_act_on(&pane.read()) && list.changes.commit_obstacle.is_none();
        if can_commit && list.uncommitted > 0 {
            let form = Address { view: View::Commit, ..address.list() };
            // The form also has the uncommitted files that this list does not show.
            let noun = if list.lacks_uncommitted { "uncommitted file" } else { "file" };
            return Some((format!("Commit {}", counted(list.uncommitted, noun)), form.url()));
        }
        let unpushed = list.changes.push.as_ref()?.unpushed;
        let words = format!("{} to push", counted(unpushed, "commit"));
        (unpushed > 0 && address.scope != Some(Scope::Branch))
            .then(|| (words, address.in_scope(Scope::Branch).url()))
    });
    live(move || {
        next.get().map(|(words, href)| view! { <a class="button main" href=href>{words}</a> })
    })
}
