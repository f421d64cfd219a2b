//! Turns the scripts of Codex's code mode into ordinary calls.
//!
//! The transcript has a script's source when the script starts, an item for each command or edit
//! when that has ended, and the script's output. It has nothing about a call that waits or runs. So
//! each call in the source is a step, which begins once the steps before it are over, and which the
//! item then replaces. A person approves what the page shows as waiting, so a step begins only if
//! the script must make that very call next. Any other step shows when its item has come.

use std::collections::VecDeque;

use model::{CallStatus, InputFormat, TurnOutcome};

use super::javascript::{ToolUse, tool_uses};
use crate::event::{Call, CallKind, Event, Fact, ToolResult, text};

/// How the id of a call that a script has made starts.
pub const NESTED: &str = "exec-";

/// How many scripts are remembered. A command may outlast its script, and end many scripts later.
const REMEMBERED: usize = 32;

pub enum ScriptLine {
    Start {
        id: String,
        source: String,
    },
    /// A call that waits for the script which runs in `cell`.
    Wait {
        id: String,
        cell: String,
    },
}

/// The latest scripts, oldest first.
#[derive(Default)]
pub struct Scripts(VecDeque<Script>);

#[derive(Default)]
struct Script {
    source: String,
    steps: Vec<Step>,
    /// Codex's name for a script that has handed control back to the model before its end.
    cell: Option<String>,
    /// The id of the call whose output will say what has become of the script.
    awaited: Option<String>,
    is_running: bool,
    /// Whether any call of the script is shown.
    is_shown: bool,
    /// Whether the last item is of a call that throws, so that the script may go no further.
    has_refusal: bool,
}

struct Step {
    id: String,
    written: ToolUse,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ahead,
    Begun,
    /// The script has gone on, but the step's item may still come.
    Left,
    /// The step is not shown, since nothing says that the script made the call.
    Skipped,
    Ended,
}

/// The kinds of call that Codex writes an item for.
#[derive(Clone, Copy, PartialEq)]
enum Item {
    Command,
    Edit,
    Image,
    Mcp,
}

impl Scripts {
    /// Takes the events of each line in turn, and returns them with calls in place of scripts.
    pub fn resolve(&mut self, events: Vec<Event>) -> Vec<Event> {
        let mut resolved = Vec::new();
        for event in events {
            self.take(event, &mut resolved);
        }
        resolved
    }

    fn take(&mut self, event: Event, out: &mut Vec<Event>) {
        match event {
            Event::Script(ScriptLine::Start { id, source }) => {
                self.0.drain(..self.0.len().saturating_sub(REMEMBERED - 1));
                self.0.push_back(Script::start(id, source, out));
            }
            Event::Script(ScriptLine::Wait { id, cell }) => {
                if let Some(script) = self.0.iter_mut().rfind(|s| s.cell.as_ref() == Some(&cell)) {
                    script.awaited = Some(id);
                }
            }
            Event::ToolResult(id, result) => {
                match self.0.iter_mut().rfind(|script| script.awaited.as_ref() == Some(&id)) {
                    Some(script) => script.take_output(&result.text, out),
                    None => out.push(Event::ToolResult(id, result)),
                }
            }
            Event::Finished(id, call, result) if id.starts_with(NESTED) => {
                self.take_item(call, result, out);
            }
            Event::Fact(Fact::TurnEnd(outcome)) => {
                for script in self.0.iter_mut().filter(|script| script.is_running) {
                    script.is_running = false;
                    script.leave(outcome == TurnOutcome::Interrupted, out);
                }
                out.push(event);
            }
            // A message in the middle of a turn goes to the model while the script runs on.
            _ if event.is_request() => {
                self.0.iter_mut().for_each(|script| script.leave(false, out));
                out.push(event);
            }
            _ => out.push(event),
        }
    }

    fn take_item(&mut self, call: Call, result: ToolResult, out: &mut Vec<Event>) {
        let item = match call.kind {
            CallKind::Command { .. } => Item::Command,
            CallKind::Edit(_) => Item::Edit,
            CallKind::Read(_) => Item::Image,
            _ => Item::Mcp,
        };
        let candidates = self.0.iter().enumerate().flat_map(|(age, script)| {
            script.steps.iter().enumerate().map(move |(index, step)| (age, index, step))
        });
        let best = candidates
            .filter(|(.., step)| step.state != State::Ended && step.item() == Some(item))
            .filter_map(|(age, index, step)| Some((step.fit(&call)?, age, index)))
            .max_by_key(|&(fit, age, index)| (fit, age, std::cmp::Reverse(index)));
        match best {
            Some((_, age, index)) => self.0[age].end_step(index, call, result, out),
            None => {
                self.0.iter_mut().for_each(|script| script.is_shown |= script.is_running);
                out.push(Event::Finished(String::new(), call, result));
            }
        }
    }
}

