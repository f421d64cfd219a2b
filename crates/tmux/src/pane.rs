//! What tmux's formats say about a pane. Each list of variables stands beside the code that reads
//! the list.

use std::str::FromStr;

use crate::notes::{self, Notes};

/// The pane option in which the shell integration reports.
pub const SHELL_OPTION: &str = "@agent-monitor-shell";

/// Identifies one run of a tmux server. Pane ids start again in the next run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ServerId {
    pub pid: u32,
    /// In seconds since 1970.
    pub started: u64,
}

/// The facts about a pane that are the same in every session that shows the pane.
#[derive(Clone, Debug, PartialEq)]
pub struct PaneState {
    pub server: ServerId,
    /// The number in the pane's id.
    pub number: u32,
    /// The pid of the pane's first process. From tmux 3.8 the pid is 0 once the pane's terminal has
    /// closed, a moment before `death` is set.
    pub pid: u32,
    pub tty: String,
    pub command: String,
    pub path: String,
    pub title: String,
    pub width: u16,
    pub height: u16,
    pub cursor: (u16, u16),
    pub cursor_visible: bool,
    pub alternate: bool,
    /// The number of rows of history. On the alternate screen, these are the shell's rows from
    /// before.
    pub history: u32,
    pub death: Option<Death>,
    pub input_off: bool,
    pub synchronized: bool,
    /// Whether the program has switched on bracketed paste. Only recent versions of tmux report
    /// this.
    pub bracketed_paste: Option<bool>,
    pub shell_report: String,
    /// The column and row of the pane's top left cell in its window.
    pub corner: (u16, u16),
    /// Whether the pane's output is piped anywhere, by us or by the user.
    pub piped: bool,
    pub notes: Notes,
    /// The names of all sessions that have the pane's window, joined by commas.
    pub sessions: String,
    /// tmux does not know this. It is filled in by whoever has looked at the pane's processes.
    pub inner: Option<InnerTerminal>,
}

/// A second terminal, on which a wrapper in the pane runs the real shell. tmux sees only the
/// wrapper.
#[derive(Clone, Debug, PartialEq)]
pub struct InnerTerminal {
    pub tty: String,
    /// The name of the terminal's foreground program.
    pub command: String,
    /// The folder of that program.
    pub path: String,
    /// A shell command that succeeds for as long as the same job is in the foreground.
    pub check: String,
}

/// How a dead pane's program ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Death {
    /// The exit status, which is absent if a signal ended the program.
    pub status: Option<i32>,
    pub signal: Option<String>,
}

impl PaneState {
    pub(crate) const VARIABLES: &[&str] = &[
        "pid",
        "start_time",
        "pane_id",
        "pane_pid",
        "pane_tty",
        "pane_current_command",
        "pane_current_path",
        "pane_title",
        "pane_width",
        "pane_height",
        "cursor_x",
        "cursor_y",
        "cursor_flag",
        "alternate_on",
        "history_size",
        "pane_dead",
        "pane_dead_status",
        "pane_dead_signal",
        "pane_input_off",
        "pane_synchronized",
        "bracket_paste_flag",
        SHELL_OPTION,
        "pane_left",
        "pane_top",
        "pane_pipe",
        notes::TAGS,
        notes::PROGRESS,
        notes::NOTICE,
        "window_linked_sessions_list",
    ];

    pub(crate) fn read(values: &[impl AsRef<str>]) -> Option<Self> {
        let mut fields = Fields(values.iter().map(AsRef::as_ref));
        Some(Self {
            server: ServerId { pid: fields.parse()?, started: fields.parse()? },
            number: fields.id('%')?,
            pid: fields.number()?,
            tty: fields.text()?,
            command: fields.text()?,
            path: fields.text()?,
            title: fields.text()?,
            width: fields.number()?,
            height: fields.number()?,
            cursor: (fields.number()?, fields.number()?),
            cursor_visible: fields.flag()?,
            alternate: fields.flag()?,
            history: fields.number()?,
            death: fields.flag()?.then_some(Death {
                status: fields.parse(),
                signal: fields.text().filter(|signal| !signal.is_empty()),
            }),
            input_off: fields.flag()?,
            synchronized: fields.flag()?,
            bracketed_paste: fields.parse::<u8>().map(|value| value != 0),
            shell_report: fields.text()?,
            corner: (fields.number()?, fields.number()?),
            piped: fields.flag()?,
            notes: Notes { tags: fields.text()?, progress: fields.text()?, notice: fields.text()? },
            sessions: fields.text()?,
            inner: None,
        })
    }

    /// The name of the program that gets the pane's input.
    pub fn program(&self) -> &str {
        self.inner.as_ref().map_or(&self.command, |inner| &inner.command)
    }

    /// The folder of the program that gets the pane's input.
    pub fn folder(&self) -> &str {
        self.inner.as_ref().map_or(&self.path, |inner| &inner.path)
    }

