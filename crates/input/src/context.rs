//! An action's deadline, and whether the action has had an effect yet, which decides a failure's
//! code.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use model::{Code, PaneId, Refusal};
use tmux::GuardedResult;
use tokio::time::{Instant, timeout_at};
use watch::unavailable;

pub struct ActionContext {
    deadline: Instant,
    target: OnceLock<String>,
    made: OnceLock<PaneId>,
    /// Whether the action has had an effect, or may have had one.
    acted: AtomicBool,
}

impl ActionContext {
    pub fn start(time: Duration) -> Self {
        Self {
            deadline: Instant::now() + time,
            target: OnceLock::new(),
            made: OnceLock::new(),
            acted: AtomicBool::new(false),
        }
    }

    /// Runs the action, and cancels it at the deadline. Once the action may have had an effect, any
    /// failure is `unconfirmed`, because every other code promises that nothing changed.
    pub async fn limit(
        &self,
        action: impl Future<Output = Result<(), Refusal>>,
    ) -> Result<(), Refusal> {
        let result = timeout_at(self.deadline, action).await;
        result.unwrap_or_else(|_| Err(unavailable(tmux::Error::Hung))).map_err(|refusal| {
            if !self.acted.load(Ordering::Relaxed) || refusal.code == Code::Unconfirmed {
                return refusal;
            }
            Code::Unconfirmed.because(format!(
                "some or all of it may have gone out, so look at the pane before you try again: {refusal}"
            ))
        })
    }

    /// Runs one guarded tmux command, and keeps track of whether it may have had an effect.
    pub async fn step(&self, command: impl Future<Output = GuardedResult>) -> Result<(), Refusal> {
        let before = self.acted.swap(true, Ordering::Relaxed);
        let refusal = match command.await {
            GuardedResult::Done => return Ok(()),
            GuardedResult::Unknown(error) => return Err(unavailable(error)),
            GuardedResult::Failed(error) => unavailable(error),
            GuardedResult::Changed => Code::Stale.because("the pane changed at that very moment"),
        };
        self.acted.store(before, Ordering::Relaxed);
        Err(refusal)
    }

    /// Runs `work`, and counts it as an effect of the action unless it returns `Ok(None)`.
    pub async fn attempt<T, E>(
        &self,
        work: impl Future<Output = Result<Option<T>, E>>,
    ) -> Result<Option<T>, E> {
        let before = self.acted.swap(true, Ordering::Relaxed);
        let result = work.await;
        self.acted.store(before || !matches!(result, Ok(None)), Ordering::Relaxed);
        result
    }

    /// Notes an effect that no later failure undoes.
    pub fn mark_acted(&self) {
        self.acted.store(true, Ordering::Relaxed);
    }

    /// Notes that all of the action's effects have been undone.
    pub fn mark_undone(&self) {
        self.acted.store(false, Ordering::Relaxed);
    }

    /// How long the action has left, less `reserve`.
    pub fn time_left(&self, reserve: Duration) -> Duration {
        self.deadline.saturating_duration_since(Instant::now() + reserve)
    }

    /// Records the pane that the action has created, so that the response can name the pane.
    pub fn made(&self, pane: &PaneId) {
        self.made.get_or_init(|| pane.clone());
    }

    pub fn pane_made(&self) -> Option<PaneId> {
        self.made.get().cloned()
    }

    /// Records the action's target for the log. Called once the target is known to be visible.
    pub fn set_target(&self, target: &str) {
        self.target.get_or_init(|| target.to_owned());
    }

    pub fn target(&self) -> Option<&str> {
        self.target.get().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    #[tokio::test]
    async fn a_failure_is_unconfirmed_only_once_something_may_have_gone_out() {
        use GuardedResult::*;
        for (steps, code) in [
            (vec![Changed], Code::Stale),
            (vec![Failed(tmux::Error::NoServer)], Code::TmuxUnavailable),
            (vec![Unknown(tmux::Error::Hung)], Code::Unconfirmed),
            (vec![Done, Changed], Code::Unconfirmed),
        ] {
            let context = ActionContext::start(Duration::from_secs(60));
            let run = async {
                for step in steps {
                    context.step(async { step }).await?;
                }
                Ok(())
            };
            assert_eq!(context.limit(run).await.unwrap_err().code, code);
        }
        let context = ActionContext::start(Duration::ZERO);
        assert_eq!(
            context.limit(context.step(pending())).await.unwrap_err().code,
            Code::Unconfirmed
        );
    }
}
