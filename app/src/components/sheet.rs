//! A menu or a small dialog, which a button opens with `popovertarget`.

use leptos::prelude::*;
use web_sys::ToggleEvent;

use super::LazyView;

/// The code of `content` is fetched when the sheet first opens.
#[component]
pub fn Sheet(
    #[prop(into)] id: String,
    class: &'static str,
    label: &'static str,
    content: LazyView,
) -> impl IntoView {
    let was_opened = RwSignal::new(false);
    view! {
        <div id=id class=class popover="auto" role="group" aria-label=label on:beforetoggle=move |_: ToggleEvent| was_opened.set(true)>
            {content.view_when(was_opened.into())}
        </div>
    }
    .into_any()
}
