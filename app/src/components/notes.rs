//! What a pane's program has reported: its progress and its last notification.

use std::time::Duration;

use leptos::prelude::*;
use model::{Notice, Pane, age};

use crate::{display::Icon, reactive::live, state::use_app_state};

/// After this long, a notification or a bell is only in the pane's menu.
pub const RECENT: Duration = Duration::from_secs(60 * 60);

#[component]
pub fn Notes(pane: RwSignal<Pane>) -> impl IntoView {
    let now = use_app_state().board.now;
    let progress = move || {
        let progress = pane.read().progress.clone()?;
        let share = progress.percent.map(|percent| format!("{percent}%")).unwrap_or_default();
        let amount = progress.percent.map(|percent| (percent.into(), 100));
        Some(view! { <ProgressBar label=progress.label share amount /> })
    };
    let notification = move || {
        let is_recent = |notice: &Notice| now.get().since(notice.time) < RECENT;
        let notification = pane.read().notice.clone().filter(is_recent)?;
        Some(view! { <LastNotification notification /> })
    };
    view! { <div class="notes">{live(progress)} {live(notification)}</div> }.into_any()
}

#[component]
pub fn ProgressBar(
    label: String,
    /// The amount in words.
    share: String,
    /// How much is done, and of how much. Without an amount, the bar only shows that work goes on.
    amount: Option<(u16, u16)>,
) -> impl IntoView {
    let (done, all) = amount.map(|(done, all)| (done.to_string(), all.to_string())).unzip();
    view! {
        <label class="bar">
            <bdi>{label}</bdi>
            <progress value=done max=all></progress>
            <span>{share}</span>
        </label>
    }
    .into_any()
}

/// The last notification that a pane's program sent.
#[component]
pub fn LastNotification(notification: Notice) -> impl IntoView {
    let (Notice { title, subtitle, body, time, .. }, now) =
        (notification, use_app_state().board.now);
    view! {
        <div class="news">
            <Icon name="bell" />
            <p><b>{title}</b> " " <span>{subtitle}</span> <span class="body">{body}</span></p>
            <span class="age">{live(move || age(now.get(), time))}</span>
        </div>
    }
    .into_any()
}
