//! Gathers events, newest first, into a page of messages.

use std::collections::{HashMap, HashSet};

use model::{InputFormat, Message, Role, Tone, ToolCall};

use crate::event::{Call, Event, Outcome};

/// Several screens of a phone.
const MESSAGES: usize = 40;
/// What a page may weigh, so that it is quick over a slow link too.
const PAGE_BYTES: usize = 192 * 1024;

/// Longer than any answer, command or plan that a model writes in one go.
const TEXT_BYTES: usize = 128 * 1024;
const OUTPUT_BYTES: usize = 16 * 1024;
const SUBJECT_CHARS: usize = 120;

#[derive(Default)]
pub struct Page {
    /// Newest first.
    pub messages: Vec<Message>,
    /// The line of the earliest call that may yet get its outcome.
    pub unsettled: Option<u64>,
    /// Those whose call has not been reached.
    outcomes: HashMap<String, Outcome>,
    finished: HashSet<String>,
    /// Whether something later has ended the turn that is being read.
    turn_over: bool,
    bytes: usize,
}

impl Page {
    /// Where it can, a page does not end between a call and its outcome.
    pub fn is_full(&self) -> bool {
        let slack = if self.outcomes.is_empty() { 1 } else { 2 };
        self.messages.len() >= slack * MESSAGES || self.bytes >= slack * PAGE_BYTES
    }

    /// For a page that is not the last.
    pub fn of_the_past() -> Self {
        Self { turn_over: true, ..Self::default() }
    }

    /// Takes the event with this `index` on the line that starts at `line`.
    pub fn add(&mut self, line: u64, index: usize, event: Event) {
        // A line has more bytes than events, so this gives each a place of its own.
        let at = line + index as u64;
        match event {
            Event::Said(role, tone, text) => {
                self.turn_over |= role == Role::User || tone != Tone::Normal;
                let text = tidy(text.trim(), TEXT_BYTES);
                if !text.is_empty() {
                    self.push(Message { at, role, tone, text, tool: None });
                }
            }
            Event::Outcome(id, outcome) => _ = self.outcomes.insert(id, outcome),
            Event::Finished(id, call, outcome) => {
                self.finished.insert(id);
                self.push(tool_call(at, call, Some(outcome)));
            }
            Event::Call(id, call) => {
                let outcome = self.outcomes.remove(&id);
                if self.finished.contains(&id) {
                    return;
                }
                let outcome = outcome.or_else(|| self.turn_over.then(Outcome::default));
                if outcome.is_none() {
                    self.unsettled = Some(line);
                }
                self.push(tool_call(at, call, outcome));
            }
        }
    }

    fn push(&mut self, message: Message) {
        let of_tool =
            |tool: &ToolCall| tool.input.len() + tool.output.as_ref().map_or(0, String::len);
        self.bytes += message.text.len() + message.tool.as_ref().map_or(0, of_tool);
        self.messages.push(message);
    }
}

fn tool_call(at: u64, call: Call, outcome: Option<Outcome>) -> Message {
    let failed = outcome.as_ref().is_some_and(|outcome| outcome.failed);
    let whole = call.subject.trim();
    let mut subject: String =
        whole.chars().take_while(|&c| c != '\n').take(SUBJECT_CHARS).collect();
    if subject != whole {
        subject += " …";
    }
    let diff = outcome.as_ref().and_then(|outcome| outcome.diff.as_ref());
    let tool = ToolCall {
        input: tidy(diff.unwrap_or(&call.input), TEXT_BYTES),
        format: if diff.is_some() { InputFormat::Diff } else { call.format },
        output: outcome.as_ref().map(|outcome| tidy(outcome.text.trim_end(), OUTPUT_BYTES)),
        name: call.name,
    };
    Message {
        at,
        role: Role::Tool,
        tone: if failed { Tone::Error } else { Tone::Normal },
        text: format!("{} {subject}", tool.name).trim_end().to_owned(),
        tool: Some(tool),
    }
}

/// Without a terminal's colours, and without its middle if it is over `limit`.
fn tidy(text: &str, limit: usize) -> String {
    if text.len() > limit {
        let head = text.floor_char_boundary(limit / 2);
        let tail = text.ceil_char_boundary(text.len() - limit / 2);
        let [first, last] = [&text[..head], &text[tail..]].map(|half| tidy(half, limit));
        return format!("{first}\n\n… {} bytes left out …\n\n{last}", tail - head);
    }
    let mut parts = text.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| {
        let end = part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        end.strip_prefix('m').unwrap_or(part)
    });
    [first].into_iter().chain(rest).collect()
}
