//! Tells a pane's own turns from those of another process that has the same conversation open.
//!
//! After `claude --continue` in a second terminal, both processes write to one transcript, and
//! neither sees the other's turns.

use model::{Turn, TurnState};
use watch::{PaneSnapshot, State};

/// The last turn that was the pane's own, and what became of it.
#[derive(Default)]
pub struct OwnTurn {
    turn: Option<Turn>,
    state: Option<TurnState>,
}

impl OwnTurn {
    /// Takes in the transcript's last `turn` and its `state`. If that turn began while the pane's
    /// agent was at rest, both are replaced with the agent's own.
    pub fn apply(
        &mut self,
        snapshot: &PaneSnapshot,
        turn: &mut Option<Turn>,
        state: &mut Option<TurnState>,
    ) {
        let rest = snapshot.evidence.agent_session.as_ref().and_then(|own| own.resting_since);
        let start = turn.as_ref().and_then(|turn| turn.started_at);
        if rest.zip(start).is_some_and(|(rest, start)| start > rest) {
            (*turn, *state) = (self.turn.clone(), self.state.clone());
        } else {
            (self.turn, self.state) = (turn.clone(), state.clone());
        }
    }
}

/// Whether another pane's process has the same conversation open. Their turns may then overlap, and
/// the transcript does not say whose turn has ended how.
pub fn is_shared(snapshot: &PaneSnapshot, state: &State) -> bool {
    let Some(own) = &snapshot.evidence.agent_session else { return false };
    let mut others = state.panes.values().filter_map(|pane| pane.evidence.agent_session.as_ref());
    own.id.is_some() && others.any(|other| other.id == own.id && other.pid != own.pid)
}
