//! Tells what is about the current turn from what is still about the turn before.

use std::time::Duration;

use model::{Status, TurnState};

use super::{TRANSCRIPT_LAG, left_of, shows_dialog};
use crate::{AgentReports, AgentState, Source, Verdict};

#[derive(Debug, Default)]
pub(super) struct TurnMemory {
    /// Whether the pane has run since it was last at rest. A menu alone is no turn.
    has_run: bool,
    /// What the transcript said before the current turn, until it says something else.
    state_before: Option<TurnState>,
    /// Whether the current turn began before the transcript had told how the turn before ended.
    began_early: bool,
    /// The pane's preview before the current turn.
    preview_before: Vec<String>,
    /// Set after a slash command was stopped, for as long as the transcript still says this.
    stopped_command: Option<TurnState>,
    /// Since when the end of a turn has waited for the transcript to say how the turn ended.
    ending_since: Option<Duration>,
}

impl TurnMemory {
    /// Takes in the next screen, and corrects `reports` for a command that was stopped. Returns
    /// whether the transcript is still about the turn before.
    pub fn update(
        &mut self,
        reports: &mut AgentReports,
        verdict: &Verdict,
        last: Option<&Verdict>,
    ) -> bool {
        let was_at_work = last.is_some_and(|last| last.status.is_at_work());
        if !was_at_work {
            self.state_before = reports.transcript.clone().filter(TurnState::has_ended);
            self.began_early = reports.transcript.is_some() && self.state_before.is_none();
            self.preview_before = last.map(|last| last.preview.clone()).unwrap_or_default();
        }
        self.state_before.take_if(|state| Some(&*state) != reports.transcript.as_ref());
        self.has_run = was_at_work && (self.has_run || is_running(last));

        // A command such as `/compact` is written down only when it has ended. If it is stopped, it
        // comes back to the input box.
        let is_resting = reports.status_file == Some(AgentState::Resting);
        let is_command_back = verdict.draft.as_ref().is_some_and(|draft| draft.starts_with('/'));
        if self.is_outdated() && is_running(last) && is_resting && is_command_back {
            self.stopped_command.clone_from(&self.state_before);
        }
        let is_working = reports.status_file == Some(AgentState::Working);
        self.stopped_command
            .take_if(|state| is_working || Some(&*state) != reports.transcript.as_ref());
        if self.stopped_command.is_some() {
            reports.transcript = Some(TurnState::Interrupted);
        }
        self.is_outdated()
    }

    /// Whether `verdict` shows other words than the pane did before the current turn.
    pub fn is_new(&self, verdict: &Verdict) -> bool {
        verdict.preview != self.preview_before
    }

    /// How much longer a pane stays running after its agent has come to rest, because only the
    /// transcript can say how the turn ended. An agent that is stopped before it answers shows the
    /// end of the turn before, and puts the request back in its box. So a screen with either sign
    /// does not say.
    pub fn awaits_outcome(
        &mut self,
        reports: &AgentReports,
        verdict: &Verdict,
        last: Option<&Verdict>,
        clock: Duration,
    ) -> Option<Duration> {
        let has_come_to_rest = match reports.status_file {
            Some(state) => state == AgentState::Resting,
            None => reports.leads_team && !verdict.status.is_at_work(),
        };
        if !is_running(last) || !has_come_to_rest {
            self.ending_since = None;
            return None;
        }
        let is_known = match &reports.transcript {
            Some(TurnState::Started | TurnState::Unfinished) => false,
            Some(TurnState::Done) if self.began_early && !self.is_new(verdict) => false,
            // Two turns may follow each other with no rest seen between them, and the transcript
            // may still be at the end of the first.
            Some(TurnState::Done | TurnState::Failed(_)) if verdict.draft.is_some() => false,
            Some(_) => !self.is_outdated(),
            None => verdict.draft.is_none(),
        };
        let is_shown =
            verdict.source == Source::Rule && verdict.draft.is_none() && self.is_new(verdict);
        if is_known || is_shown || verdict.is_paused || shows_dialog(verdict) {
            return None;
        }
        left_of(TRANSCRIPT_LAG, clock.saturating_sub(*self.ending_since.get_or_insert(clock)))
    }

    fn is_outdated(&self) -> bool {
        self.has_run && self.state_before.is_some() && self.stopped_command.is_none()
    }
}

fn is_running(verdict: Option<&Verdict>) -> bool {
    verdict.is_some_and(|verdict| verdict.status == Status::Running && !verdict.is_paused)
}
