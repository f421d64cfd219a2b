//! The work that an agent has started beside its own: shells, monitors and subagents.

use model::{Timestamp, TurnOutcome};

/// The most tasks that are remembered. A task that has ended is forgotten first.
const TASKS: usize = 256;

#[derive(Clone)]
pub enum TaskChange {
    /// The call with the id `call` has started a task. Without a `name`, the task is named for its
    /// call.
    Started {
        call: String,
        id: String,
        name: Option<String>,
        is_subagent: bool,
    },
    Ended {
        id: String,
        outcome: TurnOutcome,
    },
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

/// The tasks, oldest first.
#[derive(Default)]
pub struct Tasks(Vec<Task>);

impl Tasks {
    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.0.iter()
    }

    pub fn start(&mut self, id: &str, name: String, is_subagent: bool, time: Option<Timestamp>) {
        // The end of a quick task may be written before its start, and so is kept.
        let task = self.entry(id);
        (task.name, task.is_subagent, task.started_at) = (name, is_subagent, time);
    }

    pub fn end(&mut self, id: &str, outcome: TurnOutcome, time: Option<Timestamp>) {
        self.entry(id).ended = Some((outcome, time));
    }

    fn entry(&mut self, id: &str) -> &mut Task {
        let at = self.0.iter().position(|task| task.id == id).unwrap_or_else(|| {
            if self.0.len() == TASKS {
                self.0.remove(self.0.iter().position(|task| task.ended.is_some()).unwrap_or(0));
            }
            self.0.push(Task { id: id.to_owned(), ..Task::default() });
            self.0.len() - 1
        });
        &mut self.0[at]
    }
}
