//! Refuses, before anything is typed, a text that the kernel would cut short.

use model::Refusal;
use tmux::CANONICAL_LINE_BYTES;
use watch::PaneSnapshot;

use crate::{
    lock::PaneLock,
    open_lines::{fits, is_canonical},
};

/// Refuses text that would not fit even in an empty line.
pub fn check_alone(snapshot: &PaneSnapshot, text: &str) -> Result<(), Refusal> {
    if is_canonical(snapshot) { fits(0, text) } else { Ok(()) }
}

/// Refuses text that would not fit after the text on the cursor's line, which may have been typed
/// at the desk.
pub async fn check_behind_echo(lock: &PaneLock<'_>, text: &str) -> Result<(), Refusal> {
    let PaneSnapshot { pane, state, evidence, .. } = &*lock.snapshot;
    if !evidence.tty.is_some_and(|tty| tty.canonical && tty.echo) || state.cursor.0 == 0 {
        return Ok(());
    }
    let rows = CANONICAL_LINE_BYTES / usize::from(state.width.max(1)) + 1;
    let output = lock.watcher.history(&pane.id, rows).await?;
    let line = output.cursor.and_then(|cursor| output.lines.get(cursor.line));
    // A line that is longer than the kernel can hold must be output, and not typed text.
    let echoed = line.map(|line| line.text().len()).filter(|bytes| *bytes <= CANONICAL_LINE_BYTES);
    fits(echoed.unwrap_or(0), text)
}
