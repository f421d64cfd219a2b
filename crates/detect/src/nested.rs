//! An agent in an editor's own terminal.
//!
//! The agent's screen is only a part of the editor's, and keys may go to another of the editor's
//! windows. So the pane gets its status from the agent's status file, and gets no buttons.

use model::Status;

use crate::{
    Evidence, Rules, Verdict,
    job::Job,
    page::Page,
    program,
    verdict::{Basis, Reading},
};

#[derive(Debug, Default)]
pub(crate) struct NestedAgent {
    has_worked: bool,
}

impl NestedAgent {
    /// The reading for an agent at rest, which `reconcile` corrects if the status file says more.
    /// Returns `None` if the editor has no agent that keeps a status file.
    pub fn read(&self, rules: &Rules, job: &Job, evidence: &Evidence) -> Option<Reading> {
        let session = evidence.agent_session.as_ref()?;
        let nested = &evidence.foreground.as_ref()?.nested;
        let process = nested.iter().find(|process| process.pid == session.pid)?;
        let agent = rules.profile_of(process).map_or("an agent", |profile| &profile.name);
        let editor = job.names[0];
        let (status, doing) = match self.has_worked {
            true => (Status::Done, "has finished"),
            false => (Status::Idle, "is ready"),
        };
        let verdict = Verdict {
            preview: program::preview(Page::new(&evidence.screen).content()),
            ..Verdict::new(status, &format!("{agent} {doing} in {editor}"), "agent.status-file")
        };
        let basis = Basis::InEditor { agent: agent.to_owned(), editor: editor.to_owned() };
        Some(Reading::from(verdict).based_on(basis))
    }

    /// Remembers whether a reconciled `reading` has found the agent in a turn.
    pub fn note(&mut self, reading: &Reading) {
        self.has_worked |=
            matches!(reading.basis, Basis::InEditor { .. }) && reading.verdict.status.is_at_work();
    }
}
