//! The controls that answer a prompt.

use std::sync::Arc;

use leptos::prelude::*;
use model::{Choice, ChoiceRole, Prompt, PromptKind};

use super::guard::Guard;
use crate::{
    browser::find,
    parts::{Aim, Deed, DeedForm, Outcome, icon},
};

/// Two or three labels of this many characters fit side by side on a phone.
const SHORT_LABEL: usize = 12;

/// What the forms of one prompt share.
#[derive(Clone, Copy)]
struct Shared {
    aim: Signal<Aim>,
    guard: Guard,
}

impl Shared {
    fn form(self, class: &'static str, fields: AnyView) -> AnyView {
        let Self { aim, guard } = self;
        let ready = Signal::derive(move || guard.allows());
        // The answered prompt stays until the socket says otherwise, and takes no second tap.
        let then: Outcome = Arc::new(move |sent| {
            if sent.is_some() {
                guard.raise();
                // A field with the focus would hold the list still.
                find(".cards input:focus").map(|field| field.blur());
            }
        });
        view! { <DeedForm deed=Deed::Answer aim class ready then>{fields}</DeedForm> }.into_any()
    }

    /// A submit button, which may add a field of its own.
    fn button(
        self,
        class: &'static str,
        field: Option<(&'static str, String)>,
        label: AnyView,
    ) -> AnyView {
        let (name, value) = field.unzip();
        view! {
            <button
                class=class
                name=name
                value=value
                aria-disabled=move || self.guard.is_up().then_some("true")
            >
                {label}
            </button>
        }
        .into_any()
    }
}

#[component]
pub fn Answers(prompt: Prompt, aim: Aim, guard: Guard, has_reply_box: bool) -> impl IntoView {
    let shared = Shared { aim: Signal::stored(aim), guard };
    let options = &prompt.options;
    match prompt.kind {
        PromptKind::Choice => one_of(shared, options),
        PromptKind::Multi => any_of(shared, options),
        PromptKind::Text if has_reply_box => one_of(shared, options),
        PromptKind::Text => {
            (one_of(shared, options), line(shared, "Answer", "Send", None)).into_any()
        }
        PromptKind::Secret => password(shared),
    }
}

fn one_of(shared: Shared, options: &[Choice]) -> AnyView {
    let main = options.iter().position(|choice| choice.role == ChoiceRole::Allow);
    let tappable = || options.iter().enumerate().filter(|(_, it)| it.role != ChoiceRole::Write);
    let button = |(index, choice): (usize, &Choice)| {
        let class = match choice.role {
            _ if main == Some(index) => "answer main",
            ChoiceRole::Always => "answer lasting",
            ChoiceRole::Deny => "answer deny",
            _ => "answer",
        };
        shared.button(class, Some(("choice", index.to_string())), label(choice))
    };
    let is_short = |choice: &Choice| {
        choice.label.chars().count() <= SHORT_LABEL
            && choice.description.is_none()
            && choice.role != ChoiceRole::Always
    };
    let class = if tappable().all(|(_, it)| is_short(it)) { "answers abreast" } else { "answers" };

    // Each has a form of its own: in a shared one, Enter in the field would press the first button.
    let in_words = |(index, choice): (usize, &Choice)| {
        let (summary, field, send) = match choice.role {
            ChoiceRole::Write => (choice.label.clone(), "Your answer", "Send"),
            ChoiceRole::Deny => ("Deny with a reason".into(), "Reason", "Deny"),
            _ => (format!("{}, with a note", choice.label), "Note", "Send"),
        };
        let focus = |event| {
            let details = event_target::<web_sys::Element>(&event);
            if let Ok(Some(field)) = details.query_selector(":scope[open] input[name=text]") {
                _ = wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlElement>(field).focus();
            }
        };
        view! {
            <details class="in-words" on:toggle=focus>
                <summary>{icon("pencil")} {summary}</summary>
                {line(shared, field, send, Some(index))}
            </details>
        }
    };
    let takes_words = |(_, it): &(usize, &Choice)| it.takes_text || it.role == ChoiceRole::Write;
    (
        shared.form(class, tappable().map(button).collect_view().into_any()),
        options.iter().enumerate().filter(takes_words).map(in_words).collect_view(),
    )
        .into_any()
}

fn any_of(shared: Shared, options: &[Choice]) -> AnyView {
    let option = |(index, choice): (usize, &Choice)| {
        match choice.role {
        ChoiceRole::Write => view! {
            <input type="hidden" name="write" value=index.to_string() />
            <input class="field" name="text" placeholder=choice.label.clone() aria-label=choice.label.clone() />
        }
        .into_any(),
        _ => view! {
            <label class="answer">
                <input type="checkbox" name=format!("ticks[{index}]") value=index.to_string() checked=choice.checked />
                {label(choice)}
            </label>
        }
        .into_any(),
    }
    };
    let options = options.iter().enumerate().map(option).collect_view();
    shared.form(
        "answers",
        (options, shared.button("answer main", None, "Submit".into_any())).into_any(),
    )
}

/// A field for one line of text. Without a `choice` it may stay empty, to take a default.
fn line(shared: Shared, name: &'static str, send: &'static str, choice: Option<usize>) -> AnyView {
    let field = view! {
        <input class="field" name="text" placeholder=name aria-label=name required=choice.is_some() autocapitalize="none" />
    };
    let says = choice.map_or(("line", "true".into()), |index| ("choice", index.to_string()));
    shared
        .form("line", (field, shared.button("button main", Some(says), send.into_any())).into_any())
}

/// The field's name keeps its text out of everything that returns a refused reply to the page.
fn password(shared: Shared) -> AnyView {
    let field = view! {
        <input class="field" type="password" name="secret" placeholder="Password" aria-label="Password" autocomplete="off" />
    };
    let send = shared.button("button main", Some(("line", "true".into())), "Send".into_any());
    shared.form("line", (field, send).into_any())
}

fn label(choice: &Choice) -> AnyView {
    let lasting = choice.role == ChoiceRole::Always;
    view! {
        <span class="label">
            {choice.label.clone()}
            {choice.description.clone().map(|text| view! { " " <small>{text}</small> })}
        </span>
        {lasting.then(|| view! { " " <b class="tag">"Lasting"</b> })}
    }
    .into_any()
}
