//! How output is shown in this browser.

use leptos::prelude::*;

use crate::{browser::storage, state::State};

/// In pixels: from a whole 80-column grid on a phone, to large print.
const TEXT_SIZES: std::ops::RangeInclusive<u8> = 7..=24;
pub const DEFAULT_TEXT_SIZE: u8 = 13;

/// The switch between wrapped lines and the true grid, and the text size.
#[component]
pub fn ViewSettings() -> impl IntoView {
    let State { wrap, text_size, .. } = State::get();
    let layout = move |label: &'static str, wraps: bool| {
        let pressed = move || if wrap.get() == wraps { "true" } else { "false" };
        view! { <button aria-pressed=pressed on:click=move |_| wrap.set(wraps)>{label}</button> }
    };
    let resize = move |label: &'static str, sign: &'static str, by: i8| {
        let next = move || {
            Some(text_size.get().saturating_add_signed(by)).filter(|it| TEXT_SIZES.contains(it))
        };
        let apply = move |_| _ = untrack(next).map(|size| text_size.set(size));
        view! {
            <button disabled=move || next().is_none() on:click=apply>
                <span aria-hidden="true">{sign}</span>
                <span class="unseen">{label}</span>
            </button>
        }
    };
    view! {
        <div class="view-settings">
            <div class="segments">{layout("Wrap", true)} {layout("Grid", false)}</div>
            <div class="segments">
                {resize("Smaller text", "A−", -1)}
                <output>{move || text_size.get().to_string()}</output>
                {resize("Larger text", "A+", 1)}
            </div>
        </div>
    }
    .into_any()
}

/// Restores this browser's view settings, and stores each change.
pub fn remember_settings(State { wrap, text_size, .. }: State) {
    wrap.set(storage::setting("layout").as_deref() != Some("grid"));
    let stored = storage::setting("text-size").and_then(|size| size.parse().ok());
    text_size.set(stored.filter(|size| TEXT_SIZES.contains(size)).unwrap_or(DEFAULT_TEXT_SIZE));
    Effect::new(move || {
        storage::save_setting("layout", if wrap.get() { "wrap" } else { "grid" });
        storage::save_setting("text-size", &text_size.get().to_string());
    });
}
