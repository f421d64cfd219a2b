//! Fetches something again when the open pane changes, and never while it is still.

use std::{future::Future, pin::Pin, time::Duration};

use leptos::{prelude::*, task::spawn_local};
use model::Pane;
use wasm_bindgen_futures::JsFuture;
use web_sys::js_sys::Promise;

use crate::state::{Link, State};

/// A transcript runs up to a second behind the screen, so the last look is at least this long after.
const LAG: Duration = Duration::from_millis(1500);

pub type Fetch = Pin<Box<dyn Future<Output = ()>>>;

/// While `wanted`, runs `fetch` at once and after each change, with at least `gap` between two runs.
pub fn follow(
    pane: RwSignal<Pane>,
    wanted: Signal<bool>,
    gap: Duration,
    fetch: Callback<(), Fetch>,
) {
    let state = State::get();
    // How many more runs are due. Above 0, the loop is under way.
    let due = StoredValue::new(0);
    let after_change = 1 + LAG.as_millis().div_ceil(gap.as_millis()) as u32;
    Effect::new(move || {
        if !wanted.get() || state.link.get() == Link::Lost {
            return;
        }
        pane.track();
        state.scrollback.track();
        if std::mem::replace(&mut *due.write_value(), after_change + 1) > 0 {
            return;
        }
        spawn_local(async move {
            while due.try_update_value(|due| {
                *due = if wanted.try_get_untracked() == Some(true) { *due - 1 } else { 0 };
                *due > 0
            }) == Some(true)
            {
                fetch.run(()).await;
                pause(gap).await;
            }
        });
    });
}

async fn pause(time: Duration) {
    let timer = Promise::new(&mut |done, _| {
        _ = window()
            .set_timeout_with_callback_and_timeout_and_arguments_0(&done, time.as_millis() as i32);
    });
    _ = JsFuture::from(timer).await;
}
