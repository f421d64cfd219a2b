//! Reads Claude Code's two kinds of task: the items of its to-do list, and its work in the
//! background.

use model::TurnOutcome;
use serde_json::Value;

use super::user::inside;
use crate::{
    background::TaskChange,
    event::{Call, Fact, text},
    todos::{self, TodoChange},
};

/// The call, if it is of a tool that reads or changes one item of the to-do list.
pub fn todo_call(name: &str, input: &Value) -> Option<Call> {
    let id = text(&input["taskId"]).to_owned();
    let change = match name {
        "TaskUpdate" if input["status"] == "deleted" => Some(TodoChange::Removed { id }),
        "TaskUpdate" => Some(TodoChange::Updated {
            id,
            text: input["subject"].as_str().map(str::to_owned),
            status: todos::status(&input["status"]),
        }),
        // Only the result of `TaskCreate` has the new item's id.
        "TaskCreate" | "TaskList" | "TaskGet" => None,
        _ => return None,
    };
    Some(Call::todo(name, change))
}

/// The facts in the `details` of the result of the call with the id `call`.
pub fn of_result(call: &str, details: &Value) -> Vec<Fact> {
    let string = |value: &Value| value.as_str().map(str::to_owned);
    let started = |id: &Value, is_subagent| {
        let (call, id) = (call.to_owned(), string(id)?);
        Some(Fact::Task(TaskChange::Started { call, id, is_subagent }))
    };
    let ended =
        |id: &Value, outcome| Some(Fact::Task(TaskChange::Ended { id: string(id)?, outcome }));
    let item = &details["task"];
    // The item that `TaskGet` returns has a status, and a new item has none.
    let added = string(&item["id"]).zip(string(&item["subject"]));
    let added = added.filter(|_| item["status"].is_null());
    let is_stopped = text(&details["message"]).starts_with("Successfully");
    let facts = [
        added.map(|(id, text)| Fact::Todos(TodoChange::Added { id, text })),
        todos::list(&details["tasks"]).map(|items| Fact::Todos(TodoChange::Listed(items))),
        started(&details["backgroundTaskId"], false),
        // A monitor.
        started(&details["taskId"], false).filter(|_| !details["timeoutMs"].is_null()),
        started(&details["agentId"], true),
        ended(&details["agentId"], TurnOutcome::Done).filter(|_| details["status"] == "completed"),
        ended(&details["task_id"], TurnOutcome::Interrupted).filter(|_| is_stopped),
        ended(&details["shell_id"], TurnOutcome::Interrupted).filter(|_| is_stopped),
    ];
    facts.into_iter().flatten().collect()
}

/// The end of a task, if `queued` is a notification of one. The notification is queued at once,
/// while the agent may be told only in its next turn.
pub fn of_notification(queued: &str) -> Option<Fact> {
    // What follows the summary is the task's own output, which may have any tags.
    let (head, _) = queued.strip_prefix("<task-notification>")?.split_once("<summary>")?;
    let outcome = match inside(head, "status")? {
        "completed" => TurnOutcome::Done,
        "failed" => TurnOutcome::Failed,
        "running" | "pending" => return None,
        _ => TurnOutcome::Interrupted,
    };
    Some(Fact::Task(TaskChange::Ended { id: inside(head, "task-id")?.to_owned(), outcome }))
}
