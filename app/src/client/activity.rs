//! Tells the server that someone is using the page, so that a device with a lock stays unlocked.

use std::{cell::Cell, rc::Rc, time::Duration};

use leptos::{prelude::*, task::spawn_local};

use crate::{
    api::{lock::note_activity, with_timeout},
    browser::{listen, now},
    state::{AppState, Connection},
};

/// Use is reported at most this many times within the idle time.
const REPORTS: u64 = 20;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub fn start(state: AppState) {
    let idle_limit = move || {
        let device = state.device.get_untracked().filter(|device| device.has_lock);
        device.map(|device| device.lock_after_seconds * 1000)
    };
    let used_at = Rc::new(Cell::new(now()));
    for name in ["pointerdown", "keydown", "input", "wheel"] {
        let used_at = used_at.clone();
        listen(&window(), name, move |_| match idle_limit() {
            None => used_at.set(now()),
            // Once the time is up, only the server can say whether another tab kept the device
            // unlocked.
            Some(limit) if now().abs_diff(used_at.get()) > limit / REPORTS => {
                let used_at = used_at.clone();
                spawn_local(async move {
                    if with_timeout(note_activity()).await.is_ok() {
                        used_at.set(now());
                    }
                });
            }
            Some(_) => {}
        });
    }
    // The server locks a page by closing its socket. A page that has lost the server must not go on
    // showing the panes either, so it reloads and becomes the offline page.
    let check = move || {
        let is_idle = idle_limit().is_some_and(|limit| now().abs_diff(used_at.get()) > limit);
        if is_idle && state.connection.get_untracked() == Connection::Lost {
            used_at.set(now());
            _ = window().location().reload();
        }
    };
    _ = set_interval(check, CHECK_INTERVAL);
}
