//! The reply box. The text area itself holds the text, and nothing writes to it while a person
//! types, so autocorrect, dictation and input methods work as they do anywhere else.

mod attachments;
mod completions;
mod draft;
mod field;
mod later;
pub mod recent;

use leptos::{
    attr::custom::custom_attribute,
    ev::{ClipboardEvent, KeyboardEvent},
    prelude::*,
};
use model::{Code, Pane};
use web_sys::HtmlTextAreaElement;

use self::{
    attachments::{AttachButton, Attachments, Uploads},
    completions::{Completer, CompletionList},
    draft::ReplyDraft,
    later::{LaterButton, LaterChoices, LaterSheet},
};
pub use self::{field::ReplyField, later::LaterTimes};
use super::{FormAction, ServerForm, as_textarea_markup, is_composing, keep_focus, program};
use crate::{
    api::{
        Target, field,
        input::{DiscardDraft, SendReply},
    },
    browser::{
        after,
        shortcuts::{Shortcut, use_shortcut},
        tap_guard::GUARD_TIME,
    },
    display::Icon,
    reactive::{When, effect, live, memo},
    state::{OutputView, use_app_state},
};

/// The pane as the person has had time to see it. A prompt counts only after a moment on screen, so
/// an Enter that was already on its way down is `stale` and approves nothing.
pub fn use_seen_target(pane: RwSignal<Pane>) -> Signal<Target> {
    let shown = memo(move || Target::of(&pane.read()));
    let seen_prompt = RwSignal::new(shown.read_untracked().prompt.clone());
    effect(move || match shown.get().prompt {
        None => seen_prompt.set(None),
        prompt => after(GUARD_TIME, move || _ = seen_prompt.try_set(prompt)),
    });
    Signal::derive(move || match shown.get() {
        target if target.prompt.is_none() => target,
        target => Target { prompt: seen_prompt.get(), ..target },
    })
}

/// Needs a [`ReplyField`] and an [`OutputView`] as context.
#[component]
pub fn ReplyBox(
    pane: RwSignal<Pane>,
    target: Signal<Target>,
    /// The form's id, for a button that stands outside it.
    #[prop(optional, into)]
    id: Option<String>,
    /// Called when the program was not seen to take a reply, so that keys may be needed.
    #[prop(optional)]
    on_unconfirmed: Option<Callback<()>>,
) -> impl IntoView {
    let (field, output) = (expect_context::<ReplyField>(), expect_context::<OutputView>());
    let refused = use_app_state().flash.write_value().draft.take();
    let markup = refused.as_ref().map(|draft| as_textarea_markup(&draft.text)).unwrap_or_default();
    let draft = ReplyDraft::new(pane, field, refused.map(|draft| draft.job));
    let uploads = Uploads::new(target);
    let (completer, sheet) = (Completer::new(pane, field), LaterSheet::new());
    use_shortcut(Shortcut::REPLY, move || field.focus());

    let is_agent = memo(move || pane.read().agent.is_some());
    // The server may suspect that the pane has unsent text, without being able to show that text.
    let may_have_draft = RwSignal::new(false);
    let uid = pane.read_untracked().uid.clone();
    let send = FormAction::on_result::<SendReply>(move |sent, result| match result {
        Ok(()) => {
            let text = sent.get(field!(SendReply.text));
            may_have_draft.try_set(false);
            draft.remove_sent(&uid, &text);
            completer.close();
            output.following.try_set(true);
            // What is typed into a shell may be a password.
            if is_agent.try_get_untracked() == Some(true) {
                recent::add(&text);
            }
        }
        Err(error) if error.code == Code::Unconfirmed => {
            on_unconfirmed.map(|callback| callback.try_run(()));
        }
        Err(error) => _ = may_have_draft.try_set(error.code == Code::DraftPresent),
    });
    let written_to = Signal::derive(move || match draft.job.get() {
        Some(job) => Target { job, ..target.get() },
        None => target.get(),
    });
    let program_changed = memo(move || written_to.read().job != target.read().job);
    let has_images = memo(move || pane.read().attachments() > 0);
    let returned = memo(move || pane.read().returned_reply.clone());
    let desk_draft = memo(move || {
        pane.read().draft.clone().filter(|_| !has_images.get() && returned.read().is_none())
    });
    effect(move || {
        if let Some((text, area)) = returned.get().zip(field.0.get())
            && area.value().is_empty()
        {
            field.insert(&text);
        }
    });
    let discard = format!("discard-{}", pane.read_untracked().uid);
    let discard_form = discard.clone();
    let caution = move || match (program_changed.get(), desk_draft.get()) {
        (true, _) => view! { <ProgramChanged pane draft /> }.into_any(),
        (_, text) if text.is_some() || may_have_draft.get() => {
            view! { <DeskDraft text discard_form=discard_form.clone() /> }.into_any()
        }
        _ => ().into_any(),
    };
    let on_paste = move |event: ClipboardEvent| {
        if pane.read_untracked().abilities().images && uploads.send_pasted(&event) {
            event.prevent_default();
        }
    };
    let for_agent = move |yes, no| move || if is_agent.get() { yes } else { no };
    view! {
        <Attachments pane uploads />
        <ServerForm
            action=send
            target=written_to
            nostrip:id=id
            class="reply"
            draft_key=pane.read_untracked().uid.to_string()
            // The text must not be sent before its image has been uploaded.
            enabled=Signal::derive(move || !uploads.busy.get())
        >
            <input type="hidden" name=field!(SendReply.draft) value="append" disabled=move || !has_images.get() />
            <When is=move || draft.unanswered.get()>
                <div class="aside">
                    <p role="status">"This reply may have been sent already. Look at the pane before you send it again."</p>
                </div>
            </When>
            {live(caution)}
            <div class="compose">
                <CompletionList completer />
                <AttachButton pane uploads />
                <textarea
                    node_ref=field.0
                    name=field!(SendReply.text)
                    rows="1"
                    required=move || !has_images.get()
                    aria-label="Reply"
                    placeholder=move || placeholder(&pane.read())
                    autocapitalize=for_agent("sentences", "none")
                    spellcheck=for_agent("true", "false")
                    enterkeyhint="send"
                    {..custom_attribute("autocorrect", for_agent("on", "off"))}
                    inner_html=markup
                    on:input=move |_| {
                        draft.edited();
                        completer.update();
                    }
                    on:click=move |_| completer.update()
                    on:blur=move |_| completer.close()
                    on:paste=on_paste
                    on:keydown=move |event| _ = (!completer.takes_key(&event)).then(|| send_on_enter(event))
                ></textarea>
                <LaterButton pane draft sheet />
                <button class="send" aria-label="Send" on:mousedown=keep_focus><Icon name="send" /></button>
            </div>
        </ServerForm>
        <ServerForm action={FormAction::new::<DiscardDraft>()} target nostrip:id=Some(discard)>""</ServerForm>
        <LaterChoices pane target=written_to draft sheet />
    }
    .into_any()
}

