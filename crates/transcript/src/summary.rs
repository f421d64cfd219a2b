//! Gathers events, oldest first, into what a dashboard row says of a conversation.

use std::mem::take;

use model::{Role, Timestamp, Todo, Tone, Turn, TurnOutcome, TurnState, Usage};

use crate::{
    codex::Scripts,
    event::{CallKind, Event, Fact},
    inside::Inside,
    opening::opening,
    prose,
    receipt::Receipt,
};

const RECENT_EDITS: usize = 64;
const RECENT_REQUESTS: usize = 16;
/// How much of an answer's end is kept, to look for on the screen.
const ENDING_CHARS: usize = 24;

/// What is known of a conversation, as far as it has been read.
#[derive(Default)]
pub struct Summary {
    pub usage: Usage,
    /// The error that ended the last turn.
    pub error: Option<String>,
    /// When the usage limit in `error` resets, if the agent has written that down.
    pub limit_resets_at: Option<Timestamp>,
    /// The files that were edited last, each with its time, oldest first.
    pub recent_edits: Vec<(String, Timestamp)>,
    /// The start of each of the last few requests.
    pub recent_requests: Vec<String>,
    /// The last letters and digits of the last answer.
    pub answer_ending: String,
    /// Whether the agent asks before it acts, if the transcript says.
    pub asks_permission: Option<bool>,
    /// The agent's own name for its permission mode, if the transcript says.
    pub mode: Option<String>,
    /// The folder that the last turn worked in, if that may differ from the folder of the agent's
    /// process.
    pub directory: Option<String>,
    /// The time of the turn's last line.
    pub active_at: Option<Timestamp>,
    pub(crate) first_request: Option<String>,
    pub(crate) own_title: Option<String>,
    pub(crate) inside: Inside,
    users_title: Option<String>,
    scripts: Scripts,
    announces_calls: bool,
    /// How the turn has ended if the step that is under way is its last.
    expected: Option<TurnOutcome>,
    receipt: Option<Receipt>,
    /// The previous turn, if the line that is being read has started a new turn.
    replaced: Option<Turn>,
    /// A slash command, which counts as a request once the agent acts on it.
    command: Option<(String, Option<Timestamp>)>,
    /// Whether the agent has marked the start of a turn that has not ended.
    in_marked_turn: bool,
    /// How the last turn ended, if the transcript has marked its end.
    ended: Option<TurnOutcome>,
    /// What the last turn has come to, apart from a marked end.
    stage: Stage,
    context_window: Option<u64>,
}

#[derive(Default)]
enum Stage {
    /// The last entry is a request, a call or a result.
    #[default]
    Unfinished,
    Answered,
    LastAnswer,
    /// Holds the time in the agent's own words.
    Paused(String),
    /// The person has compacted the conversation, so how the turn before ended no longer matters.
    Compacted,
}

impl Summary {
    pub fn title(&self) -> Option<String> {
        self.users_title
            .as_ref()
            .or(self.own_title.as_ref())
            .or(self.first_request.as_ref())
            .cloned()
    }

    /// The turn that is under way, or else the last turn. Paths are as the agent wrote them.
    pub fn turn(&self) -> Option<&Turn> {
        self.receipt.as_ref().map(|receipt| &receipt.turn).filter(|turn| **turn != Turn::default())
    }

    /// How the last turn ended. `None` while a turn is under way, while a slash command may yet
    /// start a turn, or if the format does not mark this kind of end.
    ///
    /// Claude Code and Qwen Code mark no stop before the first answer, and Qwen Code does not mark
    /// that it has given up after an error that it retries. Gemini CLI 0.61 marks no good end.
    pub fn outcome(&self) -> Option<TurnOutcome> {
        self.ended.filter(|_| !self.has_open_command())
    }

