//! Stops a Codex turn before its pane is killed. Its daemon would carry on with it, unseen.

use std::time::Duration;

use model::{Agent, Code, NamedKey, Refusal, Status};

use super::turn::Turn;
use crate::Sight;

/// The first Escape may only close a pop-up or a field.
const TRIES: usize = 3;
const PATIENCE: Duration = Duration::from_millis(1200);

pub fn has_a_turn(sight: &Sight) -> bool {
    let at_work = match sight.pane.status {
        // With no sign of work it is starting, or is `codex exec`, which has no daemon.
        Status::Running => sight.verdict.rule != "agent.unread",
        Status::Waiting => true,
        _ => false,
    };
    sight.pane.agent == Some(Agent::Codex) && at_work
}

/// An error means that the turn goes on. It is no reason to spare a pane, which may be hung.
pub async fn codex(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    for _ in 0..TRIES {
        if !has_a_turn(&turn.sight) || turn.press(&[NamedKey::Escape.into()]).await.is_err() {
            break;
        }
        if turn.wait_for(PATIENCE, |sight| !has_a_turn(sight)).await.is_err() {
            return Ok(());
        }
    }
    if has_a_turn(&turn.sight) && turn.sight.pane.status == Status::Running {
        return Err(Code::Unconfirmed.because(
            "it was killed, but Codex did not stop its turn first; `codex resume` shows if it goes on",
        ));
    }
    Ok(())
}
