//! Gathers events, newest first, into a page of messages.

use std::collections::{HashMap, HashSet};

use model::{AnsweredQuestion, CallStatus, InputFormat, Message, Role, Tone, ToolCall};

use crate::{
    background::TaskChange,
    event::{Call, CallKind, Event, Fact, QueueChange, ToolResult},
    images::LineImages,
    question,
};

/// Enough messages to fill several screens of a phone.
const MESSAGES: usize = 40;
/// The most text in one page, so that it loads quickly over a slow link too.
const PAGE_BYTES: usize = 192 * 1024;

/// Longer than any answer, command or plan that a model writes in one go.
const TEXT_BYTES: usize = 128 * 1024;
const OUTPUT_BYTES: usize = 16 * 1024;
const SUBJECT_CHARS: usize = 120;

#[derive(Default)]
pub struct Page {
    /// Newest first.
    messages: Vec<Message>,
    /// The line of the earliest call that may yet get its result.
    unsettled: Option<u64>,
    /// Each change with the offset of its line, newest first.
    queue_changes: Vec<(u64, QueueChange)>,
    is_past: bool,
    /// The results on the lines after a page of the past.
    foreseen: HashMap<String, ToolResult>,
    /// Whether a later line may say more about how one of the page's calls ended.
    has_open_ends: bool,
    /// The ids of the calls whose first line has been read.
    begun: HashSet<String>,
    /// Results whose call is on an earlier line, which has not been read yet.
    outcomes: HashMap<String, ToolResult>,
    finished: HashSet<String>,
    /// The id of each subagent, by the id of the call that started it.
    subagents: HashMap<String, String>,
    /// The images in each call's result, by the call's id.
    images: HashMap<String, Vec<String>>,
    /// Whether a later event has ended the turn that is being read.
    turn_over: bool,
    bytes: usize,
}

impl Page {
    /// Whether the page has enough messages. Where possible, a page does not end between a call and
    /// its result.
    pub fn is_full(&self) -> bool {
        let slack = if self.outcomes.is_empty() { 1 } else { 2 };
        self.messages.len() >= slack * MESSAGES || self.bytes >= slack * PAGE_BYTES
    }

    /// An empty page that ends before the end of the transcript.
    pub fn of_the_past() -> Self {
        Self { is_past: true, ..Self::default() }
    }

    pub fn has_open_ends(&self) -> bool {
        self.has_open_ends
    }

    /// Whether the page replaces a call that began before the page.
    pub fn replaces_calls(&self) -> bool {
        !self.finished.is_subset(&self.begun)
    }

    /// Takes an event from after a page of the past, before the page's own events.
    pub fn foresee(&mut self, event: Event) {
        match event {
            Event::ToolResult(id, outcome) => _ = self.foreseen.insert(id, outcome),
            Event::Finished(id, ..) | Event::Withdrawn(id) => _ = self.finished.insert(id),
            _ => {}
        }
    }

    /// The messages, oldest first, and the first line whose messages may still change. Queued
    /// messages come last, at places past the transcript's `length`.
    pub fn finish(mut self, length: u64) -> (Vec<Message>, Option<u64>) {
        self.messages.reverse();
        let (mut queue, mut queued_since) = (Vec::<String>::new(), 0);
        for (line, change) in self.queue_changes.into_iter().rev().filter(|_| !self.is_past) {
            if queue.is_empty() {
                queued_since = line;
            }
            match change {
                QueueChange::Added(text) => queue.push(text),
                QueueChange::Removed(_) if queue.is_empty() => {}
                QueueChange::Removed(text) => {
                    queue.remove(
                        queue.iter().position(|queued| Some(queued) == text.as_ref()).unwrap_or(0),
                    );
                }
                QueueChange::Cleared => queue.clear(),
            }
        }
        let queued_since = (!queue.is_empty()).then_some(queued_since);
        // The agent queues its own notifications too, in tags.
        queue.retain(|text| !text.is_empty() && !text.starts_with('<'));
        self.messages.extend((length..).zip(queue).map(|(at, text)| Message {
            queued: true,
            ..Message::new(at, Role::User, Tone::Normal, tidy(text.trim(), TEXT_BYTES))
        }));
        (self.messages, self.unsettled.into_iter().chain(queued_since).min())
    }

    /// Takes the events and the images of the line that starts at `line`.
    pub fn add_line(&mut self, line: u64, events: Vec<Event>, images: LineImages) {
        let answered = events.iter().find_map(|event| match event {
            Event::ToolResult(id, _) if !images.ids.is_empty() => Some(id.clone()),
            _ => None,
        });
        let mut ids = Some(images.ids).filter(|ids| !ids.is_empty());
        self.images.extend(answered.and_then(|id| Some((id, ids.take()?))));
        let later = self.messages.len();
        for (index, event) in events.into_iter().enumerate().rev() {
            self.add(line, index, event);
        }
        let owner = match images.are_of_next_request {
            true => self.messages.last_mut().filter(|message| message.role == Role::User),
            false => self.messages.get_mut(later),
        };
        if let Some((message, ids)) = owner.zip(ids) {
            message.images = ids;
        }
    }