    /// What has become of the last turn. `None` if there is no turn, or a slash command may yet
    /// start one.
    pub fn state(&self) -> Option<TurnState> {
        let turn = self.turn().filter(|_| !self.has_open_command())?;
        Some(match (&self.stage, self.outcome()) {
            (Stage::Compacted, _) => return None,
            (Stage::Paused(until), _) => TurnState::Paused(until.clone()),
            (_, Some(TurnOutcome::Failed)) => TurnState::Failed(match self.error {
                Some(_) => turn.answer.clone(),
                None => "the turn ended in an error".to_owned(),
            }),
            (_, Some(TurnOutcome::Interrupted)) => TurnState::Interrupted,
            (_, Some(TurnOutcome::Done)) | (Stage::LastAnswer, None) => TurnState::Done,
            _ if self.in_marked_turn => TurnState::Started,
            (Stage::Answered, None) => TurnState::Answered,
            (Stage::Unfinished, None) => TurnState::Unfinished,
        })
    }

    /// Whether the agent has said or done nothing about the last request.
    pub fn is_unanswered(&self) -> bool {
        self.ended.is_none()
            && self.turn().is_some_and(|turn| turn.started_at == self.active_at)
            && self
                .receipt
                .as_ref()
                .is_some_and(|receipt| receipt.open.is_empty() && receipt.turn.answer.is_empty())
    }

    /// What the oldest call that has no result is doing, such as `Editing cart.js`.
    pub fn activity(&self) -> Option<String> {
        let (_, call) = self.receipt.as_ref()?.open.first()?;
        let verb = match call.kind {
            CallKind::Command { .. } => "Running",
            CallKind::Poll => "Waiting for a command",
            CallKind::Edit(_) => "Editing",
            CallKind::Read(_) => "Reading",
            CallKind::Todo(_) => "Updating its to-do list",
            CallKind::Question(_) | CallKind::Other => &call.name,
        };
        Some(opening(&format!("{verb} {}", call.subject)))
    }

    /// The files of the edits that have been asked for and have no result, oldest first.
    pub fn pending_edits(&self) -> impl Iterator<Item = &str> {
        let open = self.receipt.iter().flat_map(|receipt| &receipt.open);
        let files = open.flat_map(|(_, call)| match &call.kind {
            CallKind::Edit(files) => &files[..],
            _ => &[],
        });
        files.map(|file| file.path.as_str())
    }

    /// The commands that have no result, each with the agent's own description.
    pub fn open_commands(&self) -> impl Iterator<Item = (String, Option<String>)> {
        let open = self.receipt.iter().flat_map(|receipt| &receipt.open);
        let commands = open.filter(|(_, call)| matches!(call.kind, CallKind::Command { .. }));
        commands.map(|(_, call)| (call.input.clone(), call.description.clone()))
    }

    /// The names of the shells and monitors that have started in the background `since` a time, and
    /// have not ended.
    pub fn running_commands(&self, since: Timestamp) -> impl Iterator<Item = String> {
        let running = self.inside.tasks.iter().filter(move |task| {
            task.is_running_command() && task.started_at >= Some(since) && !task.name.is_empty()
        });
        running.map(|task| task.name.clone())
    }

    /// The agent's to-do list, if the last turn has changed it.
    pub fn todos(&self) -> Vec<Todo> {
        self.inside.todos.current()
    }

    pub fn turn_started_at(&self) -> Option<Timestamp> {
        self.turn()?.started_at
    }

    /// Keeps only the conversation's titles and first request, before a jump to the end of the
    /// transcript.
    pub(crate) fn into_names(self) -> Self {
        let Self { first_request, own_title, users_title, announces_calls, .. } = self;
        Self { first_request, own_title, users_title, announces_calls, ..Self::default() }
    }

    /// Forgets the turns before a rewind's remaining turns are added again. The files that the
    /// dropped turns edited may still be changed.
    pub(crate) fn into_rewound(mut self) -> Self {
        let (recent_edits, usage) = (take(&mut self.recent_edits), take(&mut self.usage));
        Self { recent_edits, usage, ..self.into_names() }
    }

