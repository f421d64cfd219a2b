//! What we keep inside tmux: pipes, and user options. The options survive our restarts, and end
//! with their pane.

use crate::{Error, GuardedResult, PaneState, ServerId, Tmux, client::quote, guard::Guard};

pub(crate) const TAGS: &str = "@agent-monitor-tags";
pub(crate) const PROGRESS: &str = "@agent-monitor-progress";
pub(crate) const NOTICE: &str = "@agent-monitor-notice";

/// A session's tags have their own option name, because a pane's option would hide a session's
/// option of the same name.
pub(crate) const SESSION_TAGS: &str = "@agent-monitor-session-tags";

/// One of a pane's options.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    Tags,
    Progress,
    Notice,
}

/// The values of a pane's options. An option that is not set is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Notes {
    pub tags: String,
    pub progress: String,
    pub notice: String,
}

impl Tmux {
    /// Sets the option, or removes the option if `value` is empty.
    pub async fn set_note(&self, pane: &PaneState, note: Note, value: &str) -> GuardedResult {
        let name = match note {
            Note::Tags => TAGS,
            Note::Progress => PROGRESS,
            Note::Notice => NOTICE,
        };
        let command = set(&format!("-p -t %{}", pane.number), name, value);
        self.guarded(&Guard::pane(pane), &command).await
    }

    /// Like [`Self::set_note`], for a session's tags.
    pub async fn set_session_tags(
        &self,
        server: ServerId,
        number: u32,
        value: &str,
    ) -> GuardedResult {
        let command = set(&format!("-t '${number}'"), SESSION_TAGS, value);
        self.guarded(&Guard::session(server, number), &command).await
    }

    /// Pipes each pane's output into the shell command that is given for it, unless the pane has a
    /// pipe already.
    pub async fn pipe_panes(&self, panes: &[(u32, String)]) -> Result<(), Error> {
        let line = |(number, command): &(u32, String)| {
            // tmux expands times and formats in the command, so `%` and `#` are doubled. With -I,
            // tmux notices at once when the command ends, but would also type whatever the command
            // prints, so the command's output goes to /dev/null.
            let command =
                format!("exec {command} >/dev/null").replace('%', "%%").replace('#', "##");
            format!(
                "if-shell -F -t %{number} '#{{==:#{{pane_pipe}}#{{pane_dead}},00}}' \
                 {{ pipe-pane -I -O -t %{number} {} }}\n",
                quote(&command)
            )
        };
        self.script(&panes.iter().map(line).collect::<String>()).await.map(drop)
    }
}

fn set(target: &str, name: &str, value: &str) -> String {
    match value {
        "" => format!("set-option -u {target} {name}"),
        _ => format!("set-option {target} {name} {}", quote(value)),
    }
}
