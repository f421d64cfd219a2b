//! The pane's output, with older lines on request.

use leptos::{prelude::*, task::spawn_local};
use model::{Output, Pane, limits::HISTORY_LINES};

use super::{line, pin::Pin};
use crate::{
    browser::call::{call, fields},
    parts::icon,
    state::{Row, State},
};

/// Lines that one request for older output adds: a few dozen screens, and quick to draw.
const HISTORY_STEP: usize = 1000;

#[component]
pub fn Terminal(pane: RwSignal<Pane>) -> impl IntoView {
    let state = State::get();
    let State { scrollback, following, wrap, text_size, .. } = state;
    let pin = Pin::new();
    Effect::new(move || _ = pin.start(Box::new(move || pin.settle())));
    Effect::new(move || _ = following.get().then(|| pin.settle()));

    let loading = RwSignal::new(false);
    let load_older = move |_| {
        let Some(lines) = scrollback.read_untracked().extendable() else { return };
        let lines = (lines + HISTORY_STEP).min(HISTORY_LINES).to_string();
        let request = fields(&[("pane", &pane.read_untracked().id.to_string()), ("lines", &lines)]);
        loading.set(true);
        spawn_local(async move {
            let history = call::<Output>("history", &request).await;
            // The page has turned to another pane.
            if loading.try_set(false).is_some() {
                return;
            }
            match history {
                Ok(history) => {
                    pin.keep_place();
                    following.set(false);
                    scrollback.write().extend_back(history);
                }
                Err(refusal) => state.notice.set(Some(refusal.error)),
            }
        });
    };

    let key = |(row, cursor): &(Row, Option<usize>)| (row.key, *cursor);
    let children = |(row, cursor): (Row, _)| match row.line {
        Some(line) => line::view(&line, cursor),
        None => view! { <div class="gap">"Some lines went by unseen"</div> }.into_any(),
    };
    let sizes = move || format!("--size:{}px;--columns:{}", text_size.get(), pane.read().width);
    view! {
        <div class="terminal">
            <div
                node_ref=pin.scroller
                class=move || if wrap.get() { "output wrap" } else { "output grid" }
                style=sizes
                role="region"
                aria-label="Output"
                tabindex="0"
                on:scroll=move |_| _ = pin.note_scroll()
            >
                <div class="page">
                    <button
                        class="older"
                        hidden=move || scrollback.read().extendable().is_none()
                        disabled=move || loading.get()
                        on:click=load_older
                    >
                        "Show older output"
                    </button>
                    <div class="lines"><For each=move || scrollback.read().rows() key children /></div>
                </div>
            </div>
            <button class="latest" hidden=move || following.get() on:click=move |_| {
                _ = window().get_selection().map(|it| it.map(|it| it.remove_all_ranges()));
                following.set(true);
            }>
                {icon("down")} "Latest"
            </button>
        </div>
    }
    .into_any()
}
