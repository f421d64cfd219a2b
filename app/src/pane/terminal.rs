//! The pane's output: pinned to its end, unless a person has scrolled up or is selecting.

use leptos::{html::Div, prelude::*, task::spawn_local};
use model::{Output, Pane, limits::HISTORY_LINES};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::ResizeObserver;

use super::line;
use crate::{
    browser::{
        call::{call, fields},
        selecting_output,
    },
    parts::icon,
    state::{Row, State},
};

/// Scrolled to within this many pixels of the end counts as at the end.
pub const SLACK: i32 = 16;
/// Lines that one request for older output adds: a few dozen screens, and quick to draw.
const HISTORY_STEP: usize = 1000;

#[component]
pub fn Terminal(pane: RwSignal<Pane>) -> impl IntoView {
    let state = State::get();
    let State { scrollback, following, wrap, text_size, .. } = state;
    let scroller = NodeRef::<Div>::new();
    let last_top = StoredValue::new(0);
    // Set while older lines are put in above: the distance from the end that must stay the same.
    let anchor = StoredValue::new(None);

    let settle = move || {
        let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
        match anchor.write_value().take() {
            Some(distance) => scroller.set_scroll_top(scroller.scroll_height() - distance),
            None if following.get_untracked() && !selecting_output() => {
                scroller.set_scroll_top(scroller.scroll_height());
            }
            None => {}
        }
        last_top.set_value(scroller.scroll_top());
    };
    // Output that grows leaves the end too, so only a move upward stops the following.
    let on_scroll = move |_| {
        let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
        let top = scroller.scroll_top();
        let at_end = scroller.scroll_height() - scroller.client_height() - top <= SLACK;
        let follows = at_end || (following.get_untracked() && top >= last_top.get_value());
        last_top.set_value(top);
        if follows != following.get_untracked() {
            following.set(follows);
        }
    };
    Effect::new(move || {
        let Some(scroller) = scroller.get() else { return };
        // Until now the style sheet has pinned it, by counting the scroll position from the end.
        let from_end = -scroller.scroll_top();
        _ = scroller.set_attribute("data-scripted", "");
        scroller.set_scroll_top(scroller.scroll_height() - scroller.client_height() - from_end);
        following.set(from_end <= SLACK);
        on_resize(&scroller, settle);
    });
    Effect::new(move || _ = following.get().then(settle));

    let loading = RwSignal::new(false);
    let load_older = move |_| {
        let Some(lines) = scrollback.read_untracked().extendable() else { return };
        let lines = (lines + HISTORY_STEP).min(HISTORY_LINES).to_string();
        let request = fields(&[("pane", &pane.read_untracked().id.to_string()), ("lines", &lines)]);
        loading.set(true);
        spawn_local(async move {
            let history = call::<Output>("history", &request).await;
            let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
            loading.set(false);
            match history {
                Ok(history) => {
                    anchor.set_value(Some(scroller.scroll_height() - scroller.scroll_top()));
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
                node_ref=scroller
                class=move || if wrap.get() { "output wrap" } else { "output grid" }
                style=sizes
                role="region"
                aria-label="Output"
                tabindex="0"
                on:scroll=on_scroll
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

/// Calls `then` before each paint in which `scroller` or its content has another size.
pub fn on_resize(scroller: &web_sys::Element, then: impl Fn() + 'static) {
    let callback = Closure::<dyn Fn()>::new(then);
    let Ok(observer) = ResizeObserver::new(callback.as_ref().unchecked_ref()) else { return };
    observer.observe(scroller);
    scroller.first_element_child().inspect(|content| observer.observe(content));
    let held = StoredValue::new_local((observer, callback));
    on_cleanup(move || _ = held.try_with_value(|(observer, _)| observer.disconnect()));
}
