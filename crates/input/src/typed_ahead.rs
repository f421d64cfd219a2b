//! Finds text that was typed at the desk while a command runs. The kernel holds the text for the
//! shell's next prompt, and output may have scrolled the text's echo away. So the kernel is asked,
//! with Ctrl-R, to print the text again.

use std::time::Duration;

use model::{Code, Keystroke, NamedKey, Refusal, Status, Timestamp};
use tmux::Input;
use watch::PaneSnapshot;

use crate::{lock::PaneLock, open_lines::REPRINT};

/// A character that is typed at the end of the line, so that an empty line can be told from the
/// program's next output.
const MARK: char = '=';

const ECHO_TIMEOUT: Duration = Duration::from_millis(500);

/// How long a command must have run before the kernel is asked. A younger command may well end in a
/// moment, and its shell would take Ctrl-R for a history search.
const SETTLED: Duration = Duration::from_millis(500);

/// Whether the kernel may hold a line that was typed ahead, and is not an answer to a prompt.
pub fn is_possible(lock: &PaneLock<'_>) -> bool {
    let PaneSnapshot { pane, evidence, verdict, .. } = &*lock.snapshot;
    evidence.tty.is_some_and(|tty| tty.canonical && tty.echo)
        && pane.status == Status::Running
        && verdict.may_be_typed_ahead
        && !lock.panes.open_lines.has_own(&lock.snapshot)
}

/// How long to wait before the kernel is asked.
pub fn delay(lock: &PaneLock<'_>) -> Duration {
    SETTLED.saturating_sub(Timestamp::now().since(lock.snapshot.pane.since))
}

/// Whether the kernel holds typed text. Also true if that can't be found out. The line is left as
/// it was.
pub async fn is_there(lock: &mut PaneLock<'_>) -> Result<bool, Refusal> {
    let before = last_reprint(&lock.snapshot).map(|(row, _)| row);
    let new_line = |now: &PaneSnapshot| last_reprint(now).filter(|(row, _)| Some(*row) != before);
    lock.input(&Input::Chord(vec![MARK as u8, REPRINT])).await?;
    lock.wait_for(ECHO_TIMEOUT, |now| new_line(now).is_some()).await?;
    let is_empty = new_line(&lock.snapshot).is_some_and(|(_, line)| line.starts_with(MARK));
    let erase_mark = Input::Key(NamedKey::Backspace);
    if let Err(refusal) = lock.input(&erase_mark).await {
        // The command has just ended, so the mark must be erased from the shell's line instead.
        (refusal.code == Code::Stale).then_some(()).ok_or(refusal)?;
        lock.refresh().await?;
        lock.input(&erase_mark).await?;
    }
    lock.context.mark_undone();
    lock.refresh().await?;
    Ok(!is_empty)
}

pub async fn erase(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    lock.press(&[Keystroke::ctrl('u')]).await
}

/// The line that the kernel last printed again, and its row counted from the start of the history.
fn last_reprint(snapshot: &PaneSnapshot) -> Option<(usize, String)> {
    let (screen, echo) = (&snapshot.evidence.screen, format!("{MARK}^R"));
    let row = screen.rows.iter().rposition(|row| row.text().ends_with(&echo))? + 1;
    let line = screen.rows.get(row).filter(|line| !line.is_blank())?;
    Some((screen.scrolled as usize + row, line.text()))
}
