//! The form that confirms an undo or a redo.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use model::Pane;

use super::{commit::in_place, loader::Loader};
use crate::{
    api::{Target, field, review::UndoTurn},
    components::{FormAction, Keyed, ServerForm, reply::ReplyField},
};

#[component]
pub fn UndoForm(pane: RwSignal<Pane>, loader: Loader) -> impl IntoView {
    let (reply, navigate) = (expect_context::<ReplyField>(), use_navigate());
    let undo = FormAction::on_result::<UndoTurn>(move |sent, result| {
        let Ok((list, message)) = result else { return loader.reload() };
        // A shell would run the line.
        if pane.try_with_untracked(|pane| {
            pane.agent.is_some() && pane.job.as_str() == sent.get("target[job]")
        }) == Some(true)
        {
            reply.append(&message);
        }
        if loader.page.try_with_untracked(|page| page.query == sent.get("query")) == Some(true) {
            navigate(&list, in_place());
        }
    });
    let (undo, target) = (StoredValue::new(undo), Signal::derive(move || Target::of(&pane.read())));
    // Another preview gets a new button, which the tap guard sees appear.
    let key = Memo::new(move |_| {
        loader.page.with(|page| page.undo.as_ref().map(|_| page.version.clone()))
    });
    view! {
        <Keyed key>
            <ServerForm action=undo.get_value() target class="push">
                <input type="hidden" name=field!(UndoTurn.version) value=key.get_untracked() />
                <input type="hidden" name=field!(UndoTurn.query) value=loader.page.read_untracked().query.clone() />
                <button class="button main">{move || loader.page.read().undo.clone()}</button>
            </ServerForm>
        </Keyed>
    }
    .into_any()
}
