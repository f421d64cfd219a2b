//! One client that asks tmux the same thing at intervals, to tell when the answer changes.
//!
//! The client's script is `QUERY ; run-shell -d SECONDS ; QUERY ; …`, so tmux's own timer paces it,
//! and no process starts for each query. The script is one command list: an error, such as a pane
//! or the last session having gone, ends the client at once. Otherwise the client runs to its end,
//! even after we have exited, because killing the client would leak its remaining commands in the
//! tmux server.

use std::{
    hash::{DefaultHasher, Hasher},
    process::Stdio,
    time::Duration,
};

use model::Timestamp;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    Error, Tmux,
    client::{nonce, print},
    notes,
    pane::SHELL_OPTION,
};

/// The fields that are cheap for tmux to report, and that most output changes. `window_activity`
/// counts whole seconds.
const ACTIVITY: &[&str] = &["window_activity", "history_size", "cursor_x", "cursor_y"];

/// The fields that show output, and what a person or a script changes through tmux. They cost a
/// third of a whole listing, which also has tmux ask the system for each pane's program and folder.
const OUTLINE: &[&str] = &[
    "pane_id",
    "pane_pid",
    "pane_active",
    "pane_dead",
    "pane_input_off",
    "pane_pipe",
    "pane_synchronized",
    "pane_title",
    "session_name",
    "window_activity",
    "window_bell_flag",
    "window_index",
    "window_layout",
    "window_name",
    SHELL_OPTION,
    notes::NOTICE,
    notes::PROGRESS,
    notes::SESSION_TAGS,
    notes::TAGS,
];

/// What to ask for.
#[derive(Clone, Debug, PartialEq)]
pub enum PollQuery {
    /// An outline of all panes.
    Listing,
    /// A few cheap fields of each pane that has printed since just before the client started.
    Activity,
    /// The screens of these panes.
    Screens(Vec<u32>),
}

/// A hash of one answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The pane that the answer is about. `None` for a whole listing.
    pub pane: Option<u32>,
    pub hash: u64,
}

impl PollQuery {
    /// Each answer ends in a line that starts with the nonce, followed by a pane's id if the answer
    /// is about one pane.
    fn commands(&self, nonce: &str) -> String {
        let fields = |variables: &[&str]| -> String {
            variables.iter().map(|name| format!(" #{{{name}}}")).collect()
        };
        match self {
            Self::Listing => {
                format!("list-panes -a -F '{}' ; {} ; ", fields(OUTLINE), print(nonce))
            }
            Self::Activity => {
                let since = (Timestamp::now().0 / 1000).saturating_sub(1);
                let filter = format!("#{{>=:#{{window_activity}},{since}}}");
                format!("list-panes -a -f '{filter}' -F '{nonce}#D{}' ; ", fields(ACTIVITY))
            }
            Self::Screens(panes) => {
                let capture = |pane| {
                    format!(
                        "capture-pane -p -e -t %{pane} ; {} ; ",
                        print(&format!("{nonce}%{pane}"))
                    )
                };
                panes.iter().map(capture).collect()
            }
        }
    }
}

impl Tmux {
    /// Asks `times` times, waiting for `interval` after each, and hands on each answer as it comes.
    /// There is no time limit: if tmux stalls, this is the one client that waits for tmux.
    pub async fn poll(
        &self,
        query: &PollQuery,
        interval: Duration,
        times: usize,
        mut on_sample: impl FnMut(Sample),
    ) -> Result<(), Error> {
        let nonce = nonce()?;
        let step = format!("{}run-shell -d {:.3}", query.commands(&nonce), interval.as_secs_f32());
        let mut command = self.command();
        command.args(["source-file", "-"]).stderr(Stdio::null());
        let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let pipes = client.stdin.take().zip(client.stdout.take());
        let (mut stdin, stdout) = pipes.ok_or(Error::Failed("it has no pipes".to_owned()))?;
        stdin.write_all((vec![step; times].join(" ; ") + "\n").as_bytes()).await?;
        drop(stdin);

        let (mut stdout, mut line, mut hasher) =
            (BufReader::new(stdout), Vec::new(), DefaultHasher::new());
        while stdout.read_until(b'\n', &mut line).await? > 0 {
            let end = line.strip_prefix(nonce.as_bytes());
            hasher.write(end.unwrap_or(&line));
            if let Some(end) = end {
                on_sample(Sample {
                    pane: pane_of(end),
                    hash: std::mem::take(&mut hasher).finish(),
                });
            }
            line.clear();
        }
        match client.wait().await?.success() {
            true => Ok(()),
            false => {
                tracing::debug!(?query, "a polling tmux client failed");
                Err(Error::Failed("a query failed".to_owned()))
            }
        }
    }
}

fn pane_of(line: &[u8]) -> Option<u32> {
    str::from_utf8(line).ok()?.strip_prefix('%')?.split_whitespace().next()?.parse().ok()
}
