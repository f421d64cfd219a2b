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

use super::{
    attach::{AttachButton, Attachments, Uploads},
    quick,
};
use crate::{
    browser::{
        find,
        script::{get, invoke},
        storage,
    },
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
        if pane.try_with_untracked(|pane| pane.agent.is_some()) == Some(true) {
            quick::remember(&sent);
        }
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
    let attached = Memo::new(move |_| pane.read().attachments() > 0);
    let desk_draft = Memo::new(move |_| pane.read().draft.clone().filter(|_| !attached.get()));
    let uploads = Uploads::new(aim);
    let on_paste = move |event: leptos::ev::ClipboardEvent| {
        let clipboard = get(&event, "clipboardData");
        // A word processor puts a picture of the words beside them.
        let has_words =
            invoke(&clipboard, "getData", "text/plain").is_some_and(|it| it.is_truthy());
        if !has_words && pane.read_untracked().agent.is_some() && uploads.send(&clipboard) {
            event.prevent_default();
        }
    };
    // Or the words would leave without their image.
    let ready = Signal::derive(move || !uploads.busy.get());
    let placeholder = move || match &*pane.read() {
        pane if !pane.accepts_text => "Answer the dialog first".to_owned(),
        Pane { team: Some(team), .. } => format!("Reply to {}", team.member),
        pane if pane.agent.is_some() => format!("Reply to {}", program(pane)),
        pane => format!("Type into {}", pane.command),
    };
    // The key bar finds the box by this. A team's page has several boxes, and no key bar.
    let id = untrack(|| state.open_pane()).map(|_| "reply");
    view! {
        <Attachments pane uploads />
        <DeedForm deed=Deed::Send aim=written nostrip:id=id class="reply" ready then>
            <input type="hidden" name="draft" value="append" disabled=move || !attached.get() />
            {move || match (displaced.get(), desk_draft.get()) {
                (true, _) => Some(another_program(pane, written_to)),
                (_, draft) => draft.map(at_the_desk),
            }}
            <div class="compose">
                <AttachButton pane uploads />
                <textarea
                    node_ref=area
                    name="text"
                    rows="1"
                    required=move || !attached.get()
                    aria-label="Reply"
                    placeholder=placeholder
                    enterkeyhint="send"
                    autocapitalize=move || if pane.read().agent.is_some() { "sentences" } else { "none" }
                    spellcheck=move || if pane.read().agent.is_some() { "true" } else { "false" }
                    inner_html=markup
                    on:input=move |_| note_change()
                    on:paste=on_paste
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

pub fn is_composing(event: &KeyboardEvent) -> bool {
    event.is_composing() || event.key_code() == IME_KEY_CODE
}

fn send_on_enter(event: KeyboardEvent) {
    if event.key() == "Enter" && !event.shift_key() && !is_composing(&event) {
        event.prevent_default();
        let area = event_target::<HtmlTextAreaElement>(&event);
        area.form().filter(|_| area.check_validity()).map(|form| form.request_submit());
    }
}

/// Leaves the focus in the reply box when a button is tapped, so that the keyboard stays open.
pub fn keep_focus(event: MouseEvent) {
    event.prevent_default();
}

/// Puts `text` at the caret. Whole `words` keep apart from any others, and open no keyboard.
pub fn insert(text: &str, words: bool) {
    if let Some(area) = find(".reply textarea").map(JsCast::unchecked_into::<HtmlTextAreaElement>) {
        let apart = words && area.value().ends_with(|c: char| !c.is_whitespace());
        let text = if apart { format!(" {text}") } else { text.to_owned() };
        let start = area.selection_start().ok().flatten().unwrap_or_default();
        let caret = start + text.encode_utf16().count() as u32;
        _ = area.set_range_text(&text);
        _ = area.set_selection_range(caret, caret);
        _ = Event::new("input").map(|event| area.dispatch_event(&event));
        if !words {
            _ = area.focus();
        }
    }
}

/// What was typed while `sent` was under way.
fn unsent<'a>(text: &'a str, sent: &str) -> &'a str {
    text.strip_prefix(sent).unwrap_or(text)
}

/// A text area's content. Leptos does not escape its children, and the parser drops a first newline.
pub fn as_markup(text: &str) -> String {
    format!("\n{}", text.replace('&', "&amp;").replace('<', "&lt;"))
}