impl Script {
    fn start(id: String, source: String, out: &mut Vec<Event>) -> Self {
        let step =
            |(index, written)| Step { id: format!("{id}/{index}"), written, state: State::Ahead };
        let steps = tool_uses(&source).into_iter().enumerate().map(step).collect();
        let awaited = Some(id);
        let mut script = Self { source, steps, awaited, is_running: true, ..Self::default() };
        script.advance(out);
        script
    }

    /// Begins the steps that the script has come to.
    fn advance(&mut self, out: &mut Vec<Event>) {
        let (mut busy_round, count) = (None, self.steps.len());
        // An edit that fails has no item, so nothing would show that a second try has begun.
        let is_second_try =
            |step: &Step| step.item() == Some(Item::Edit) && step.written.is_optional;
        let has_second_try = self.steps.iter().any(is_second_try);
        for (index, step) in self.steps.iter_mut().enumerate().filter(|_| self.is_running) {
            if busy_round.is_some_and(|round| round != step.written.round) {
                return;
            }
            let is_sure = step.is_sure() && !(has_second_try && step.item() == Some(Item::Edit));
            // A change of the plan takes no time, so the script is at the next step already.
            let is_instant = step.written.tool == "update_plan" && index + 1 < count;
            if step.state == State::Ahead && is_sure && is_instant {
                self.is_shown |= step.pass("", out);
            } else if step.state == State::Ahead && is_sure {
                step.state = State::Begun;
                out.push(Event::Call(step.id.clone(), step.call()));
            }
            if matches!(step.state, State::Ahead | State::Begun) && step.item().is_some() {
                busy_round = Some(step.written.round);
            }
        }
    }

    fn end_step(&mut self, index: usize, call: Call, result: ToolResult, out: &mut Vec<Event>) {
        let (earlier, rest) = self.steps.split_at_mut(index);
        let Some(step) = rest.first_mut() else { return };
        for before in earlier.iter_mut().filter(|_| self.is_running) {
            if before.written.round < step.written.round {
                before.pass("", out);
            }
        }
        self.is_shown = true;
        self.has_refusal = result.status == Some(CallStatus::Denied)
            || result.status == Some(CallStatus::Failed) && step.item() != Some(Item::Command);
        let has_row = matches!(step.state, State::Begun | State::Left);
        out.push(Event::Finished(
            if has_row { step.id.clone() } else { String::new() },
            call,
            result,
        ));
        // A step in a loop may have more items.
        if !step.written.may_repeat {
            step.state = State::Ended;
        }
        if !self.has_refusal {
            self.advance(out);
        }
    }

    fn take_output(&mut self, output: &str, out: &mut Vec<Event>) {
        self.awaited = None;
        let heading = output.lines().next().unwrap_or_default();
        if let Some(cell) = heading.strip_prefix("Script running with cell ID ") {
            self.cell = Some(cell.to_owned());
            return;
        }
        self.is_running = false;
        let printed = output.split_once("\nOutput:\n").map_or(output, |(_, rest)| rest.trim());
        if heading == "Script terminated" || heading.contains("aborted") {
            self.leave(true, out);
        } else if heading == "Script completed" {
            self.complete(printed, out);
        } else {
            self.fail(printed, out);
        }
        self.source = String::new();
    }

    fn complete(&mut self, printed: &str, out: &mut Vec<Event>) {
        for step in &mut self.steps {
            self.is_shown |= step.pass(printed, out);
        }
        if !self.is_shown {
            let subject = if self.steps.is_empty() { "that uses no tool" } else { "" };
            out.push(self.row(subject, ToolResult::new(printed, false)));
        }
    }

    /// Shows the error on the step that it names, or else on a row for the script.
    fn fail(&mut self, printed: &str, out: &mut Vec<Event>) {
        let error = printed.rsplit_once("Script error:\n").map_or(printed, |(_, error)| error);
        // An error of a tool has no stack.
        let is_of_tool = !error.contains("\n    at ");
        let mut is_explained = is_of_tool && self.has_refusal;
        for step in self.steps.iter_mut().filter(|step| step.state == State::Begun) {
            let is_named = match step.item() {
                // A command that did not start must not count as a run of the tests.
                Some(Item::Command) => false,
                Some(Item::Edit) => error.contains("patch"),
                _ => error.contains(&step.written.tool),
            };
            if is_of_tool && is_named && !is_explained {
                let status =
                    super::output(error.into()).status.filter(|s| *s == CallStatus::Denied);
                step.close(State::Ended, status.or(Some(CallStatus::Failed)), error, out);
                is_explained = true;
            } else {
                step.skip(out);
            }
        }
        if !is_explained {
            let subject = error.lines().next().unwrap_or_default();
            out.push(self.row(subject, ToolResult::new(printed, true)));
        }
    }

