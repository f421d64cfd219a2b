//! The box that a comment is written in, and the comments that wait to be sent.

use leptos::{
    ev::KeyboardEvent,
    html::{Div, Textarea},
    prelude::*,
};
use model::{counted, readable};
use web_sys::{Event, HtmlTextAreaElement, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::{
    Reviewing,
    foot::News,
    notes::{Comment, Notes},
};
use crate::{
    api::{Target, field, input::SendReply},
    browser::{before_paint, copy_on_click},
    components::{FormAction, ServerForm, is_composing, reply::ReplyField},
    display::Icon,
    pages::pane::tabs::Tab,
    reactive::{When, effect, live, memo},
};

/// Comments start with a path, which an agent would take for a command if it began with `/` or `!`.
const OPENING: &str = "My comments on the code:\n\n";

/// Writing the same text would move the caret.
pub fn fill(area: &HtmlTextAreaElement, text: &str) {
    if area.value() != text {
        area.set_value(text);
    }
}

/// The box of the open comment. One stands under the comment's lines, and another at the foot for
/// when those lines are not shown.
#[component]
pub fn CommentBox() -> impl IntoView {
    let notes = expect_context::<Reviewing>().notes;
    let (frame, area) = (NodeRef::<Div>::new(), NodeRef::<Textarea>::new());
    effect(move || {
        let text = notes.with(|notes| notes.writing.as_ref().map(|comment| comment.text.clone()));
        area.get().inspect(|area| fill(area, &text.unwrap_or_default()));
    });
    Effect::new(move |_| {
        let (frame, area) = frame.get().zip(area.get()).filter(|_| notes.wants_focus.get())?;
        // A phone opens its keyboard only for a focus that follows the tap at once.
        _ = area.focus();
        before_paint(move || {
            _ = area.focus();
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            frame.scroll_into_view_with_scroll_into_view_options(&options);
        });
        Some(())
    });
    let on_input = move |event: Event| {
        notes.change(|notes| {
            _ = notes.writing.as_mut().map(|comment| comment.text = event_target_value(&event))
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let saves = event.key() == "Enter" && (event.ctrl_key() || event.meta_key());
        if (saves || event.key() == "Escape") && !is_composing(&event) {
            event.stop_propagation();
            notes.change(Notes::finish_comment);
        }
    };
    let place = move || notes.open.read().as_ref().map(|comment| readable(&comment.place));
    view! {
        <div node_ref=frame class="writing">
            <p><bdi>{live(place)}</bdi> " " <small>"Tap another line for a range"</small></p>
            <textarea node_ref=area class="field" rows="2" aria-label="Comment" placeholder="Comment" on:input=on_input on:keydown=on_key></textarea>
            <button class="button" on:click=move |_| notes.change(|notes| notes.writing = None)>"Discard"</button>
            <button class="button main" on:click=move |_| notes.change(Notes::finish_comment)>"Save comment"</button>
        </div>
    }
    .into_any()
}

/// Whether the pane's program can be sent comments. A shell would run the quoted lines.
fn use_takes_reply() -> Memo<bool> {
    let pane = expect_context::<Reviewing>().pane;
    memo(move || pane.with(|pane| pane.agent.is_some() && !pane.read_only))
}

/// The saved comments, to edit, copy, or add to the reply box.
#[component]
pub fn CommentList() -> impl IntoView {
    let Reviewing { notes, tabs, .. } = expect_context();
    let (reply, takes_reply) = (expect_context::<ReplyField>(), use_takes_reply());
    let row = move |(index, comment): (usize, Comment)| {
        view! {
            <button class="comment" on:click=move |_| notes.write(|notes| notes.edit(index))>
                <bdi>{readable(&comment.place)}</bdi> {comment.text}
            </button>
        }
    };
    let add_to_reply = move |_| {
        // Without a reply box, the comments would be lost.
        if reply.element().is_some() {
            notes.change(|notes| {
                reply.append(&notes.reply());
                notes.comments.clear();
            });
            tabs.choose(Tab::Conversation);
        }
    };
    view! {
        <div class="gathered">
            <div>{live(move || notes.saved.get().into_iter().enumerate().map(row).collect_view())}</div>
            <button
                class="copy"
                aria-label="Copy comments"
                data-text=move || notes.with(Notes::reply)
                on:click=|event| _ = copy_on_click(&event)
            ></button>
            <button class="button" data-acts hidden=move || !takes_reply.get() on:click=add_to_reply>"Add to reply"</button>
        </div>
    }
    .into_any()
}

/// The buttons in the foot's bar that list the saved comments and send them.
#[component]
pub fn CommentButtons(is_listed: RwSignal<bool>) -> impl IntoView {
    let Reviewing { pane, notes, news, .. } = expect_context();
    let takes_reply = use_takes_reply();
    let count = move || counted(notes.saved.read().len(), "comment");
    let send = StoredValue::new(FormAction::on_result::<SendReply>(move |sent, result| {
        if result.is_ok() {
            notes.change_of(&sent.get("target[uid]").as_str().into(), |notes| {
                notes.remove_sent(&sent.get(field!(SendReply.text)))
            });
            news.try_set(Some(News::CommentsSent));
        }
    }));
    // Comments are never the answer to a prompt, so the gate refuses them while there is one.
    let target = Signal::derive(move || Target { prompt: None, ..Target::of(&pane.read()) });
    let text = move || format!("{OPENING}{}", notes.with(Notes::reply));
    view! {
        <button
            class="button list-comments"
            aria-label=move || format!("List {}", count())
            aria-expanded=move || is_listed.get().to_string()
            on:click=move |_| is_listed.set(!is_listed.get_untracked())
        >
            <Icon name="list" /> {live(move || (!takes_reply.get()).then(count))}
        </button>
        <When is=move || takes_reply.get()>
            <ServerForm action=send.get_value() target>
                <input type="hidden" name=field!(SendReply.text) value=text />
                <button class="button">{live(move || format!("Send {}", count()))}</button>
            </ServerForm>
        </When>
    }
    .into_any()
}
