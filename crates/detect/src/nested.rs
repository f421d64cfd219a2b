//! An agent in an editor's own terminal. Its screen is a part of the editor's, and keys may go to
//! another window there, so it gets a status from its status file, and no buttons.

use model::Status;

use crate::{
    Evidence, Rules, Verdict, job::Job, page::Page, program, tracker::STATUS_FILE_LAG,
    verdict::Reading,
};

#[derive(Debug, Default)]
pub(crate) struct NestedAgent {
    has_worked: bool,
}

impl NestedAgent {
    /// Nothing if the editor has no agent that keeps a status file.
    pub fn read(&mut self, rules: &Rules, job: &Job, evidence: &Evidence) -> Option<Reading> {
        let session = evidence.agent_session.as_ref()?;
        let process =
            evidence.foreground.as_ref()?.nested.iter().find(|it| it.pid == session.pid)?;
        let name = rules.profile_of(process).map_or("an agent", |profile| &profile.name);
        let (status, doing) = match session.status.as_deref() {
            Some("waiting") => (Status::Waiting, "needs an answer"),
            Some("busy") => (Status::Running, "is working"),
            _ if self.has_worked => (Status::Done, "has finished"),
            _ => (Status::Idle, "is ready"),
        };
        self.has_worked |= matches!(status, Status::Waiting | Status::Running);
        let reason = format!("{name} {doing} in {}", job.names[0]);
        let verdict = Verdict {
            accepts_text: status != Status::Waiting,
            recheck_in: STATUS_FILE_LAG.checked_sub(evidence.quiet_for).filter(|it| !it.is_zero()),
            preview: program::preview(Page::new(&evidence.screen).content()),
            ..Verdict::new(status, &reason, "agent.status-file")
        };
        Some(verdict.into())
    }
}