fn placeholder(pane: &Pane) -> String {
    match &pane.team {
        _ if !pane.accepts_text => "Answer the dialog first".to_owned(),
        Some(team) => format!("Reply to {}", team.member),
        None if pane.agent.is_some() => format!("Reply to {}", program(pane)),
        None => format!("Type into {}", pane.command),
    }
}

fn send_on_enter(event: KeyboardEvent) {
    if event.key() == "Enter" && !event.shift_key() && !is_composing(&event) {
        event.prevent_default();
        let area = event_target::<HtmlTextAreaElement>(&event);
        field::note_enter();
        area.form().filter(|_| area.check_validity()).map(|form| form.request_submit());
    }
}

/// Warns that the pane's program has changed. The reply is refused as `stale` until the person says
/// that it is meant for the new program.
#[component]
fn ProgramChanged(pane: RwSignal<Pane>, draft: ReplyDraft) -> impl IntoView {
    let name = move || program(&pane.read());
    let confirm = move |_| draft.job.set(Some(pane.read_untracked().job.clone()));
    view! {
        <div class="aside">
            <p>{live(move || format!("The program changed while you were writing. It is {} now.", name()))}</p>
            <button type="button" class="button" data-acts on:click=confirm>
                {live(move || format!("Write to {}", name()))}
            </button>
        </div>
    }
}

/// Shows text that was typed in the pane and not sent. Send is refused until the person chooses to
/// append to that text, to replace it or to discard it.
#[component]
fn DeskDraft(text: Option<String>, discard_form: String) -> impl IntoView {
    let (heading, text) = match text {
        Some(text) => ("Unsent at the desk", text),
        None => ("Something may be unsent at the desk", String::new()),
    };
    view! {
        <div class="aside">
            <p>{heading} <q tabindex="0" hidden=text.is_empty()>{text.clone()}</q></p>
            <button class="button" name=field!(SendReply.draft) value="append">"Append"</button>
            <button class="button" name=field!(SendReply.draft) value="replace">"Replace"</button>
            <button class="button" form=discard_form>"Discard"</button>
        </div>
    }
}
