//! Opens a pipe on each pane for its raw stream, if the setting asks for that.

use std::time::Duration;

use tap::Heard;
use tokio::time::Instant;

use super::{Engine, pace::Cause, sweep::Sweep};

/// The user's `pipe-pane -o` only closes our pipe. This leaves them time to open their own.
const AFTER_LOSS: Duration = Duration::from_secs(30);

/// tmux forks for each, so one round opens no more than this.
const BATCH: usize = 24;
const BATCH_GAP: Duration = Duration::from_millis(200);

impl Engine {
    pub(super) async fn open_taps(&mut self) -> Result<(), tmux::Error> {
        let Some(command) = &self.config.tap else { return Ok(()) };
        let mut wanted = Vec::new();
        for (&number, pane) in &mut self.panes {
            let rested = pane.metadata.tapped_at.is_none_or(|time| time.elapsed() > AFTER_LOSS);
            if rested && !pane.state.piped && pane.state.death.is_none() && wanted.len() < BATCH {
                pane.metadata.tapped_at = Some(Instant::now());
                wanted.push((number, format!("{command} {}", pane.id)));
            }
        }
        if wanted.len() == BATCH {
            self.sweep = Sweep::new(Instant::now() + BATCH_GAP);
        }
        if wanted.is_empty() { Ok(()) } else { self.tmux.tap(&wanted).await }
    }

    pub(super) fn hear(&mut self, number: u32, heard: Heard) {
        let Some(pane) = self.panes.get_mut(&number) else { return };
        let metadata = &mut pane.metadata;
        match heard {
            Heard::Opened => metadata.tapped = true,
            Heard::Closed => (metadata.tapped, metadata.tapped_at) = (false, Some(Instant::now())),
            Heard::Sequence(sequence) => {
                metadata.hear(sequence);
                self.plan([number], Cause::Recheck);
            }
        }
    }
}
