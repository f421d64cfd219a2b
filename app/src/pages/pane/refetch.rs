//! Fetches something again when the open pane changes, and never while the pane is still.

use std::time::Duration;

use leptos::{prelude::*, task::spawn_local};
use model::Pane;

use crate::{
    browser::sleep,
    reactive::effect,
    state::{Connection, OutputView, use_app_state},
};

/// A transcript runs up to a second behind the screen, so the last fetch is at least this long
/// after.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(1500);

/// While `wanted`, runs `fetch` at once and after each change, with at least `gap` between two
/// runs.
pub fn refetch_on_change<F: Future<Output = ()> + 'static>(
    pane: RwSignal<Pane>,
    wanted: Signal<bool>,
    gap: Duration,
    fetch: impl Fn() -> F + Copy + 'static,
) {
    let (connection, output) = (use_app_state().connection, expect_context::<OutputView>());
    let runs_after_change = 1 + TRANSCRIPT_LAG.as_millis().div_ceil(gap.as_millis());
    let (runs_left, running) = (StoredValue::new(0), StoredValue::new(false));
    let run = move || async move {
        while wanted.try_get_untracked() == Some(true) && runs_left.get_value() > 0 {
            *runs_left.write_value() -= 1;
            fetch().await;
            sleep(gap).await;
        }
        running.try_set_value(false);
    };
    effect(move || {
        if wanted.get() && connection.get() != Connection::Lost {
            pane.track();
            output.scrollback.track();
            runs_left.set_value(runs_after_change);
            if !running.get_value() {
                running.set_value(true);
                spawn_local(run());
            }
        }
    });
}
