//! The messages of a conversation.

use maud::{Markup, html};
use model::{FirstMessage, Message, Role, Tone};

use crate::{
    Context,
    calls::call,
    markdown,
    parts::{code_box, note, thumbnails},
    text::{exact, readable},
};

pub fn message(message: &Message, context: &Context) -> Markup {
    let said = |class: &str, who: &str, body: Markup| {
        html! {
            (thumbnails(message, context))
            // A tap gives the message the focus, which brings out its buttons.
            div class={ "said " (class) } tabindex="-1" {
                span class="unseen" { (who) ": " }
                div class="prose" { (body) }
                button class="copy" aria-label="Copy message" data-text=(exact(&message.text)) {}
                @if class == "assistant" {
                    button class="speak" aria-label="Read aloud" aria-pressed="false" {}
                }
            }
        }
    };
    let text = &message.text;
    match (&message.tool, message.role, message.tone) {
        (Some(tool), ..) => call(message, tool, context),
        (_, Role::User, _) if message.queued => html! {
            (said("user queued", "You", readable(text)))
            p class="queued-mark" { "Queued" }
        },
        (_, Role::User, _) => said("user", "You", readable(text)),
        (_, _, Tone::Normal) => said("assistant", "Agent", markdown::html(text, context)),
        (_, _, Tone::Error) => said("error", "Error", readable(text)),
        // A note of several lines is a command's output, such as that of `/context`.
        (_, _, Tone::Note) if text.contains('\n') => code_box(readable(text)),
        (_, _, Tone::Note) => note(text),
    }
}

/// A sentence of our own, in which backticks mark code.
pub fn remark(sentence: &str) -> Markup {
    html! { div class="remark prose" { (markdown::html(sentence, &Context::default())) } }
}

/// Says that a new session's first message is still waiting, or why it was not sent.
pub fn first_message(first: &FirstMessage) -> Markup {
    html! {
        div class="remark" {
            p {
                @match &first.failure {
                    Some(failure) => { "Your first message was not sent: " (readable(failure)) "." }
                    None => { "Your first message will be sent when the agent is ready." }
                }
            }
            (code_box(readable(&first.text)))
        }
    }
}
