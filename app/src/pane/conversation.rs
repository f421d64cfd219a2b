//! An agent's conversation: pinned to its end, with older turns loaded as they are scrolled to.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use model::{Code, Pane, Refusal, Status};

use super::{
    chat::{Chat, Piece},
    follow::{Fetch, follow},
    pin::Pin,
    tabs::{Tab, Tabs},
};
use crate::{
    browser::{
        call::{call, fields},
        closest,
    },
    parts::{icon, program},
    state::State,
};

/// Between two looks at a transcript, while the screen keeps changing.
const GAP: Duration = Duration::from_millis(600);

/// Older turns are fetched when the top is within this many pixels.
const AHEAD: i32 = 600;

#[component]
pub fn Conversation(pane: RwSignal<Pane>, tabs: Tabs) -> impl IntoView {
    let (following, chat) = (State::get().following, tabs.chat);
    let problem = RwSignal::new(String::new());
    // Any pane is asked once: it may hold a first message for an agent that did not start.
    let wanted = Memo::new(move |_| {
        let chat = chat.read();
        tabs.chosen.get() == Tab::Conversation || chat.stamp == 0 || !chat.first_message.is_empty()
    });
    let catch_up = move |()| -> Fetch {
        let news = ask(pane, chat, "since", chat.read_untracked().resume);
        Box::pin(async move {
            let news = news.await;
            let failure = news.as_ref().err().filter(|refusal| refusal.code == Code::Storage);
            problem.try_set(failure.map(|it| it.error.clone()).unwrap_or_default());
            if let Ok(Some(news)) = news {
                chat.try_update(|chat| chat.catch_up(news));
            }
        })
    };
    follow(pane, wanted.into(), GAP, Callback::new(catch_up));

    let (pin, loading) = (Pin::new(), StoredValue::new(false));
    let on_scroll = move || {
        let (top, before) = (pin.note_scroll()?, chat.read_untracked().start);
        if top < AHEAD && before > 0 && !loading.get_value() {
            loading.set_value(true);
            let older = ask(pane, chat, "before", before);
            spawn_local(async move {
                if let Ok(Some(older)) = older.await {
                    pin.keep_place();
                    chat.try_update(|chat| chat.extend_back(before, older));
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
    Effect::new(move || _ = pin.start(Box::new(settle)));
    // A page of lines that are all skipped changes no size, and the next must still be fetched.
    let start = Memo::new(move |_| chat.read().start);
    Effect::new(move || {
        following.track();
        start.track();
        request_animation_frame(settle);
    });

    let pieces = move || chat.read().pieces.clone();
    let key = |piece: &Piece| (piece.0, piece.1);
    let children = |piece: Piece| view! { <div inner_html=piece.2></div> };
    let ending = Memo::new(move |_| match (pane.read(), chat.read()) {
        _ if !problem.read().is_empty() => ("failed", problem.get()),
        (pane, _) if !pane.accepts_text && pane.prompt.is_none() => {
            ("idle", "No input box is showing. The Terminal tab has what is.".into())
        }
        (pane, _) if pane.status == Status::Running => {
            ("running", format!("{} is working", program(&pane)))
        }
        (_, chat) if chat.pieces.is_empty() && chat.stamp != 0 => {
            ("idle", "No messages yet".into())
        }
        _ => ("", String::new()),
    });
    view! {
        <div class="conversation">
            <div
                node_ref=pin.scroller
                class="turns"
                role="region"
                aria-label="Conversation"
                tabindex="0"
                on:scroll=move |_| _ = on_scroll()
                // What is being opened stays under the finger.
                on:click=move |event| _ = closest(&event, "summary").map(|_| following.set(false))
            >
                <div class="page">
                    <div><For each=pieces key children /></div>
                    <p class="activity" role="status" data-status=move || ending.read().0>
                        {icon("status")} {move || ending.get().1}
                    </p>
                </div>
            </div>
            <button class="latest" hidden=move || following.get() on:click=move |_| following.set(true)>
                {icon("down")} "Latest"
            </button>
        </div>
    }
    .into_any()
}

/// Asks for the stretch `side` ("since" or "before") of the place `at`.
fn ask(
    pane: RwSignal<Pane>,
    chat: RwSignal<Chat>,
    side: &str,
    at: u64,
) -> impl Future<Output = Result<Option<Chat>, Refusal>> + use<> {
    let (pane, chat) = (pane.read_untracked().id.to_string(), chat.read_untracked());
    let (at, stamp) = (at.to_string(), chat.stamp.to_string());
    let request = fields(&[("pane", &pane), ("id", &chat.id), (side, &at), ("stamp", &stamp)]);
    async move { call("conversation", &request).await }
}
