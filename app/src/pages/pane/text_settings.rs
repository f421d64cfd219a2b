//! How output is shown in this browser.

use leptos::prelude::*;

use crate::{
    reactive::live,
    state::{TextSettings, use_app_state},
};

/// The switch between wrapped lines and the true grid, and the text size.
#[component]
pub fn TextControls() -> impl IntoView {
    let TextSettings { wrap, size: text_size } = use_app_state().text;
    let layout = move |label: &'static str, wraps: bool| {
        let pressed = move || (wrap.get() == wraps).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| wrap.set(wraps)>{label}</button> }
    };
    let resize = move |label: &'static str, sign: &'static str, by: i8| {
        let next = move || {
            Some(text_size.get().saturating_add_signed(by))
                .filter(|size| TextSettings::SIZES.contains(size))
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
                <output>{live(move || text_size.get().to_string())}</output>
                {resize("Larger text", "A+", 1)}
            </div>
        </div>
    }
    .into_any()
}
