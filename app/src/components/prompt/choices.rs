//! The controls of a prompt that takes exactly one option.

use leptos::{
    html::{Details, Input},
    prelude::*,
};
use model::{Choice, ChoiceRole};

use super::form::{AnswerForm, Answering, Cancel, Label};
use crate::{
    api::{field, prompts::ChooseOne},
    browser::focus,
    components::no_autocorrect,
    display::Icon,
};

/// Two or three labels of this many characters fit side by side on a phone.
const SHORT_LABEL: usize = 12;

/// An option, and its index in the prompt.
type Numbered = (usize, Choice);

/// A button for each option, and a field for each that takes words. The plainest way to allow and
/// the way to deny share a row, which the style sheet keeps in view.
#[component]
pub fn OneOf(answering: Answering, options: Vec<Choice>) -> impl IntoView {
    let first = |role| options.iter().position(|choice| choice.role == role);
    let allow = first(ChoiceRole::Allow).or(first(ChoiceRole::Always));
    let main = Vec::from_iter(allow.into_iter().chain(first(ChoiceRole::Deny)));
    let numbered = || options.iter().cloned().enumerate();
    let listed: Vec<Numbered> = numbered()
        .filter(|(index, choice)| choice.role != ChoiceRole::Write && !main.contains(index))
        .collect();
    let with_words: Vec<_> = numbered()
        .filter(|(_, choice)| choice.takes_text || choice.role == ChoiceRole::Write)
        .map(|(index, choice)| view! { <ChoiceWithWords answering index choice /> })
        .collect();
    let has_others = !listed.is_empty() || !with_words.is_empty();
    let can_fold = has_others && allow.is_some();
    let main: Vec<Numbered> = main.iter().map(|&index| (index, options[index].clone())).collect();

    let row = (!main.is_empty() || answering.offers_cancel).then(|| {
        view! {
            <div class="main-answers">
                <Buttons answering choices=main is_main=true />
                <Cancel answering />
                {can_fold.then(|| view! { <Fold /> })}
            </div>
        }
    });
    let others = has_others.then(|| {
        view! { <div class="other-answers"><Buttons answering choices=listed /> {with_words}</div> }
    });
    // In a menu, which has no option that allows, the row that denies or cancels comes last.
    match allow {
        Some(_) => (row, others).into_any(),
        None => (others, row).into_any(),
    }
}

#[component]
fn Buttons(
    answering: Answering,
    choices: Vec<Numbered>,
    #[prop(optional)] is_main: bool,
) -> impl IntoView {
    let is_short = |(_, choice): &Numbered| {
        choice.label.chars().count() <= SHORT_LABEL
            && choice.description.is_none()
            && choice.role != ChoiceRole::Always
    };
    let class = if choices.iter().all(is_short) { "answers side-by-side" } else { "answers" };
    let button = move |(index, choice): Numbered| {
        let class = match choice.role {
            ChoiceRole::Allow if is_main => "answer main",
            ChoiceRole::Always => "answer always",
            ChoiceRole::Deny => "answer deny",
            _ => "answer",
        };
        view! {
            <button class=class name=field!(ChooseOne.choice) value=index.to_string()>
                <Label choice />
            </button>
        }
    };
    view! {
        <AnswerForm answering action={answering.action::<ChooseOne>()} class>
            {choices.into_iter().map(button).collect_view()}
        </AnswerForm>
    }
    .into_any()
}

/// Shows or hides the other options. A lasting permission thus takes a deliberate second tap.
#[component]
fn Fold() -> impl IntoView {
    view! {
        <details class="fold">
            <summary class="answer" aria-label="Other answers"><Icon name="more" /></summary>
        </details>
    }
    .into_any()
}

/// An option that takes text. It has a form of its own, because in a shared form Enter in the field
/// would press the first button.
#[component]
fn ChoiceWithWords(answering: Answering, index: usize, choice: Choice) -> impl IntoView {
    let (summary, name, send) = match choice.role {
        ChoiceRole::Write => (choice.label, "Your answer", "Send"),
        ChoiceRole::Deny => ("Deny with a reason".into(), "Reason", "Deny"),
        _ => (format!("{}, with a note", choice.label), "Note", "Send"),
    };
    let (details, input) = (NodeRef::<Details>::new(), NodeRef::<Input>::new());
    // Restored text opens the field too, but the field then takes the focus only from a field that
    // is gone.
    let was_tapped = StoredValue::new(false);
    let focus_when_open = move |_| {
        if std::mem::take(&mut *was_tapped.write_value()) {
            input.get_untracked().map(|input| input.focus());
        }
    };
    answering.words.restore(index, input, move || {
        details.get_untracked().inspect(|details| details.set_open(true));
        input.get_untracked().inspect(|input| focus::take_over(input, None));
    });
    view! {
        <details node_ref=details class="in-words" on:toggle=focus_when_open>
            <summary on:click=move |_| was_tapped.set_value(true)><Icon name="pencil" /> {summary}</summary>
            <AnswerForm answering action={answering.action::<ChooseOne>()} class="line">
                <input
                    node_ref=input
                    class="field"
                    name=field!(ChooseOne.text)
                    placeholder=name
                    aria-label=name
                    required
                    autocapitalize="none"
                    {..no_autocorrect()}
                    on:input=move |event| answering.words.save(index, &event_target_value(&event))
                />
                <button class="button main" name=field!(ChooseOne.choice) value=index.to_string()>
                    {send}
                </button>
            </AnswerForm>
        </details>
    }
    .into_any()
}
