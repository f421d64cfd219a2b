//! Gathers events, oldest first, into what outlasts a call: the to-do list, the tasks in the
//! background, and the last step.

use model::{CallStatus, Role, Timestamp, Tone, TurnOutcome};

use crate::{
    background::{TaskChange, Tasks},
    event::{Call, CallKind, Event, Fact, ToolResult},
    opening::opening,
    prose,
    todos::TodoList,
};

#[derive(Default)]
pub struct Inside {
    pub todos: TodoList,
    pub tasks: Tasks,
    /// The last call in a few words, or the start of the last answer if that came later.
    pub last_step: Option<String>,
    /// The name of the call that has ended last. A task's start follows the result of its call.
    last_name: String,
}

impl Inside {
    /// Takes one event. `open` has the calls that had no result before that event.
    pub fn add(&mut self, event: &Event, open: &[(String, Call)], time: Option<Timestamp>) {
        match event {
            Event::Said(Role::Assistant, Tone::Normal | Tone::Error, text) => {
                let words = Some(opening(&prose::of(text))).filter(|words| !words.is_empty());
                self.last_step = words.or(self.last_step.take());
            }
            Event::ToolResult(id, result) => match open.iter().find(|(other, _)| other == id) {
                Some((_, call)) => self.finish(id, call, result, time),
                None => self.last_name.clear(),
            },
            Event::Finished(id, call, result) => {
                self.tasks.end_command(id, time);
                self.finish(id, call, result, time);
            }
            Event::Fact(Fact::Todos(change)) => self.todos.apply(change.clone(), time),
            Event::Fact(Fact::Task(change)) => match change {
                TaskChange::Started { id, is_subagent, .. } => {
                    self.tasks.start(id, self.last_name.clone(), *is_subagent, time);
                }
                TaskChange::Ended { id, outcome } => self.tasks.end(id, *outcome, time),
                TaskChange::Counted(count) => self.tasks.confirm_commands(*count, time),
            },
            Event::Fact(Fact::TurnEnd(TurnOutcome::Done | TurnOutcome::Failed)) => {
                self.tasks.forget_unconfirmed();
            }
            _ => {}
        }
    }

    fn finish(&mut self, id: &str, call: &Call, result: &ToolResult, time: Option<Timestamp>) {
        match (&call.kind, result.status) {
            (CallKind::Todo(Some(change)), Some(CallStatus::Done)) => {
                self.todos.apply(change.clone(), time);
            }
            (CallKind::Todo(_), _) => {}
            (kind, status) => {
                self.last_name = opening(call.description.as_ref().unwrap_or(&call.subject));
                self.last_step = Some(opening(&format!("{} {}", call.name, call.subject)));
                if let (CallKind::Command { .. }, Some(CallStatus::Background)) = (kind, status) {
                    self.tasks.leave_command(id, self.last_name.clone());
                }
            }
        }
    }
}
