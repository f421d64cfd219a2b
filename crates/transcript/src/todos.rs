//! An agent's to-do list, replayed from the calls that changed it.

use std::time::Duration;

use model::{InputFormat, Timestamp, Todo, TodoStatus};
use serde_json::Value;

use crate::{
    event::{Call, CallKind, text},
    opening::opening,
};

/// A longer list is not shown, since a part of it would give a wrong count.
const ITEMS: usize = 200;
/// Claude Code empties a list this long after its last item was done.
const FINISHED_LIST_LIFE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub enum TodoChange {
    /// The whole list, each item after its id. The ids are empty if the agent has none.
    Replaced(Vec<(String, Todo)>),
    /// The whole list, which the agent has only looked at.
    Listed(Vec<(String, Todo)>),
    Added {
        id: String,
        text: String,
    },
    Updated {
        id: String,
        text: Option<String>,
        status: Option<TodoStatus>,
    },
    Removed {
        id: String,
    },
}

impl Call {
    /// A call of a to-do tool. The call makes its `change` only if it succeeds.
    pub fn todo(name: &str, change: Option<TodoChange>) -> Self {
        Self { kind: CallKind::Todo(change), ..Self::new(name, "", "", InputFormat::Text) }
    }

    /// The call, if it is of one of the usual tools that write a whole list, such as with `todos:
    /// [{content, status}]`.
    pub fn whole_todo_list(name: &str, arguments: &Value) -> Option<Self> {
        let key = match name.replace('_', "").to_lowercase().as_str() {
            "todowrite" | "writetodos" => "todos",
            "updateplan" => "plan",
            _ => return None,
        };
        Some(Self::todo(name, Some(TodoChange::Replaced(list(&arguments[key])?))))
    }
}

/// Reads a list in any agent's words. `None` if any item is not understood.
pub fn list(items: &Value) -> Option<Vec<(String, Todo)>> {
    let item = |item: &Value| {
        let keys = ["content", "step", "subject", "description"];
        let words = opening(keys.iter().find_map(|key| item[key].as_str())?);
        Some((text(&item["id"]).to_owned(), Todo { text: words, status: status(&item["status"])? }))
    };
    items.as_array()?.iter().map(item).collect()
}

pub fn status(word: &Value) -> Option<TodoStatus> {
    Some(match text(word) {
        "pending" | "blocked" => TodoStatus::Pending,
        "in_progress" => TodoStatus::Running,
        "completed" => TodoStatus::Done,
        "cancelled" => TodoStatus::Cancelled,
        _ => return None,
    })
}

#[derive(Default)]
pub struct TodoList {
    items: Vec<(String, Todo)>,
    /// Whether the list is known to lack an item, as when the item was added in a part of the
    /// transcript that was not read.
    is_partial: bool,
    /// Whether the last turn has changed the list.
    is_current: bool,
    changed_at: Option<Timestamp>,
}

impl TodoList {
    /// The list, if the last turn has changed it.
    pub fn current(&self) -> Vec<Todo> {
        let items = self.items.iter().filter(|_| self.is_current && !self.is_partial);
        items.map(|(_, todo)| todo.clone()).collect()
    }

    pub fn start_turn(&mut self) {
        self.is_current = false;
    }

    pub fn apply(&mut self, change: TodoChange, time: Option<Timestamp>) {
        let is_change = !matches!(change, TodoChange::Listed(_));
        match change {
            TodoChange::Replaced(items) | TodoChange::Listed(items) => {
                (self.items, self.is_partial) = (items, false);
            }
            TodoChange::Added { id, text } => {
                if self.has_expired(time) {
                    (self.items, self.is_partial) = (Vec::new(), false);
                }
                self.items.push((id, Todo { text: opening(&text), status: TodoStatus::Pending }));
            }
            TodoChange::Updated { id, text, status } => {
                match self.items.iter_mut().find(|(other, _)| *other == id) {
                    Some((_, todo)) => {
                        todo.text = text.as_deref().map_or(todo.text.clone(), opening);
                        todo.status = status.unwrap_or(todo.status);
                    }
                    None => self.is_partial = true,
                }
            }
            TodoChange::Removed { id } => self.items.retain(|(other, _)| *other != id),
        }
        self.is_partial |= self.items.len() > ITEMS;
        self.items.truncate(ITEMS);
        if is_change {
            (self.is_current, self.changed_at) = (true, time);
        }
    }

    /// Whether the list is finished, so that an item which is added `now` starts a new list.
    fn has_expired(&self, now: Option<Timestamp>) -> bool {
        let is_old = |(now, then): (Timestamp, Timestamp)| now.since(then) >= FINISHED_LIST_LIFE;
        !self.items.iter().any(|(_, todo)| todo.is_open())
            && (!self.is_current || now.zip(self.changed_at).is_some_and(is_old))
    }
}
