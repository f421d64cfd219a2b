//! Helps a person to recognise a session's panes.

use leptos::prelude::*;
use model::{Pane, distinct};

/// The tags and tasks of these panes, by which a person recognises them.
pub fn tags_and_tasks(panes: &[Pane]) -> AnyView {
    let tags =
        distinct(panes.iter().flat_map(|pane| &pane.tags)).into_iter().map(|tag| format!("#{tag}"));
    let tags = Some(tags.collect::<Vec<_>>().join(" ")).filter(|tags| !tags.is_empty());
    // A tagged pane's task is its first tag, which must not be shown twice.
    let tasks =
        panes.iter().flat_map(|pane| pane.task.as_ref().filter(|task| !pane.tags.contains(task)));
    let lines = tags.into_iter().chain(distinct(tasks.cloned()));
    lines
        .map(|line| view! { <small class="about"><bdi>{line}</bdi></small> })
        .collect_view()
        .into_any()
}
