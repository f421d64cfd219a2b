//! What the browser does with the server outside any one page: the live socket, push and passkeys.
//! None of this may run on the server, so call it only from effects and event handlers.

mod activity;
pub mod passkey;
pub mod push;
mod socket;
mod tray;

use leptos::{prelude::*, task::spawn_local};
use model::Status;
use web_sys::Element;

use crate::{
    browser::{focus, installation, popover, storage, tap_guard, viewport},
    reactive::{effect, memo},
    state::AppState,
};

/// Starts everything that runs for as long as the tab is open. `app` fills the screen.
pub fn start(state: AppState, app: &Element) {
    tap_guard::start();
    focus::start();
    popover::start(app);
    socket::start(state);
    viewport::start(app);
    state.installation.start();
    spawn_local(async move { state.installation.register_worker(&state.build.get_value()).await });
    tray::start(state);
    activity::start(state);
    storage::drop_old_drafts();
    // Safari drops a script's cookie after a week, and storage is what counts.
    if storage::prefers_terminal() {
        storage::save_tab(true);
        state.prefers_terminal.set_value(true);
    }
    let waiting = memo(move || state.board.count(Status::Waiting));
    effect(move || {
        if !state.board.is_whole.get() {
            return;
        }
        installation::set_badge(waiting.get());
        match waiting.get() {
            0 => document().set_title("Agent Monitor"),
            count => document().set_title(&format!("({count}) Agent Monitor")),
        }
    });
}
