//! Opens a `pipe-pane` on each pane, if the `terminal_events` setting is on.

use std::time::Duration;

use terminal_events::PipeEvent;
use tokio::time::Instant;

use super::{Engine, schedule::Cause, sweep::Sweep};

/// How long to wait before reopening a pipe that was closed. The user's first `pipe-pane -o` only
/// closes our pipe, so the delay leaves the user time to run it again and open their own pipe.
const REOPEN_DELAY: Duration = Duration::from_secs(30);

/// The most pipes that one round opens, because tmux forks for each pipe.
const BATCH: usize = 24;
const BATCH_GAP: Duration = Duration::from_millis(200);

impl Engine {
    pub(super) async fn open_pipes(&mut self) -> Result<(), tmux::Error> {
        let Some(command) = &self.config.pipe_command else { return Ok(()) };
        let mut wanted = Vec::new();
        for (&number, pane) in &mut self.panes {
            let next_allowed =
                pane.metadata.pipe_requested_at.is_none_or(|time| time.elapsed() > REOPEN_DELAY);
            if next_allowed
                && !pane.state.piped
                && pane.state.death.is_none()
                && wanted.len() < BATCH
            {
                pane.metadata.pipe_requested_at = Some(Instant::now());
                wanted.push((number, format!("{command} {}", pane.id)));
            }
        }
        if wanted.len() == BATCH {
            self.sweep = Sweep::new(Instant::now() + BATCH_GAP);
        }
        if wanted.is_empty() { Ok(()) } else { self.tmux.pipe_panes(&wanted).await }
    }

    pub(super) fn on_pipe_event(&mut self, number: u32, event: PipeEvent) {
        let Some(pane) = self.panes.get_mut(&number) else { return };
        let metadata = &mut pane.metadata;
        match event {
            PipeEvent::Opened => metadata.pipe_open = true,
            PipeEvent::Closed => {
                (metadata.pipe_open, metadata.pipe_requested_at) = (false, Some(Instant::now()))
            }
            PipeEvent::Sequence(sequence) => {
                metadata.on_pipe_event(sequence);
                self.plan([number], Cause::Recheck);
            }
        }
    }
}
