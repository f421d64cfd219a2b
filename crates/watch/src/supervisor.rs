//! Restarts a long-running task if it panics.
//!
//! Otherwise the server would go on answering with whatever the task had last published, and pages
//! would show frozen panes as live.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures_util::FutureExt;
use tokio::time::sleep;

/// Keeps a task that panics every time from taking a whole core.
const RESTART_DELAY: Duration = Duration::from_secs(1);

/// A task that must run for as long as the server does.
pub trait Supervised: Send + 'static {
    /// The task's name in the log.
    const NAME: &str;

    fn run(&mut self) -> impl Future<Output = ()> + Send;

    /// Called after a panic, to discard whatever `run` may have left half changed.
    fn reset(&mut self) {}
}

/// Spawns `task`, and runs the task again after each panic, until the task returns.
pub fn supervise<T: Supervised>(mut task: T) {
    tokio::spawn(async move {
        while AssertUnwindSafe(task.run()).catch_unwind().await.is_err() {
            tracing::error!("{} crashed, which is a bug; restarting it", T::NAME);
            task.reset();
            sleep(RESTART_DELAY).await;
        }
    });
}
