//! Tells a pane's own turns from those of another process that has the same conversation open.
//!
//! After `claude --continue` in a second terminal, both processes write to one transcript, and
//! neither sees the other's turns.

use std::time::Duration;

use detect::AgentSession;
use model::{Timestamp, Turn, TurnState};
use watch::{PaneSnapshot, State};

/// A request gets its time in the transcript within this long of the time in the status file.
const REQUEST_LAG: Duration = Duration::from_secs(2);

/// The last turn that was the pane's own, and what became of it.
#[derive(Default)]
pub struct OwnTurn {
    turn: Option<Turn>,
    state: Option<TurnState>,
}

impl OwnTurn {
    /// Takes in the transcript's last `turn` and its `state`. If that turn is another process's,
    /// both are replaced with the agent's own.
    pub fn apply(
        &mut self,
        session: Option<&AgentSession>,
        turn: &mut Option<Turn>,
        state: &mut Option<TurnState>,
    ) {
        let start = turn.as_ref().and_then(|turn| turn.started_at);
        if session.zip(start).is_some_and(|(session, start)| !self.has_started(session, start)) {
            (*turn, *state) = (self.turn.clone(), self.state.clone());
        } else {
            (self.turn, self.state) = (turn.clone(), state.clone());
        }
    }

    /// Whether the agent itself began the turn that has this `start`. During a very quick turn, the
    /// status file may say throughout that the agent rests, but it has the time of the request.
    fn has_started(&self, session: &AgentSession, start: Timestamp) -> bool {
        let known = self.turn.as_ref().and_then(|turn| turn.started_at);
        let is_first_since = |prompted: Timestamp| {
            start.since(prompted) < REQUEST_LAG && (known < Some(prompted) || known == Some(start))
        };
        session.resting_since.is_none_or(|rest| start <= rest)
            || session.prompted_at.is_some_and(is_first_since)
    }
}

/// Whether another pane's process has the same conversation open. Their turns may then overlap, and
/// the transcript does not say whose turn has ended how.
pub fn is_shared(snapshot: &PaneSnapshot, state: &State) -> bool {
    let Some(own) = &snapshot.evidence.agent_session else { return false };
    let mut others = state.panes.values().filter_map(|pane| pane.evidence.agent_session.as_ref());
    own.id.is_some() && others.any(|other| other.id == own.id && other.pid != own.pid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_that_the_status_file_has_missed_is_the_panes_own_and_the_next_is_not() {
        let session = AgentSession {
            resting_since: Some(Timestamp(1000)),
            prompted_at: Some(Timestamp(5000)),
            ..AgentSession::default()
        };
        let shown = |starts: &[u64]| -> Vec<_> {
            let mut own = OwnTurn::default();
            let read = |start: &u64| {
                let mut turn =
                    Some(Turn { started_at: Some(Timestamp(*start)), ..Turn::default() });
                own.apply(Some(&session), &mut turn, &mut None);
                turn.and_then(|turn| turn.started_at).map(|at| at.0)
            };
            starts.iter().map(read).collect()
        };
        assert_eq!(shown(&[900, 5006, 5006, 5500]), [900, 5006, 5006, 5006].map(Some));
        assert_eq!(shown(&[9000]), [None]);
    }
}