    /// Takes the event with this `index` on the line that starts at `line`.
    fn add(&mut self, line: u64, index: usize, event: Event) {
        // A line has more bytes than events, so this sum gives each event a place of its own.
        let at = line + index as u64;
        match event {
            Event::Said(role, tone, text) => {
                self.turn_over |= role == Role::User || tone != Tone::Normal;
                self.push_text(at, role, tone, &text);
            }
            Event::Aside(text) => self.push_text(at, Role::User, Tone::Normal, &text),
            Event::Queue(change) => self.queue_changes.push((line, change)),
            Event::Fact(Fact::Task(TaskChange::Started {
                call, id, is_subagent: true, ..
            })) => {
                self.subagents.insert(call, id);
            }
            Event::Call(id, Call { kind: CallKind::Todo(_), .. })
            | Event::Finished(id, Call { kind: CallKind::Todo(_), .. }, _) => {
                self.outcomes.remove(&id);
            }
            Event::Fact(_) => {}
            Event::ToolResult(id, outcome) => _ = self.outcomes.insert(id, outcome),
            Event::Withdrawn(id) => _ = self.finished.insert(id),
            Event::Script(_) => {}
            Event::Finished(id, call, outcome) => {
                // A call may be written again along with a later call.
                if id.is_empty() || self.finished.insert(id) {
                    self.push(tool_call(at, call, Some(outcome)));
                }
            }
            Event::Call(id, call) => {
                let outcome = self.outcomes.remove(&id).or_else(|| self.foreseen.remove(&id));
                self.begun.insert(id.clone());
                if self.finished.contains(&id) {
                    return;
                }
                self.has_open_ends |= matches!(
                    outcome.as_ref().and_then(|outcome| outcome.status),
                    None | Some(CallStatus::Background | CallStatus::Stopped)
                );
                // A page of the past may end between a call and its result.
                let status = self.turn_over.then_some(CallStatus::Stopped);
                let unanswered = || ToolResult { status, ..ToolResult::default() };
                let outcome = outcome.or_else(|| (self.turn_over || self.is_past).then(unanswered));
                let may_end = |result: &ToolResult| result.status == Some(CallStatus::Background);
                if outcome
                    .as_ref()
                    .is_none_or(|result| may_end(result) && !self.turn_over && !self.is_past)
                {
                    self.unsettled = Some(line);
                }
                let subagent = self.subagents.remove(&id);
                let images = self.images.remove(&id).unwrap_or_default();
                self.push(Message { subagent, images, ..tool_call(at, call, outcome) });
            }
        }
    }

    fn push_text(&mut self, at: u64, role: Role, tone: Tone, text: &str) {
        let text = tidy(text.trim(), TEXT_BYTES);
        if !text.is_empty() {
            self.push(Message::new(at, role, tone, text));
        }
    }

    fn push(&mut self, message: Message) {
        let of_tool =
            |tool: &ToolCall| tool.input.len() + tool.output.as_ref().map_or(0, String::len);
        self.bytes += message.text.len() + message.tool.as_ref().map_or(0, of_tool);
        self.messages.push(message);
    }
}

fn tool_call(at: u64, call: Call, outcome: Option<ToolResult>) -> Message {
    let status = outcome.as_ref().and_then(|outcome| outcome.status);
    let failed = !matches!(status, None | Some(CallStatus::Done | CallStatus::Background));
    let whole = call.subject.trim();
    let mut subject: String =
        whole.chars().take_while(|&c| c != '\n').take(SUBJECT_CHARS).collect();
    if subject != whole {
        subject += " …";
    }
    let diff = outcome.as_ref().and_then(|outcome| outcome.diff.as_ref());
    let answers = match (&call.kind, &outcome) {
        (CallKind::Question(asked), Some(outcome)) => question::answers(asked, outcome),
        _ => Vec::new(),
    };
    let tidied = |AnsweredQuestion { question, answer }| AnsweredQuestion {
        question: tidy(&question, OUTPUT_BYTES),
        answer: answer.map(|answer: String| tidy(&answer, OUTPUT_BYTES)),
    };
    let tool = ToolCall {
        answers: answers.into_iter().map(tidied).collect(),
        input: tidy(diff.unwrap_or(&call.input), TEXT_BYTES),
        format: if diff.is_some() { InputFormat::Diff } else { call.format },
        output: outcome.as_ref().map(|outcome| tidy(outcome.text.trim_end(), OUTPUT_BYTES)),
        status,
        path: call.path().map(str::to_owned),
        name: call.name,
    };
    let tone = if failed { Tone::Error } else { Tone::Normal };
    let text = format!("{} {subject}", tool.name).trim_end().to_owned();
    Message { tool: Some(tool), ..Message::new(at, Role::Tool, tone, text) }
}

/// The text without a terminal's colour codes, and without its middle if the text is longer than
/// `limit`.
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