    /// Whether a slash command has been given that has neither ended nor been acted on.
    pub(crate) fn has_open_command(&self) -> bool {
        self.command.is_some()
    }

    /// Adds the events of one line. If the events start a turn, this returns the previous turn.
    pub(crate) fn add(&mut self, events: Vec<Event>) -> Option<Turn> {
        let time = events.iter().find_map(|event| match event {
            Event::Fact(Fact::Time(time)) => Some(*time),
            _ => None,
        });
        for event in self.scripts.resolve(events) {
            let open = self.receipt.as_ref().map_or(&[][..], |receipt| &receipt.open);
            self.inside.add(&event, open, time);
            match event {
                Event::Script(_) => {}
                Event::Withdrawn(id) => {
                    self.receipt.iter_mut().for_each(|own| own.open.retain(|open| open.0 != id));
                }
                Event::Said(Role::User, _, text) => self.take_request(&text, time),
                Event::Said(_, Tone::Note, _) | Event::Queue(_) => {}
                Event::Said(_, tone, text) => self.take_answer(tone, &text, time),
                Event::Aside(text) if self.ended.is_some() || self.receipt.is_none() => {
                    self.command = Some((opening(&text), time));
                }
                Event::Aside(_) => {}
                Event::Call(id, call) => self.at_work(time).begin(id, call),
                // A command that was left running may report its end long after its turn.
                Event::ToolResult(..) | Event::Finished(..) if self.ended.is_some() => {}
                Event::ToolResult(id, result) => {
                    let changed = self.at_work(time).end(id, None, result, time);
                    self.note_edits(changed, time);
                }
                Event::Finished(id, call, result) => {
                    let changed = self.at_work(time).end(id, Some(call), result, time);
                    self.note_edits(changed, time);
                }
                Event::Fact(fact) => self.take_fact(fact, time),
            }
        }
        self.replaced.take()
    }

    fn take_request(&mut self, text: &str, time: Option<Timestamp>) {
        let request = opening(text);
        // If the agent has marked the start of a turn, a second message joins that turn and starts
        // no new turn.
        if !self.in_marked_turn || self.turn().is_none_or(|turn| turn.request.is_empty()) {
            self.start_turn(request.clone(), time);
        }
        self.recent_requests.truncate(RECENT_REQUESTS);
        self.recent_requests.insert(0, request);
    }

    fn start_turn(&mut self, request: String, time: Option<Timestamp>) {
        if !request.is_empty() {
            self.first_request.get_or_insert_with(|| request.clone());
        }
        if let Some(Receipt { turn, .. }) = self.receipt.take()
            && (!turn.request.is_empty() || !turn.summary().is_empty())
        {
            // Not every agent marks the end of a turn.
            self.replaced = Some(Turn { ended_at: turn.ended_at.or(self.active_at), ..turn });
        }
        let turn = Turn { request, started_at: time, ..Turn::default() };
        self.receipt.get_or_insert_default().turn = turn;
        (self.command, self.error, self.ended, self.active_at) = (None, None, None, time);
        (self.stage, self.limit_resets_at) = Default::default();
        self.answer_ending.clear();
        self.inside.todos.start_turn();
    }

    fn take_answer(&mut self, tone: Tone, text: &str, time: Option<Timestamp>) {
        let answer = opening(&prose::of(text));
        if answer.is_empty() {
            return;
        }
        self.at_work(time).turn.answer = answer;
        self.stage = Stage::Answered;
        let ending = text.chars().rev().filter(|c| c.is_alphanumeric()).take(ENDING_CHARS);
        self.answer_ending = ending.collect::<Vec<_>>().into_iter().rev().collect();
        if tone == Tone::Error {
            self.error = Some(text[..text.floor_char_boundary(1024)].to_owned());
            self.take_fact(Fact::TurnEnd(TurnOutcome::Failed), time);
        }
    }

