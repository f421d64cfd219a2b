//! A pane's last few terminal events. This module does no I/O, and takes the time as an argument.

use std::time::Duration;

use model::{Event, EventKind, Timestamp};

/// The events are sent with every pane, so only a few are kept.
const KEPT: usize = 5;

/// The process list, the shell integration and the raw output may each report the same event.
/// Reports within this time are merged.
const SAME_EVENT: Duration = Duration::from_secs(2);

/// What one source knows of a command.
#[derive(Clone, Debug, Default)]
pub struct CommandInfo {
    pub name: Option<String>,
    pub status: Option<i32>,
}

#[derive(Default)]
pub struct EventLog {
    pub events: Vec<Event>,
    /// What is known of the command in the last start or stop event.
    run: CommandInfo,
}

impl EventLog {
    /// Adds an event, unless the same event was added a moment ago.
    pub fn note(&mut self, kind: EventKind, text: String, time: Timestamp) {
        let repeats = |last: &Event| last.text == text && time.since(last.time) < SAME_EVENT;
        if !self.events.iter().rfind(|event| event.kind == kind).is_some_and(repeats) {
            self.push(Event { kind, text, time });
        }
    }

    /// Adds a command's start or stop. If another source has just reported the same start or stop,
    /// merges the two reports into one event.
    pub fn command(&mut self, kind: EventKind, run: CommandInfo, time: Timestamp) {
        fn agree<T: PartialEq>(first: &Option<T>, second: &Option<T>) -> bool {
            first.is_none() || second.is_none() || first == second
        }
        let CommandInfo { name, status } = std::mem::take(&mut self.run);
        let is_command =
            |event: &&mut Event| matches!(event.kind, EventKind::Start | EventKind::Stop);
        let same = self.events.iter_mut().rfind(is_command).filter(|last| {
            last.kind == kind
                && time.since(last.time) < SAME_EVENT
                && agree(&name, &run.name)
                && agree(&status, &run.status)
        });
        match same {
            Some(last) => {
                self.run = CommandInfo { name: run.name.or(name), status: run.status.or(status) };
                last.text = describe(kind, &self.run);
            }
            None => {
                self.push(Event { kind, text: describe(kind, &run), time });
                self.run = run;
            }
        }
    }

    /// Corrects the command's name in the last start event.
    pub fn rename(&mut self, name: &str) {
        if let Some(start) = self.events.iter_mut().rfind(|event| event.kind == EventKind::Start) {
            self.run.name = Some(name.to_owned());
            start.text = describe(EventKind::Start, &self.run);
        }
    }

    fn push(&mut self, event: Event) {
        self.events.push(event);
        self.events.drain(..self.events.len().saturating_sub(KEPT));
    }
}

fn describe(kind: EventKind, CommandInfo { name, status }: &CommandInfo) -> String {
    let name = name.as_deref().unwrap_or("A command");
    match (kind, status) {
        (EventKind::Start, _) => format!("{name} started"),
        (_, Some(status)) => format!("{name} ended with status {status}"),
        (_, None) => format!("{name} ended"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_sources_of_one_command_make_one_start_and_one_stop() {
        let mut event_log = EventLog::default();
        let named = CommandInfo { name: Some("make".into()), status: None };
        for (kind, run, time) in [
            (EventKind::Start, CommandInfo::default(), 0),
            (EventKind::Start, named.clone(), 200),
            (EventKind::Stop, CommandInfo { name: None, status: Some(2) }, 9000),
            (EventKind::Stop, named.clone(), 9100),
            (EventKind::Stop, named, 20_000),
        ] {
            event_log.command(kind, run, Timestamp(time));
        }
        let texts = event_log.events.iter().map(|event| event.text.as_str());
        assert!(texts.eq(["make started", "make ended with status 2", "make ended"]));
    }
}
