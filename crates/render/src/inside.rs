//! What is inside a turn: the to-do list and the subagents.

use maud::{Markup, html};
use model::{
    Conversation, PaneId, Subagent, SubagentStatus, Todo, TodoStatus, counted, view::Address,
};

use crate::{parts::icon, text::readable};

/// The turn in one line, such as `Step 2 of 3: Write tests · 1 subagent running`. Empty if the turn
/// has no list and no subagents.
pub fn inside_heading(Conversation { todos, subagents, .. }: &Conversation) -> Markup {
    let running = subagents.iter().filter(|one| one.status == SubagentStatus::Running).count();
    html! {
        @match Todo::step(todos) {
            Some((step, todo)) => { b class="step" { (step) } " " bdi { (readable(&todo.text)) } }
            None if todos.is_empty() => {}
            None => { b { "To-do list finished" } }
        }
        @if running > 0 {
            " " span { (counted(running, "subagent")) " running" }
        } @else if !subagents.is_empty() {
            " " span { (counted(subagents.len(), "subagent")) }
        }
    }
}

/// The to-do list, and a link to each subagent.
pub fn inside(pane: &PaneId, Conversation { todos, subagents, .. }: &Conversation) -> Markup {
    html! {
        @if !todos.is_empty() {
            ol aria-label="To-do list" { @for item in todos { (todo(item)) } }
        }
        @if !subagents.is_empty() {
            ul aria-label="Subagents" { @for one in subagents { (subagent_row(pane, one)) } }
        }
    }
}

fn todo(todo: &Todo) -> Markup {
    let (status, word) = match todo.status {
        TodoStatus::Pending => ("idle", "To do"),
        TodoStatus::Running => ("running", "In progress"),
        TodoStatus::Done => ("done", "Done"),
        TodoStatus::Cancelled => ("idle", "Cancelled"),
    };
    html! {
        li data-status=(status) {
            i class="icon" data-icon="status" role="img" aria-label=(word) {}
            @if todo.status == TodoStatus::Cancelled {
                s { (readable(&todo.text)) }
            } @else {
                bdi { (readable(&todo.text)) }
            }
        }
    }
}

/// A subagent's status in the style sheet, and in a word.
pub fn subagent_status(subagent: &Subagent) -> (&'static str, &'static str) {
    match subagent.status {
        SubagentStatus::Running => ("running", "Running"),
        SubagentStatus::Done => ("done", "Done"),
        SubagentStatus::Failed => ("failed", "Failed"),
        SubagentStatus::Stopped => ("idle", "Stopped"),
    }
}

fn subagent_row(pane: &PaneId, subagent: &Subagent) -> Markup {
    let (status, word) = subagent_status(subagent);
    html! {
        li data-status=(status) {
            a class="file" href=(Address::of_subagent(pane, &subagent.id).url()) {
                (icon("status"))
                span {
                    bdi { (readable(&subagent.task)) } " "
                    small { (word) @if let Some(step) = &subagent.last_step { " · " (readable(step)) } }
                }
            }
        }
    }
}
