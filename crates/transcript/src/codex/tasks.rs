//! Reads what Codex writes about its subagents, and about the commands that it has left running.

use model::TurnOutcome;
use serde_json::Value;

use crate::{
    background::TaskChange,
    event::{Event, Fact, prose, text},
};

/// What an item says of a subagent.
pub fn of_item(item: &Value) -> Option<Event> {
    let id = item["agent_thread_id"].as_str().filter(|_| item["type"] == "SubAgentActivity")?;
    let (id, call) = (id.to_owned(), text(&item["id"]).to_owned());
    Some(Event::Fact(Fact::Task(match text(&item["kind"]) {
        "interrupted" => TaskChange::Ended { id, outcome: TurnOutcome::Interrupted },
        // The subagent's own rollout says how its turn ended.
        "completed" => return None,
        _ => TaskChange::Started { call, id, is_subagent: true },
    })))
}

/// How many commands run, if Codex tells its model so in `message`, as in `running 11 12 | exited;
/// poll to collect 13`.
pub fn of_message(message: &Value) -> Option<Event> {
    let words = (message["role"] == "developer").then(|| prose(&message["content"]))?;
    let (list, _) = words.split_once("<command_sessions>")?.1.split_once('<')?;
    let running = list.split('|').find_map(|part| part.trim().strip_prefix("running "));
    let count = running.map_or(0, |ids| ids.split_whitespace().count());
    Some(Event::Fact(Fact::Task(TaskChange::Counted(count))))
}