    /// Closes the steps that have begun, as stopped or as left running.
    fn leave(&mut self, is_stopped: bool, out: &mut Vec<Event>) {
        let status = if is_stopped { CallStatus::Stopped } else { CallStatus::Background };
        for step in self.steps.iter_mut().filter(|step| step.state == State::Begun) {
            match step.call().kind {
                CallKind::Poll => step.skip(out),
                _ => step.close(State::Left, Some(status), "", out),
            }
        }
    }

    fn row(&self, subject: &str, result: ToolResult) -> Event {
        let call = Call::new("Script", subject, &self.source, InputFormat::Text);
        Event::Finished(String::new(), call, result)
    }
}

impl Step {
    fn item(&self) -> Option<Item> {
        match self.written.tool.as_str() {
            "exec_command" | "shell_command" | "shell" => Some(Item::Command),
            "apply_patch" => Some(Item::Edit),
            "view_image" => Some(Item::Image),
            tool => tool.contains("mcp_").then_some(Item::Mcp),
        }
    }

    fn call(&self) -> Call {
        let ToolUse { tool, argument, .. } = &self.written;
        match (self.item(), tool.as_str()) {
            (Some(Item::Command), _) if !self.is_written_out() => {
                Call::new("Shell", "a command that a script puts together", "", InputFormat::Text)
            }
            (Some(Item::Edit), _) => super::patch(text(argument)),
            (_, "write_stdin") if text(&argument["chars"]).is_empty() => {
                let name = "Waiting for a command";
                Call { kind: CallKind::Poll, ..Call::new(name, "", "", InputFormat::Text) }
            }
            (_, "write_stdin") => {
                let typed = text(&argument["chars"]);
                Call::new("Input", typed, typed, InputFormat::Text)
            }
            _ => super::tool(&tool.trim_start_matches("mcp__").replace("__", " "), argument),
        }
    }

    /// Whether the script must make this call once it has come to it, with what its source shows.
    fn is_sure(&self) -> bool {
        !self.written.is_optional && !self.written.may_repeat && self.is_written_out()
    }

    fn is_written_out(&self) -> bool {
        let argument = &self.written.argument;
        match self.item() {
            Some(Item::Command) => super::command_line(argument).is_some(),
            Some(Item::Edit) => argument.is_string(),
            _ => true,
        }
    }

    /// How well the step fits a call that has ended, or `None` if the call is not the step's.
    fn fit(&self, ended: &Call) -> Option<(bool, bool, bool)> {
        let is_same = match super::command_line(&self.written.argument) {
            Some(line) if self.item() == Some(Item::Command) => {
                Some(line.trim() == ended.input.trim()).filter(|is_same| *is_same)?
            }
            _ => false,
        };
        Some((is_same, self.state == State::Begun, self.state != State::Skipped))
    }

    /// Closes a step that the script has got past with no item for it. `printed` is the script's
    /// output, if it has ended. Returns whether the step is accounted for.
    fn pass(&mut self, printed: &str, out: &mut Vec<Event>) -> bool {
        match self.item() {
            _ if !matches!(self.state, State::Ahead | State::Begun) => {
                return self.state != State::Skipped;
            }
            // The script has caught the error.
            Some(Item::Edit) if printed.contains("apply_patch verification failed") => {
                self.close(State::Ended, Some(CallStatus::Failed), printed, out);
            }
            _ if self.written.is_optional => self.skip(out),
            Some(Item::Command) if !self.written.may_repeat => {
                self.close(State::Left, Some(CallStatus::Background), "", out);
            }
            Some(_) => self.skip(out),
            // The command's own row says how it ended.
            None if matches!(self.call().kind, CallKind::Poll) => {
                self.skip(out);
                return true;
            }
            None => self.close(State::Ended, Some(CallStatus::Done), printed, out),
        }
        self.state != State::Skipped
    }

    fn close(
        &mut self,
        state: State,
        status: Option<CallStatus>,
        text: &str,
        out: &mut Vec<Event>,
    ) {
        if self.state == State::Ahead {
            out.push(Event::Call(self.id.clone(), self.call()));
        }
        let result = ToolResult { text: text.into(), status, ..ToolResult::default() };
        out.push(Event::ToolResult(self.id.clone(), result));
        self.state = state;
    }

    fn skip(&mut self, out: &mut Vec<Event>) {
        if self.state == State::Begun {
            out.push(Event::Withdrawn(self.id.clone()));
        }
        self.state = State::Skipped;
    }
}
