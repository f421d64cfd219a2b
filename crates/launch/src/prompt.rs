//! Waits for a new shell's prompt. What is typed earlier can be flushed by an rc file, or taken as
//! the answer to a question that the rc file asks.

use std::time::Duration;

use model::Line;
use tmux::{PaneState, Tmux, Wanted};
use tokio::time::{Instant, sleep};

use crate::Error;

/// A prompt must look the same twice, this far apart.
const LOOK_INTERVAL: Duration = Duration::from_millis(80);

/// After this long, a line editor on a blank screen is taken to have an empty prompt.
const BLANK_PROMPT: Duration = Duration::from_secs(10);

/// Waits for the prompt. Returns the pane's state, and whether its terminal collects a line at a
/// time.
pub async fn wait(tmux: &Tmux, number: u32, timeout: Duration) -> Result<(PaneState, bool), Error> {
    let (started, mut last) = (Instant::now(), None);
    while started.elapsed() < timeout {
        let survey = tmux.survey(false, &[Wanted { number, history: None }]).await;
        let mut captures = match survey {
            Err(tmux::Error::NoServer) => return Err(Error::Ended),
            survey => survey?.captures,
        };
        let capture = captures.pop().filter(|capture| capture.state.death.is_none());
        let tmux::Capture { mut state, rows, .. } = capture.ok_or(Error::Ended)?;
        // A shell's wrapper keeps the pane's own terminal raw, whatever the shell is doing.
        if state.canonical_and_echo().is_some_and(|(canonical, _)| !canonical) {
            state.inner = probe::inner_terminal(&state).await;
        }
        let row = rows.get(usize::from(state.cursor.1)).map(Line::text).unwrap_or_default();
        let modes = state.canonical_and_echo().unwrap_or((true, true));
        let now = at_prompt(modes, &row, started.elapsed())
            .then(|| (state.cursor, state.program().to_owned()));
        if now.is_some() && now == last {
            return Ok((state, modes.0));
        }
        last = now;
        sleep(LOOK_INTERVAL).await;
    }
    Err(Error::NoPrompt)
}

/// Whether the shell is at its prompt. `row` is the row that has the cursor.
fn at_prompt(canonical_and_echo: (bool, bool), row: &str, waited: Duration) -> bool {
    match canonical_and_echo {
        // These modes mean a line editor, unless an rc file is reading one key as the answer to a
        // question.
        (false, false) if row.is_empty() => waited > BLANK_PROMPT,
        (false, false) => !["y/n]", "y/n)"].iter().any(|ask| row.to_lowercase().contains(ask)),
        // A shell without a line editor, such as dash.
        (true, true) => row.ends_with(['$', '#', '%', '>']),
        _ => false,
    }
}
