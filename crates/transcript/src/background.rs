//! The work that an agent has started beside its own: shells, monitors and subagents.

use model::{Timestamp, TurnOutcome};

/// The most tasks that are remembered. A task that has ended is forgotten first.
const TASKS: usize = 256;

pub enum TaskChange {
    /// The call with the id `call` has started a task.
    Started {
        call: String,
        id: String,
        is_subagent: bool,
    },
    Ended {
        id: String,
        outcome: TurnOutcome,
    },
    /// This many of the commands that were left running still run. An agent that counts them also
    /// finishes each one's call when the command ends.
    Counted(usize),
}

#[derive(Default)]
pub struct Task {
    pub id: String,
    pub name: String,
    pub is_subagent: bool,
    /// `None` if only the task's end was read, as for a subagent's own subagent.
    pub started_at: Option<Timestamp>,
    pub ended: Option<(TurnOutcome, Option<Timestamp>)>,
}

#[derive(Default)]
pub struct Tasks {
    /// Oldest first.
    all: Vec<Task>,
    /// The id and name of each call whose command was left running. Such a command is no task until
    /// the agent has counted it, since some agents never write that a command has ended.
    unconfirmed: Vec<(String, String)>,
}

impl Task {
    pub fn is_running_command(&self) -> bool {
        !self.is_subagent && self.started_at.is_some() && self.ended.is_none()
    }
}

impl Tasks {
    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.all.iter()
    }

    pub fn start(&mut self, id: &str, name: String, is_subagent: bool, time: Option<Timestamp>) {
        // The end of a quick task may be written before its start, and so is kept.
        let task = self.entry(id);
        (task.name, task.is_subagent, task.started_at) = (name, is_subagent, time);
    }

    pub fn end(&mut self, id: &str, outcome: TurnOutcome, time: Option<Timestamp>) {
        self.entry(id).ended = Some((outcome, time));
    }

    pub fn leave_command(&mut self, call: &str, name: String) {
        self.unconfirmed.truncate(TASKS);
        self.unconfirmed.insert(0, (call.to_owned(), name));
    }

    pub fn end_command(&mut self, call: &str, time: Option<Timestamp>) {
        self.unconfirmed.retain(|(other, _)| other != call);
        if self.all.iter().any(|task| task.id == call) {
            self.end(call, TurnOutcome::Done, time);
        }
    }

    /// Makes tasks of the latest commands that were left running, until `count` commands run.
    pub fn confirm_commands(&mut self, count: usize, time: Option<Timestamp>) {
        let running = self.all.iter().filter(|task| task.is_running_command()).count();
        // If fewer commands run than were thought to, nothing says which of them have ended.
        self.all.retain(|task| running <= count || !task.is_running_command());
        let latest = std::mem::take(&mut self.unconfirmed).into_iter();
        for (call, name) in latest.take(count.saturating_sub(running)).rev() {
            self.start(&call, name, false, time);
        }
    }

    pub fn forget_unconfirmed(&mut self) {
        self.unconfirmed.clear();
    }

    fn entry(&mut self, id: &str) -> &mut Task {
        let all = &mut self.all;
        let at = all.iter().position(|task| task.id == id).unwrap_or_else(|| {
            if all.len() == TASKS {
                all.remove(all.iter().position(|task| task.ended.is_some()).unwrap_or(0));
            }
            all.push(Task { id: id.to_owned(), ..Task::default() });
            all.len() - 1
        });
        &mut all[at]
    }
}