    /// The terminal of the program that gets the pane's input.
    pub fn program_tty(&self) -> &str {
        self.inner.as_ref().map_or(&self.tty, |inner| &inner.tty)
    }
}

/// Where a pane is. A linked window or a grouped session gives a pane several places.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The number in the session's id.
    pub session_number: u32,
    pub session: String,
    pub window_index: u32,
    pub window_name: String,
    pub pane_index: u32,
    pub active: bool,
    /// The window's last output, in seconds since 1970.
    pub activity: u64,
    /// Whether the window has rung its bell since the person at the desk last had the window on
    /// screen.
    pub bell: bool,
    pub session_tags: String,
    /// The window's columns and rows.
    pub window_size: (u16, u16),
}

impl Place {
    pub(crate) const VARIABLES: &[&str] = &[
        "session_id",
        "session_name",
        "window_index",
        "window_name",
        "pane_index",
        "pane_active",
        "window_activity",
        "window_bell_flag",
        notes::SESSION_TAGS,
        "window_width",
        "window_height",
    ];

    pub(crate) fn read(values: &[impl AsRef<str>]) -> Option<Self> {
        let mut fields = Fields(values.iter().map(AsRef::as_ref));
        Some(Self {
            session_number: fields.id('$')?,
            session: fields.text()?,
            window_index: fields.number()?,
            window_name: fields.text()?,
            pane_index: fields.number()?,
            active: fields.flag()?,
            activity: fields.number()?,
            bell: fields.flag()?,
            session_tags: fields.text()?,
            window_size: (fields.number()?, fields.number()?),
        })
    }
}

/// One row of `list-panes`.
#[derive(Clone, Debug, PartialEq)]
pub struct Listed {
    pub state: PaneState,
    pub place: Place,
}

/// Reads the fields of a row in order. Each method gives `None` if the row was cut off.
struct Fields<I>(I);

impl<'a, I: Iterator<Item = &'a str>> Fields<I> {
    /// Names and paths can hold any byte. Control characters become spaces.
    fn text(&mut self) -> Option<String> {
        Some(self.0.next()?.replace(char::is_control, " "))
    }

    fn parse<T: FromStr>(&mut self) -> Option<T> {
        self.0.next()?.parse().ok()
    }

    /// An odd value counts as zero, since that is better than losing the pane. For example, a pane
    /// that never had a process has no pid, and a floating pane's position can be negative.
    fn number<T: FromStr + Default>(&mut self) -> Option<T> {
        Some(self.0.next()?.parse().unwrap_or_default())
    }

    fn id(&mut self, sigil: char) -> Option<u32> {
        self.0.next()?.strip_prefix(sigil)?.parse().ok()
    }

    fn flag(&mut self) -> Option<bool> {
        self.number::<u8>().map(|value| value != 0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn row<'a>(variables: &[&str], given: &[(&str, &'a str)]) -> Vec<&'a str> {
        let value = |name| given.iter().find(|pair| pair.0 == name).map_or("0", |pair| pair.1);
        variables.iter().map(|&name| value(name)).collect()
    }

    #[test]
    fn an_odd_value_in_any_field_but_its_identity_does_not_lose_a_pane() {
        let identity = ["pid", "start_time", "pane_id", "session_id"];
        let all = [PaneState::VARIABLES, Place::VARIABLES].concat();
        for name in all.into_iter().filter(|name| !identity.contains(name)) {
            for odd in ["-3", "", "4294967296", "x"] {
                let given = [(name, odd), ("pane_id", "%1"), ("session_id", "$0")];
                assert!(PaneState::read(&row(PaneState::VARIABLES, &given)).is_some(), "{name}");
                assert!(Place::read(&row(Place::VARIABLES, &given)).is_some(), "{name}");
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn any_text_stays_in_its_own_field(texts in ["(?s).{0,12}"; 4], number: u32) {
            let (id, [command, path, title, name]) = (format!("%{number}"), &texts);
            let given = [
                ("pane_id", &*id), ("pane_current_command", command), ("pane_current_path", path),
                ("pane_title", title), ("window_name", name), ("session_id", "$0"),
            ];
            let state = PaneState::read(&row(PaneState::VARIABLES, &given)).unwrap();
            let place = Place::read(&row(Place::VARIABLES, &given)).unwrap();
            prop_assert_eq!(state.number, number);
            prop_assert_eq!(
                [state.command, state.path, state.title, place.window_name],
                texts.map(|text| text.replace(char::is_control, " "))
            );
        }

        #[test]
        fn a_row_that_is_cut_off_is_no_pane(length in 0..PaneState::VARIABLES.len()) {
            let whole = row(PaneState::VARIABLES, &[("pane_id", "%1")]);
            prop_assert_eq!(PaneState::read(&whole[..length]), None);
        }
    }
}
