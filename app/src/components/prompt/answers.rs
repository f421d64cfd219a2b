//! The controls that answer a prompt.

use leptos::{html::Input, prelude::*};
use model::{Choice, ChoiceRole, Prompt, PromptKind};

use super::{
    choices::OneOf,
    form::{AnswerForm, Answering, Cancel, Label},
    words::StoredWords,
};
use crate::{
    api::{
        Target, field,
        prompts::{AnswerPassword, AnswerText, ChooseMany},
    },
    browser::focus,
    components::{no_autocorrect, reply::ReplyField},
    reactive::effect,
};

#[component]
pub fn Answers(
    prompt: Prompt,
    target: Target,
    is_agent: bool,
    /// Whether a reply box is there to take a line of text.
    has_reply_box: bool,
    on_answered: Callback<()>,
) -> impl IntoView {
    let words = StoredWords::new(&target.uid, &prompt);
    let (target, enabled, options) = (Signal::stored(target), RwSignal::new(true), prompt.options);
    let offers_cancel = is_agent
        && matches!(prompt.kind, PromptKind::Choice | PromptKind::Multi)
        && options.iter().all(|choice| choice.role != ChoiceRole::Deny);
    let answering = Answering { offers_cancel, words, target, enabled, on_answered };
    match prompt.kind {
        PromptKind::Text if !has_reply_box => {
            view! { <OneOf answering options /> <TextAnswer answering /> }.into_any()
        }
        PromptKind::Text | PromptKind::Choice => view! { <OneOf answering options /> }.into_any(),
        PromptKind::Multi => view! { <AnyOf answering options /> }.into_any(),
        PromptKind::Secret => view! { <Password answering /> }.into_any(),
    }
}

/// A check box for each option, and Submit.
#[component]
fn AnyOf(answering: Answering, options: Vec<Choice>) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    if let Some(index) = options.iter().position(|choice| choice.role == ChoiceRole::Write) {
        answering.words.restore(index, input, || ());
    }
    let option = move |(index, choice): (usize, Choice)| match choice.role {
        ChoiceRole::Write => view! {
            <input type="hidden" name=field!(ChooseMany.text_choice) value=index.to_string() />
            <input
                node_ref=input
                on:input=move |event| answering.words.save(index, &event_target_value(&event))
                class="field"
                name=field!(ChooseMany.text)
                placeholder=choice.label.clone()
                aria-label=choice.label
                autocapitalize="none"
                {..no_autocorrect()}
            />
        }
        .into_any(),
        _ => {
            let (checked, tick) = (choice.checked, NodeRef::<Input>::new());
            let save = answering.words.keep_tick(index, &choice.label, tick);
            view! {
                <label class="answer">
                    <input node_ref=tick type="checkbox" name=field!(ChooseMany.choices) value=index.to_string() checked=checked on:change=save />
                    <Label choice />
                </label>
            }
            .into_any()
        }
    };
    view! {
        <AnswerForm answering action={answering.action::<ChooseMany>()} class="answers">
            {options.into_iter().enumerate().map(option).collect_view()}
            <button class="answer main">"Submit"</button>
        </AnswerForm>
        <Cancel answering />
    }
    .into_any()
}

/// A field for one line of text. The field may stay empty, to take the prompt's default.
#[component]
fn TextAnswer(answering: Answering) -> impl IntoView {
    view! {
        <AnswerForm answering action={answering.action::<AnswerText>()} class="line">
            <input
                class="field"
                name=field!(AnswerText.text)
                placeholder="Answer"
                aria-label="Answer"
                autocapitalize="none"
                {..no_autocorrect()}
            />
            <button class="button main">"Send"</button>
        </AnswerForm>
    }
    .into_any()
}

#[component]
fn Password(answering: Answering) -> impl IntoView {
    let (input, reply) = (NodeRef::<Input>::new(), use_context::<ReplyField>());
    // Someone who has sent `sudo …` from the reply box goes on typing, and those keys must land in
    // the password field. The focus never returns to the reply box by itself, because the prompt
    // may end in the middle of the password.
    effect(move || {
        if let (Some(input), Some(reply)) = (input.get(), reply) {
            reply.take_typed_ahead().inspect(|text| input.set_value(text));
            focus::take_over(&input, reply.element().as_deref().map(AsRef::as_ref));
        }
    });
    view! {
        <AnswerForm answering action={answering.action::<AnswerPassword>()} class="line">
            <input
                node_ref=input
                class="field"
                type="password"
                name=field!(AnswerPassword.password)
                placeholder="Password"
                aria-label="Password"
                autocomplete="off"
            />
            <button class="button main">"Send"</button>
        </AnswerForm>
    }
    .into_any()
}