    /// Notes that the agent has said or done something. That reopens a turn that had ended, as when
    /// a task in the background has finished.
    fn at_work(&mut self, time: Option<Timestamp>) -> &mut Receipt {
        if let Some((command, time)) = self.command.take() {
            self.start_turn(command, time);
        }
        (self.ended, self.error, self.active_at) = (None, None, time.or(self.active_at));
        (self.stage, self.limit_resets_at) = Default::default();
        let receipt = self.receipt.get_or_insert_default();
        receipt.turn.ended_at = None;
        receipt
    }

    fn note_edits(&mut self, paths: Vec<String>, time: Option<Timestamp>) {
        self.recent_edits.retain(|(path, _)| !paths.contains(path));
        self.recent_edits.extend(paths.into_iter().filter_map(|path| Some((path, time?))));
        self.recent_edits.drain(..self.recent_edits.len().saturating_sub(RECENT_EDITS));
    }

    fn take_fact(&mut self, fact: Fact, time: Option<Timestamp>) {
        match fact {
            Fact::Time(_) => {}
            Fact::Todos(_) | Fact::Task(_) => {}
            Fact::CommandEnd => {
                if self.command.take().is_some_and(|(name, _)| name.starts_with("/compact")) {
                    self.stage = Stage::Compacted;
                }
            }
            Fact::LastAnswer => self.stage = Stage::LastAnswer,
            Fact::Paused(Some(until)) if self.error.is_some() => {
                self.stage = Stage::Paused(opening(&until));
            }
            Fact::Paused(_) if matches!(self.stage, Stage::Paused(_)) => {
                self.stage = Stage::Answered
            }
            Fact::Resumed if matches!(self.stage, Stage::Paused(_)) => _ = self.at_work(time),
            Fact::Paused(_) | Fact::Resumed => {}
            Fact::LimitResets(at) => self.limit_resets_at = Some(at),
            Fact::TurnStart => {
                self.start_turn(String::new(), time);
                self.in_marked_turn = true;
            }
            Fact::TurnEnd(outcome) => {
                // The usual mark of a turn's end may follow an error or an interruption.
                self.ended.get_or_insert(outcome);
                self.in_marked_turn = false;
                if let Some(receipt) = &mut self.receipt {
                    receipt.open.clear();
                    receipt.turn.ended_at = time.or(self.active_at);
                }
            }
            Fact::Expected(outcome) => self.expected = outcome,
            Fact::StepEnd => {
                if self.receipt.as_ref().is_some_and(|receipt| receipt.open.is_empty())
                    && let Some(outcome) = self.expected.take()
                {
                    self.take_fact(Fact::TurnEnd(outcome), time);
                }
            }
            Fact::AnnouncesCalls => self.announces_calls = true,
            Fact::OnlyWords if self.announces_calls => {
                self.take_fact(Fact::TurnEnd(TurnOutcome::Done), time);
            }
            Fact::OnlyWords => {}
            Fact::GoesOn => {
                (self.ended, self.expected) = (None, None);
                self.receipt.iter_mut().for_each(|receipt| receipt.turn.ended_at = None);
            }
            Fact::Title { text, by_user } => {
                let title = if by_user { &mut self.users_title } else { &mut self.own_title };
                *title = Some(opening(&text)).filter(|title| !title.is_empty());
            }
            Fact::Model(name) => self.usage.model = Some(opening(&name)),
            Fact::ContextTokens(count) => self.usage.context_tokens = Some(count),
            Fact::ContextWindow(size) => self.context_window = Some(size),
            Fact::Limit(limit) => self.usage.limit = Some(limit),
            Fact::AsksPermission(asks) => self.asks_permission = Some(asks),
            Fact::Mode(mode) => self.mode = Some(opening(&mode)),
            Fact::Directory(folder) => self.directory = Some(folder),
        }
        let left = |(used, size): (u64, u64)| {
            size.saturating_sub(used).saturating_mul(100).checked_div(size)
        };
        let left = self.usage.context_tokens.zip(self.context_window).and_then(left);
        self.usage.context_left = left.map(|percent| percent as u8);
    }
}
