//! Small pieces that more than one page uses.

mod form;
mod labels;
mod metadata;

use leptos::prelude::*;

pub use self::{
    form::{Aim, Deed, DeedForm, Outcome},
    labels::{PaneName, StatusLine, age, program, status_word},
    metadata::{Metadata, bar, notice},
};

/// A decorative icon, drawn by the style sheet.
pub fn icon(name: &'static str) -> AnyView {
    view! { <i class="icon" data-icon=name aria-hidden="true"></i> }.into_any()
}

/// Shows `content` while there is a key, and builds it anew for each key.
///
/// Leptos would otherwise reuse the elements, and text or ticks that were meant for one pane or
/// prompt would stand in the form of the next.
pub fn anew(
    key: impl Fn() -> Option<String> + Send + Sync + 'static,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(key: Signal<Option<String>>, content: ViewFn) -> AnyView {
        let children = move |_| untrack(|| content.run());
        view! { <For each=move || key.get() key=String::clone children /> }.into_any()
    }
    erased(Signal::derive(key), content.into())
}
