//! An agent's conversation: pinned to its end, with older turns loaded as they are scrolled to.

pub mod messages;

use std::time::Duration;

use leptos::{ev::MouseEvent, prelude::*, task::spawn_local};
use model::{Code, PageCursor, Pane, Status};

use self::messages::Messages;
use super::{
    refetch::refetch_on_change,
    tabs::{Tab, Tabs},
};
use crate::{
    api::{output::read_conversation, with_timeout},
    browser::{before_paint, closest, copy_on_click, speech},
    components::{ScrollPin, doing, program},
    display::{Icon, describe_usage},
    reactive::{effect, live, memo},
    state::OutputView,
    wire::{ApiError, RenderedConversation},
};

/// The time between two reads of a transcript, while the screen keeps changing.
const REFETCH_GAP: Duration = Duration::from_millis(600);

/// Older turns are fetched when the top is within this many pixels.
const PRELOAD_DISTANCE: i32 = 600;

#[component]
pub fn Conversation(pane: RwSignal<Pane>, tabs: Tabs) -> impl IntoView {
    let (following, conversation) = (expect_context::<OutputView>().following, tabs.conversation);
    let problem = keep_up_to_date(pane, tabs);

    let (pin, loading) = (ScrollPin::new(NodeRef::new(), following), StoredValue::new(false));
    let on_scroll = move || {
        let (top, before) = (pin.note_scroll()?, conversation.read_untracked().start);
        if top < PRELOAD_DISTANCE && before > 0 && !loading.get_value() {
            loading.set_value(true);
            let older = read_page(pane, conversation, Some(before));
            spawn_local(async move {
                if let Ok(Some(older)) = older.await {
                    pin.keep_place();
                    conversation.try_update(|shown| shown.prepend(before, older));
                }
                loading.try_set_value(false);
            });
        }
        Some(())
    };
    let settle = move || {
        pin.settle();
        on_scroll();
    };
    effect(move || _ = pin.start(Box::new(settle)));
    // A page of the transcript that has no message to show changes no size, and the next page must
    // still be fetched.
    let start = memo(move || conversation.read().start);
    effect(move || {
        following.track();
        start.track();
        before_paint(settle);
    });

    speech::use_speech();
    let on_click = move |event: MouseEvent| {
        copy_on_click(&event);
        speech::speak_on_click(&event);
        // A tool call that is being opened stays under the finger.
        if closest(&event, "summary").is_some() {
            following.set(false);
        }
    };
    let receipt = memo(move || conversation.read().receipt.clone());
    let messages = Signal::derive(move || conversation.read().messages.clone());
    view! {
        <div class="conversation">
            <div
                node_ref=pin.scroller
                class="turns"
                role="region"
                aria-label="Conversation"
                tabindex="0"
                on:scroll=move |_| _ = on_scroll()
                on:click=on_click
            >
                <div class="page">
                    <div><Messages messages /></div>
                    <Activity pane conversation problem />
                    <div inner_html=move || receipt.get()></div>
                    <p class="usage">{live(move || pane.read().usage.as_ref().map(describe_usage))}</p>
                </div>
            </div>
            <button class="latest" hidden=move || following.get() on:click=move |_| following.set(true)>
                <Icon name="down" /> "Latest"
            </button>
        </div>
    }
    .into_any()
}

/// Reads what is new whenever the pane changes. The returned signal has the reason when the
/// transcript can't be read.
fn keep_up_to_date(pane: RwSignal<Pane>, tabs: Tabs) -> RwSignal<Option<String>> {
    let (conversation, problem) = (tabs.conversation, RwSignal::new(None));
    // Every pane's conversation is read once, since the pane may have a first message for an agent
    // that did not start.
    let wanted = memo(move || {
        let is_due = conversation.with(|shown| shown.hash == 0 || !shown.first_message.is_empty());
        is_due || tabs.chosen.get() == Tab::Conversation
    });
    refetch_on_change(pane, wanted.into(), REFETCH_GAP, move || async move {
        let newer = read_page(pane, conversation, None).await;
        let failure = newer.as_ref().err().filter(|error| error.code == Code::Storage);
        problem.try_set(failure.map(|error| error.message.clone()));
        if let Ok(Some(newer)) = newer {
            conversation.try_update(|shown| shown.append(newer));
        }
    });
    problem
}

/// Reads the page `before` a place in the transcript, or else what is new.
fn read_page(
    pane: RwSignal<Pane>,
    conversation: RwSignal<RenderedConversation>,
    before: Option<u64>,
) -> impl Future<Output = Result<Option<RenderedConversation>, ApiError>> {
    let known = conversation.read_untracked();
    let since = before.is_none().then_some(known.resume);
    let cursor = PageCursor { id: Some(known.id.clone()), before, since };
    with_timeout(read_conversation(pane.read_untracked().id.clone(), cursor, Some(known.hash)))
}

/// The line after the last message, which says what the agent is doing.
#[component]
fn Activity(
    pane: RwSignal<Pane>,
    conversation: RwSignal<RenderedConversation>,
    problem: RwSignal<Option<String>>,
) -> impl IntoView {
    let activity = memo(move || {
        let (pane, conversation) = (pane.read(), conversation.read());
        Some(match problem.get() {
            Some(problem) => (Status::Failed, problem),
            None if !pane.accepts_text && pane.prompt.is_none() => {
                (Status::Idle, "No input box is showing. The Terminal tab has what is.".into())
            }
            None if pane.status == Status::Running => match doing(&pane) {
                doing if doing == "working" => {
                    (Status::Running, format!("{} is working", program(&pane)))
                }
                doing => (Status::Running, doing),
            },
            None if conversation.messages.is_empty() && conversation.hash != 0 => {
                (Status::Idle, "No messages yet".into())
            }
            None => return None,
        })
    });
    let status = move || activity.get().map_or("", |(status, _)| status.as_str());
    view! {
        <p class="activity" role="status" data-status=status>
            <Icon name="status" /> {live(move || activity.get().map(|(_, text)| text))}
        </p>
    }
    .into_any()
}
