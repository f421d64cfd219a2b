//! The part of an agent's work that says what is inside its turn.

use model::{Pane, Status, Subagent, Todo};

/// What stands in a pane's reason before the names of the work that goes on.
const STILL_RUNNING: &str = "; still running: ";
/// A reason names this many tasks, and counts the rest.
const NAMED_TASKS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inside {
    /// The to-do list, if the last turn has changed it.
    pub todos: Vec<Todo>,
    pub subagents: Vec<Subagent>,
    /// The names of the tasks that go on after the last turn has ended.
    pub still_running: Vec<String>,
    /// The commands that have no result yet, each with the agent's own description.
    pub open_commands: Vec<(String, Option<String>)>,
}

impl Inside {
    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let todos = self.todos.iter_mut().map(|todo| &mut todo.text);
        let subagents = self.subagents.iter_mut().flat_map(Subagent::texts_mut);
        let commands = self.open_commands.iter_mut();
        let commands = commands.flat_map(|(command, about)| about.iter_mut().chain([command]));
        todos.chain(subagents).chain(commands).chain(&mut self.still_running)
    }

    /// `pane` may show an earlier version of this annotation.
    pub(crate) fn apply(&self, pane: &mut Pane) {
        pane.reason.truncate(pane.reason.find(STILL_RUNNING).unwrap_or(pane.reason.len()));
        if pane.status != Status::Waiting && !self.still_running.is_empty() {
            let (named, rest) =
                self.still_running.split_at(NAMED_TASKS.min(self.still_running.len()));
            pane.reason.extend([STILL_RUNNING, &named.join(", ")]);
            pane.reason.extend((!rest.is_empty()).then(|| format!(" and {} more", rest.len())));
        }

        // The screen's own description is of the call that is shown, and so comes first.
        if let Some(prompt) = pane.prompt.as_mut().filter(|prompt| prompt.description.is_none()) {
            let shown = prompt.detail.as_deref().filter(|_| !prompt.truncated);
            prompt.description = shown.and_then(|shown| self.description_of(shown)).cloned();
        }
    }

    /// The description of the command that a prompt shows, unless two calls of that command differ
    /// in it.
    fn description_of(&self, shown: &str) -> Option<&String> {
        let calls = self.open_commands.iter().filter(|(command, _)| is_shown_as(command, shown));
        let mut descriptions = calls.map(|(_, about)| about.as_ref());
        let first = descriptions.next()?;
        first.filter(|_| descriptions.all(|other| other == first))
    }
}

/// Whether `shown` is all of `command` and nothing else. The screen may break a line anywhere.
fn is_shown_as(command: &str, shown: &str) -> bool {
    let rest =
        shown.lines().try_fold(command, |rest, line| rest.trim_start().strip_prefix(line.trim()));
    rest.is_some_and(|rest| rest.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use model::{Prompt, PromptKind};

    use super::*;

    fn described(shown: &str, open: &[(&str, Option<&str>)]) -> Option<String> {
        let prompt = Prompt {
            id: String::new(),
            kind: PromptKind::Choice,
            question: String::new(),
            description: None,
            detail: Some(shown.into()),
            truncated: false,
            options: Vec::new(),
            collisions: Vec::new(),
        };
        let mut pane = Pane { prompt: Some(prompt), ..Pane::default() };
        let open = open.iter().map(|(command, about)| (command.to_string(), about.map(Into::into)));
        Inside { open_commands: open.collect(), ..Inside::default() }.apply(&mut pane);
        pane.prompt?.description
    }

    #[test]
    fn a_description_belongs_to_exactly_the_command_that_is_shown() {
        let open = [("rm -r a b", Some("Remove two")), ("ls", Some("List"))];
        assert_eq!(described("ls", &open).as_deref(), Some("List"));
        assert_eq!(described("rm -\nr a\n b", &open).as_deref(), Some("Remove two"));
        for other in ["rm -r ab", "rm -r a", "ls; rm x", "ls\nList"] {
            assert_eq!(described(other, &open), None, "{other}");
        }
        assert_eq!(described("ls", &[("ls", Some("List")), ("ls", Some("Look"))]), None);
        assert_eq!(described("ls", &[("ls", Some("List")), ("ls", None)]), None);
    }

    #[test]
    fn the_reason_names_what_still_runs_once_and_only_while_it_runs() {
        let mut pane = Pane { status: Status::Done, reason: "finished".into(), ..Pane::default() };
        for (names, reason) in [
            (&["Serve", "Watch", "Test"][..], "finished; still running: Serve, Watch and 1 more"),
            (&["Serve"], "finished; still running: Serve"),
            (&[], "finished"),
        ] {
            let still_running = names.iter().map(ToString::to_string).collect();
            Inside { still_running, ..Inside::default() }.apply(&mut pane);
            assert_eq!(pane.reason, reason);
        }
    }
}
