//! The pane's output, with older lines on request.

mod colour;
pub mod line;

use leptos::{prelude::*, task::spawn_local};
use model::{Pane, limits::HISTORY_LINES};

use super::ScrollPin;
use crate::{
    api::{output::read_history, with_timeout},
    display::Icon,
    reactive::{effect, keyed_list},
    state::{OutputView, Row, use_app_state},
};

/// Lines that one request for older output adds: a few dozen screens, and quick to draw.
const HISTORY_STEP: usize = 1000;

/// Shows the [`OutputView`] that it has as context.
#[component]
pub fn Terminal(pane: RwSignal<Pane>) -> impl IntoView {
    let state = use_app_state();
    let OutputView { scrollback, following, live, scroller, .. } = expect_context();
    let pin = ScrollPin::new(scroller, following);
    let settle = move || {
        pin.settle();
        if live.try_get_untracked() == Some(true) {
            pin.reveal(".cursor");
        }
    };
    effect(move || _ = pin.start(Box::new(settle)));
    effect(move || _ = following.get().then(settle));
    // The cursor moves without changing any size, and its line is drawn by the next frame.
    effect(move || match live.get() {
        true => scrollback.with(|_| _ = request_animation_frame(settle)),
        false => settle(),
    });

    let loading = RwSignal::new(false);
    let load_older = move |_| {
        let Some(lines) = scrollback.read_untracked().extendable() else { return };
        let (id, lines) =
            (pane.read_untracked().id.clone(), (lines + HISTORY_STEP).min(HISTORY_LINES));
        loading.set(true);
        spawn_local(async move {
            let history = with_timeout(read_history(id, lines)).await;
            // The person has gone to another page meanwhile.
            if loading.try_set(false).is_some() {
                return;
            }
            match history {
                Ok(history) => {
                    pin.keep_place();
                    following.set(false);
                    scrollback.write().extend_back(history);
                }
                Err(error) => state.notice.set(Some(error.message)),
            }
        });
    };

    let follow = move |_| {
        _ = window()
            .get_selection()
            .map(|found| found.map(|selection| selection.remove_all_ranges()));
        following.set(true);
    };

    let key = |(row, cursor): &(Row, Option<usize>)| (row.key, *cursor);
    let children = |(row, cursor): (Row, _)| match row.line {
        Some(line) => line::view(&line, cursor),
        None => view! { <div class="gap">"Some lines went by unseen"</div> }.into_any(),
    };
    let sizes =
        move || format!("--size:{}px;--columns:{}", state.text.size.get(), pane.read().width);
    view! {
        <div class="terminal">
            <div
                node_ref=pin.scroller
                class=move || if state.text.wrap.get() { "output wrap" } else { "output grid" }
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
                    <div class="lines">{keyed_list(move || scrollback.read().rows(), key, children)}</div>
                </div>
            </div>
            <button class="latest" hidden=move || following.get() on:click=follow>
                <Icon name="down" /> "Latest"
            </button>
        </div>
    }
    .into_any()
}
