//! Spares the captures that would only show that a pane is still at work.

use std::{path::PathBuf, time::Duration};

use detect::AgentState;
use model::{Status, Timestamp};
use probe::StatusFile;
use tmux::PaneState;
use tokio::time::Instant;

use super::{
    Engine,
    background::Finished,
    schedule::{Cause, Trigger},
    tracked_pane::TrackedPane,
};
use crate::PaneSnapshot;

/// How often the sweep has a pane captured whose status file says that its agent works, if nothing
/// else has changed.
const CHECK_GAP: Duration = Duration::from_secs(5);

/// A status file is emptied and written again, within a few milliseconds of the screen that it
/// describes.
const WRITING_TIME: Duration = Duration::from_millis(20);

impl Engine {
    /// Chooses what causes the next capture of a pane that has just been captured.
    pub(super) fn choose_trigger(&mut self, number: u32) {
        let Some(pane) = self.panes.get_mut(&number) else { return };
        let Some(snapshot) = pane.snapshot.as_deref() else { return };
        let folder = status_folder(snapshot);
        if let Some(folder) = folder.clone()
            && let Some(watch) = self.status_files.start(&folder)
        {
            self.jobs.running.spawn(async { Finished::StatusFiles(folder, watch.await) });
        }
        // A lead's file says that the lead works for as long as any teammate lives.
        let is_reported = snapshot.evidence.reports.status_file == Some(AgentState::Working)
            && snapshot.pane.team.is_none()
            && folder.is_some_and(|folder| self.status_files.is_watching(&folder));
        // Only a program that reads single keys can keep printing while it asks something.
        let prints_lines =
            snapshot.pane.agent.is_none() && snapshot.evidence.tty.is_some_and(|tty| tty.canonical);
        pane.schedule.trigger = match snapshot.pane.status {
            _ if self.viewers.contains_key(&number) => Trigger::Output,
            Status::Running if is_reported => Trigger::StatusFile,
            Status::Running if prints_lines && pane.schedule.has_steady_output(Instant::now()) => {
                self.changes.await_pause(number, &pane.state.tty);
                Trigger::Pause
            }
            _ => Trigger::Output,
        };
    }

    /// See [`super::status_files::StatusFiles::next`] for `pid`.
    pub(super) fn note_status_file(&mut self, pid: Option<u32>) {
        let time = Instant::now() + WRITING_TIME;
        for pane in self.panes.values_mut() {
            let session =
                pane.snapshot.as_ref().and_then(|own| own.evidence.agent_session.as_ref());
            if session.is_some_and(|session| pid.is_none_or(|pid| pid == session.pid)) {
                pane.schedule.plan(time, Cause::Reported);
            }
        }
    }

    pub(super) fn drop_unused_watches(&mut self) {
        let snapshots = || self.panes.values().filter_map(|pane| pane.snapshot.as_deref());
        let used = || snapshots().filter_map(status_folder);
        self.status_files.retain(|folder| used().any(|used| used == folder));
    }

    /// Whether some pane is at work, and so is sure to be captured again although its output
    /// causes no capture.
    pub(super) fn has_steady_work(&self) -> bool {
        self.panes.values().any(|pane| pane.schedule.trigger != Trigger::Output)
    }
}

impl TrackedPane {
    /// Whether the `listed` state of a pane that has printed shows no more than a turning spinner.
    /// An agent's title has a spinner too.
    pub fn only_spins(&self, listed: &PaneState) -> bool {
        self.schedule.trigger == Trigger::StatusFile
            && Timestamp::now().since(self.captured_at) < CHECK_GAP
            && *listed == PaneState { title: listed.title.clone(), ..self.state.clone() }
    }
}

fn status_folder(PaneSnapshot { evidence, .. }: &PaneSnapshot) -> Option<PathBuf> {
    evidence.agent_session.as_ref()?;
    evidence.agent_folder.as_deref().map(StatusFile::folder_in)
}
