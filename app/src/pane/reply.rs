//! The reply box. The text area itself holds the text, and nothing writes to it while a person
//! types, so autocorrect, dictation and input methods work as they do anywhere else.

use std::sync::Arc;

use leptos::{
    ev::{KeyboardEvent, MouseEvent},
    html::Textarea,
    prelude::*,
};
use model::Pane;
use wasm_bindgen::JsCast;
use web_sys::{Event, HtmlTextAreaElement};

use crate::{
    browser::{find, storage},
    first::Draft,
    parts::{Aim, Deed, DeedForm, Outcome, icon, program},
    state::State,
};

/// Safari reports the Enter that confirms an input method's candidate by this key code alone.
const IME_KEY_CODE: u32 = 229;
/// The box grows to this many lines, and then scrolls.
const MAX_ROWS: usize = 6;

#[component]
pub fn ReplyBox(pane: RwSignal<Pane>, aim: Signal<Aim>) -> impl IntoView {
    let state = State::get();
    let area = NodeRef::<Textarea>::new();
    let returned = state.returned.write_value().take();
    let markup = returned.as_ref().map(|draft| as_markup(&draft.text)).unwrap_or_default();
    // The program that was in the pane when this reply was begun. It is meant for no other.
    let written_to = RwSignal::new(returned.map(|draft| draft.job));
    let uid = pane.read_untracked().uid.clone();

    let note_change = move || {
        let Some(area) = area.try_get_untracked().flatten() else { return };
        let (text, pane) = (area.value(), pane.read_untracked());
        let job = written_to.get_untracked().unwrap_or_else(|| pane.job.clone());
        storage::save_draft(&pane.uid, &job, &text);
        written_to.set(Some(job).filter(|_| !text.is_empty()));
        area.set_rows(text.split('\n').count().min(MAX_ROWS) as u32);
    };
    Effect::new(move || {
        // Text typed before hydration is newer than any stored draft.
        if let Some(area) = area.get().filter(|area| area.value().is_empty())
            && let Some(Draft { text, job }) = storage::draft(&pane.read_untracked().uid)
        {
            area.set_value(&text);
            written_to.set(Some(job));
        }
        note_change();
    });
    let then: Outcome = Arc::new(move |sent| {
        let Some(sent) = sent else { return };
        match area.try_get_untracked().flatten() {
            Some(area) => {
                area.set_value(unsent(&area.value(), &sent));
                written_to.set(None);
                note_change();
                state.following.set(true);
            }
            None => {
                if let Some(draft) = storage::draft(&uid) {
                    storage::save_draft(&uid, &draft.job, unsent(&draft.text, &sent));
                }
            }
        }
    });

    let written = Signal::derive(move || match written_to.get() {
        Some(job) => Aim { job, ..aim.get() },
        None => aim.get(),
    });
    let displaced = Memo::new(move |_| written.read().job != aim.read().job);
    let desk_draft = Memo::new(move |_| pane.read().draft.clone());
    let placeholder = move || match &*pane.read() {
        pane if !pane.accepts_text => "Answer the dialog first".to_owned(),
        Pane { team: Some(team), .. } => format!("Reply to {}", team.member),
        pane if pane.agent.is_some() => format!("Reply to {}", program(pane)),
        pane => format!("Type into {}", pane.command),
    };
    // The key bar finds the box by this. A team's page has several boxes, and no key bar.
    let id = untrack(|| state.open_pane()).map(|_| "reply");
    view! {
        <DeedForm deed=Deed::Send aim=written nostrip:id=id class="reply" then>
            {move || match (displaced.get(), desk_draft.get()) {
                (true, _) => Some(another_program(pane, written_to)),
                (_, draft) => draft.map(at_the_desk),
            }}
            <div class="compose">
                <textarea
                    node_ref=area
                    name="text"
                    rows="1"
                    required
                    aria-label="Reply"
                    placeholder=placeholder
                    enterkeyhint="send"
                    autocapitalize=move || if pane.read().agent.is_some() { "sentences" } else { "none" }
                    spellcheck=move || if pane.read().agent.is_some() { "true" } else { "false" }
                    inner_html=markup
                    on:input=move |_| note_change()
                    on:keydown=send_on_enter
                ></textarea>
                <button class="send" aria-label="Send" on:mousedown=keep_focus>{icon("send")}</button>
            </div>
        </DeedForm>
    }
    .into_any()
}

/// The reply stays `stale` until the person says that it is meant for the new program too.
fn another_program(pane: RwSignal<Pane>, written_to: RwSignal<Option<String>>) -> AnyView {
    let name = move || program(&pane.read());
    view! {
        <div class="aside">
            <p>{move || format!("The program changed while you were writing. It is {} now.", name())}</p>
            <button type="button" class="button" on:click=move |_| written_to.set(Some(pane.read_untracked().job.clone()))>
                {move || format!("Write to {}", name())}
            </button>
        </div>
    }
    .into_any()
}

/// Text that stands unsent in the pane. Send is refused until the person picks what becomes of it.
fn at_the_desk(draft: String) -> AnyView {
    view! {
        <div class="aside">
            <p>"Unsent at the desk" <q tabindex="0">{draft}</q></p>
            <button class="button" name="draft" value="append">"Append"</button>
            <button class="button" name="draft" value="replace">"Replace"</button>
        </div>
    }
    .into_any()
}

fn send_on_enter(event: KeyboardEvent) {
    let composing = event.is_composing() || event.key_code() == IME_KEY_CODE;
    if event.key() == "Enter" && !event.shift_key() && !composing {
        event.prevent_default();
        let area = event_target::<HtmlTextAreaElement>(&event);
        area.form().filter(|_| !area.value().is_empty()).map(|form| form.request_submit());
    }
}

/// Leaves the focus in the reply box when a button is tapped, so that the keyboard stays open.
pub fn keep_focus(event: MouseEvent) {
    event.prevent_default();
}

/// What Shift-Enter does, for a keyboard that has none.
pub fn insert_line_break() {
    if let Some(area) = find(".reply textarea").map(JsCast::unchecked_into::<HtmlTextAreaElement>) {
        let caret = area.selection_start().ok().flatten().unwrap_or_default() + 1;
        _ = area.set_range_text("\n");
        _ = area.set_selection_range(caret, caret);
        _ = Event::new("input").map(|event| area.dispatch_event(&event));
        _ = area.focus();
    }
}

/// What was typed while `sent` was under way.
fn unsent<'a>(text: &'a str, sent: &str) -> &'a str {
    text.strip_prefix(sent).unwrap_or(text)
}

/// A text area's content. Leptos does not escape its children, and the parser drops a first newline.
fn as_markup(text: &str) -> String {
    format!("\n{}", text.replace('&', "&amp;").replace('<', "&lt;"))
}
