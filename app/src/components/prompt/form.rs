//! What the controls of every kind of prompt are built from.

use leptos::prelude::*;
use model::{Choice, ChoiceRole, Code};

use super::words::StoredWords;
use crate::{
    api::{Target, prompts::CancelPrompt},
    browser::{after, storage, tap_guard::GUARD_TIME},
    components::{FormAction, FormFunction, ServerForm},
    state::use_app_state,
    wire::ApiError,
};

/// Where a prompt is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// In the list.
    Row,
    /// On the pane's page, in the reply box's place.
    Page,
}

/// What the forms of one prompt share.
#[derive(Clone, Copy)]
pub struct Answering {
    /// Whether the prompt is an agent's menu with no option that declines. Escape closes such a
    /// menu.
    pub offers_cancel: bool,
    pub words: StoredWords,
    pub target: Signal<Target>,
    /// An answered prompt stays until the socket says otherwise, and must take no second tap.
    pub enabled: RwSignal<bool>,
    pub on_answered: Callback<()>,
}

impl Answering {
    pub fn action<F: FormFunction>(self) -> FormAction {
        let finish = self.finisher();
        FormAction::on_result::<F>(move |_, result| finish(result.err()))
    }

    fn finisher(self) -> impl Fn(Option<ApiError>) + Send + Sync + 'static {
        let (erase_words, uid) = (self.words.eraser(), self.target.read_untracked().uid.clone());
        let draft_stored = use_app_state().draft_stored;
        move |error| match error {
            None => {
                erase_words();
                self.enabled.try_set(false);
                after(GUARD_TIME, move || _ = self.enabled.try_set(true));
                self.on_answered.try_run(());
            }
            // The prompt may have closed without taking the text, so the text goes to the reply
            // box.
            Some(ApiError { code: Code::Unconfirmed, draft: Some(words), .. }) => {
                storage::append_to_draft(uid.as_str(), words);
                draft_stored.notify();
            }
            Some(_) => {}
        }
    }
}

#[component]
pub fn AnswerForm(
    answering: Answering,
    action: FormAction,
    class: &'static str,
    children: Children,
) -> impl IntoView {
    let Answering { target, enabled, .. } = answering;
    view! { <ServerForm action target class enabled=enabled.into() children /> }
}

/// A button that presses Escape, if the prompt has no other way out.
#[component]
pub fn Cancel(answering: Answering) -> impl IntoView {
    let form = move || {
        view! {
            <AnswerForm answering action={answering.action::<CancelPrompt>()} class="answers">
                <button class="answer deny">"Cancel"</button>
            </AnswerForm>
        }
    };
    answering.offers_cancel.then(form).into_any()
}

#[component]
pub fn Label(choice: Choice) -> impl IntoView {
    let is_always = choice.role == ChoiceRole::Always;
    view! {
        <span class="label">
            {choice.label}
            {choice.description.map(|text| view! { " " <small>{text}</small> })}
        </span>
        {is_always.then(|| view! { " " <b class="tag">"Always"</b> })}
    }
    .into_any()
}
