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

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{
    Error, PaneState, Place, Tmux,
    client::{nonce, print},
};

/// The fields that are cheap for tmux to report, and that most output changes. `window_activity`
/// counts whole seconds.
const ACTIVITY: &[&str] = &["window_activity", "history_size", "cursor_x", "cursor_y"];

/// What to ask for.
#[derive(Clone, Debug, PartialEq)]
pub enum PollQuery {
    /// Everything that a survey lists.
    Listing,
    /// A few cheap fields of each pane.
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
        let list = |start: &str, variables: &[&str]| {
            let fields: String = variables.iter().map(|name| format!(" #{{{name}}}")).collect();
            format!("list-panes -a -F '{start}{fields}' ; ")
        };
        match self {
            Self::Listing => {
                let variables = [PaneState::VARIABLES, Place::VARIABLES].concat();
                format!("{}{} ; ", list("", &variables), print(nonce))
            }
            Self::Activity => list(&format!("{nonce}#{{pane_id}}"), ACTIVITY),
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
