//! Follows the transcripts of an agent's subagents.

use std::{collections::HashSet, time::Duration};

use model::{Subagent, SubagentStatus, Timestamp, Turn, TurnOutcome};

use crate::{Follower, Summary, Transcript, background::Task, receipt, subagent_file};

/// The most subagents that are followed. The latest are chosen.
const FOLLOWED: usize = 64;
/// A subagent is followed for this long after its last line, since its edits may still collide.
const RECENT: Duration = Duration::from_secs(15 * 60);

/// The subagents of one conversation that are running or have run lately, oldest first.
#[derive(Default)]
pub struct Subagents(Vec<Followed>);

struct Followed {
    id: String,
    task: String,
    follower: Follower,
    status: SubagentStatus,
    started_at: Option<Timestamp>,
}

impl Subagents {
    /// Finds the subagents of `parent`, and reads what they have written since the last call. A
    /// subagent that has been silent since before `run_started_at` ended with an earlier run of the
    /// agent.
    pub fn catch_up(&mut self, parent: &Follower, run_started_at: Option<Timestamp>) {
        let wanted = self.wanted(parent);
        self.0.retain(|followed| wanted.contains(&followed.id));
        for id in wanted {
            if self.0.iter().all(|followed| followed.id != id) {
                self.0.extend(Followed::new(parent.transcript(), id));
            }
        }
        self.0.retain_mut(|followed| followed.follower.catch_up().is_ok());
        let status = |followed: &Followed| {
            let reports = self.tasks(parent).filter(|task| task.id == followed.id);
            followed.status(reports.filter_map(|task| task.ended).last(), run_started_at)
        };
        let statuses: Vec<_> = self.0.iter().map(status).collect();
        for (followed, status) in self.0.iter_mut().zip(statuses) {
            followed.status = status;
            followed.started_at = followed.started_at.or(followed.summary().turn_started_at());
        }
        self.0.sort_by_key(|followed| followed.started_at);
    }

    /// The subagents that are running, or have worked in the turn that started at `since`.
    pub fn list(&self, since: Option<Timestamp>) -> Vec<Subagent> {
        let listed = self.0.iter().filter(|followed| {
            followed.status == SubagentStatus::Running || followed.summary().active_at >= since
        });
        listed.map(Followed::describe).collect()
    }

    /// What is known of each subagent's conversation.
    pub fn summaries(&self) -> impl Iterator<Item = &Summary> {
        self.0.iter().map(Followed::summary)
    }

    /// What is known of the conversation of each subagent that is running.
    pub fn running(&self) -> impl Iterator<Item = &Summary> {
        let running = self.0.iter().filter(|followed| followed.status == SubagentStatus::Running);
        running.map(Followed::summary)
    }

    /// Adds to the parent's `turn` the files that subagents have edited since it started.
    pub fn add_edits(&self, turn: &mut Turn) {
        let since = turn.started_at;
        for Followed { follower, .. } in &self.0 {
            let edits = &follower.summary().recent_edits;
            let is_recent =
                |path: &str| edits.iter().any(|(other, at)| other == path && Some(*at) >= since);
            let own = follower.earlier_turns().iter().chain(follower.summary().turn());
            for own in own.filter(|own| own.ended_at.is_none() || own.ended_at >= since) {
                let is_within = own.started_at >= since;
                let files = own.files.iter().filter(|file| is_within || is_recent(&file.path));
                files.for_each(|file| receipt::add_edit(&mut turn.files, file));
            }
        }
    }

    /// The tasks of the parent and of its subagents, which may have subagents too.
    fn tasks<'a>(&'a self, parent: &'a Follower) -> impl Iterator<Item = &'a Task> {
        let summaries = [parent.summary()].into_iter().chain(self.summaries());
        summaries.flat_map(|summary| summary.inside.tasks.iter())
    }

    /// The ids of the subagents to follow.
    fn wanted(&self, parent: &Follower) -> Vec<String> {
        let followed = |id: &str| self.0.iter().find(|followed| followed.id == id);
        let started = || self.tasks(parent).filter(|task| task.is_subagent);
        let mut known: Vec<(Option<Timestamp>, String)> = match parent.transcript() {
            // Claude Code names a subagent in the foreground only once that subagent has ended.
            Transcript::Claude(path) => {
                let files = subagent_file::claude_files(path);
                files.map(|(id, file)| (subagent_file::written_at(&file), id)).collect()
            }
            _ => {
                let active_at = |task: &Task| followed(&task.id)?.summary().active_at;
                started()
                    .map(|task| (active_at(task).max(task.started_at), task.id.clone()))
                    .collect()
            }
        };
        let (now, turn_started_at) = (Timestamp::now(), parent.summary().turn_started_at());
        let unended: HashSet<&str> =
            started().filter(|task| task.ended.is_none()).map(|task| task.id.as_str()).collect();
        let is_running =
            |id: &str| followed(id).is_some_and(|found| found.status == SubagentStatus::Running);
        known.retain(|(at, id)| {
            let is_recent = *at >= turn_started_at || at.is_some_and(|at| now.since(at) < RECENT);
            is_recent || is_running(id) || unended.contains(id.as_str())
        });
        known.sort_by_cached_key(|(at, id)| (is_running(id), *at));
        known.into_iter().rev().take(FOLLOWED).map(|(_, id)| id).collect()
    }
}

impl Followed {
    fn new(parent: &Transcript, id: String) -> Option<Self> {
        let file = parent.subagent(&id)?;
        let follower = Follower::thorough(file.transcript, file.start);
        Some(Self {
            id,
            task: file.task,
            follower,
            status: SubagentStatus::Running,
            started_at: None,
        })
    }

    fn summary(&self) -> &Summary {
        self.follower.summary()
    }

    /// `reported` is the subagent's end according to another transcript. A subagent can be given
    /// more work after its end.
    fn status(
        &self,
        reported: Option<(TurnOutcome, Option<Timestamp>)>,
        run_started_at: Option<Timestamp>,
    ) -> SubagentStatus {
        let active_at = self.summary().active_at;
        let reported = reported.filter(|(_, at)| *at >= active_at).map(|(outcome, _)| outcome);
        match self.summary().outcome().or(reported) {
            Some(TurnOutcome::Done) => SubagentStatus::Done,
            Some(TurnOutcome::Failed) => SubagentStatus::Failed,
            Some(TurnOutcome::Interrupted) => SubagentStatus::Stopped,
            None if active_at.is_some() && active_at < run_started_at => SubagentStatus::Stopped,
            None => SubagentStatus::Running,
        }
    }

    fn describe(&self) -> Subagent {
        let doing = self.summary().activity().filter(|_| self.status == SubagentStatus::Running);
        let last_step = doing.or_else(|| self.summary().inside.last_step.clone());
        Subagent { id: self.id.clone(), task: self.task.clone(), status: self.status, last_step }
    }
}
