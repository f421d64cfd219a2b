//! The one control that steps through unread turns.

use leptos::prelude::*;

use crate::{
    reactive::{live, memo},
    state::use_app_state,
};

/// Opening a pane marks it as read, so the same link then leads to the next.
#[component]
pub fn NextUnread() -> impl IntoView {
    let state = use_app_state();
    let unread = memo(move || state.next_unread());
    let link = move || {
        let (next, count) = unread.get()?;
        let label = format!("{count} unread");
        Some(
            view! { <a class="next-unread" href=next title="Open the next unread turn"><span>{label}</span></a> },
        )
    };
    live(link)
}
