//! Gathers events, oldest first, into what outlasts a call: the to-do list, the tasks in the
//! background, and the last step.

use model::{CallStatus, Role, Timestamp, Tone};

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
}

impl Inside {
    /// Takes the events of one line. `open` has the calls that had no result before that line.
    pub fn add(&mut self, events: &[Event], open: &[(String, Call)], time: Option<Timestamp>) {
        let call_with = |id: &str| open.iter().find(|(other, _)| other == id).map(|(_, call)| call);
        for event in events {
            match event {
                Event::Said(Role::Assistant, Tone::Normal | Tone::Error, text) => {
                    let words = Some(opening(&prose::of(text))).filter(|words| !words.is_empty());
                    self.last_step = words.or(self.last_step.take());
                }
                Event::ToolResult(id, result) => {
                    call_with(id).into_iter().for_each(|call| self.finish(call, result, time));
                }
                Event::Finished(_, call, result) => self.finish(call, result, time),
                Event::Fact(Fact::Todos(change)) => self.todos.apply(change.clone(), time),
                Event::Fact(Fact::Task(TaskChange::Started { call, id, name, is_subagent })) => {
                    let of_call = call_with(call).map(|call| match &call.description {
                        Some(description) => description,
                        None => &call.subject,
                    });
                    let name = name.as_ref().or(of_call).map(|name| opening(name));
                    self.tasks.start(id, name.unwrap_or_default(), *is_subagent, time);
                }
                Event::Fact(Fact::Task(TaskChange::Ended { id, outcome })) => {
                    self.tasks.end(id, *outcome, time);
                }
                _ => {}
            }
        }
    }

    fn finish(&mut self, call: &Call, result: &ToolResult, time: Option<Timestamp>) {
        match &call.kind {
            CallKind::Todo(Some(change)) if result.status == Some(CallStatus::Done) => {
                self.todos.apply(change.clone(), time);
            }
            CallKind::Todo(_) => {}
            _ => self.last_step = Some(opening(&format!("{} {}", call.name, call.subject))),
        }
    }
}
