//! Media queries, as signals.

use leptos::prelude::*;

use super::listen_while_mounted;
use crate::reactive::effect;

/// Whether the screen matches `query`. It is false on the server, and so while a page hydrates.
pub fn use_media(query: &'static str) -> ReadSignal<bool> {
    let (matches, set_matches) = signal(false);
    let read = move || {
        let now = window().match_media(query).ok().flatten().is_some_and(|list| list.matches());
        if now != matches.get_untracked() {
            set_matches.set(now);
        }
    };
    effect(read);
    listen_while_mounted("resize", move |_| read());
    matches
}
