//! The Changes and Files tabs. The page's address says what they show, and the server renders that.

mod comments;
mod commit;
mod elements;
mod loader;
mod notes;
mod ticks;
mod undo;

use leptos::{ev::MouseEvent, html::Div, prelude::*};
use model::Pane;

use self::{
    comments::Comments,
    commit::{CommitForm, GitRunLine, PushForm},
    loader::Loader,
    notes::ReviewNotes,
    undo::UndoForm,
};
use super::tabs::{Tab, Tabs};
use crate::{
    browser::{before_paint, copy_on_click},
    state::use_app_state,
};

#[component]
pub fn Changes(pane: RwSignal<Pane>, tabs: Tabs) -> impl IntoView {
    let (state, scroller) = (use_app_state(), NodeRef::<Div>::new());
    let (loader, notes) = (Loader::new(pane, tabs, scroller), ReviewNotes::new(pane));
    let page = loader.page;
    let is_commit_form = Memo::new(move |_| page.read().is_commit_form);
    // On the commit form, the text of a refused plain form is a commit message. It is taken here so
    // that the reply box does not show it as a reply.
    let refused = is_commit_form.get_untracked().then(|| state.flash.write_value().draft.take());
    let refused = StoredValue::new(refused.flatten().map(|draft| draft.text));

    Effect::new(move || {
        page.track();
        before_paint(move || {
            _ = scroller.try_get_untracked().flatten().map(|root| ticks::note_shown(&root, notes))
        });
    });
    Effect::new(move || {
        page.track();
        notes.track();
        before_paint(move || {
            if let (Some(Some(scroller)), Some(notes)) =
                (scroller.try_get_untracked(), notes.current())
            {
                ticks::draw(&scroller, &notes);
                comments::draw(&scroller, &notes);
            }
        });
    });
    let on_click = move |event: MouseEvent| {
        copy_on_click(&event);
        ticks::on_click(&event, notes);
        if let Some(scroller) = scroller.get_untracked().filter(|_| state.may_act) {
            comments::on_click(&event, &scroller, notes);
        }
    };
    // The form's own commit changes the files, which must not be announced as a newer version.
    let is_committing = move || is_commit_form.get() && loader.is_git_running();
    let body = move || match is_commit_form.get() {
        true => view! { <CommitForm pane loader notes refused=refused.write_value().take() /> }
            .into_any(),
        false => view! { <div inner_html=move || page.read().html.clone()></div> }.into_any(),
    };
    view! {
        <div class="changes">
            <div
                node_ref=scroller
                class="view"
                role="region"
                aria-label=move || tabs.addressed.get().unwrap_or(Tab::Changes).name()
                aria-busy=move || loader.is_loading().then_some("true")
                tabindex="0"
                on:click=on_click
            >
                <p class="refusal">{move || loader.problem.get()}</p>
                {body}
            </div>
            <div class="aside" hidden=move || loader.newer.read().is_none() || is_committing()>
                <p role="status">"This has changed since you opened it."</p>
                <button class="button" on:click=move |_| loader.show_newer()>"Show it now"</button>
            </div>
            <GitRunLine pane loader notes />
            <PushForm pane loader />
            <UndoForm pane loader />
            {state.may_act.then(|| view! { <Comments pane notes /> })}
        </div>
    }
    .into_any()
}
