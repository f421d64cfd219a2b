//! Types a line for any program, in the way that suits the terminal's mode.

use std::time::Duration;

use model::{Code, NamedKey, Refusal};
use tmux::Input;
use tokio::time::sleep;
use watch::PaneSnapshot;

use crate::{
    lock::PaneLock,
    open_lines,
    paste::{self, Confirm, ENTER_GAP},
};

/// How long a program gets to react to Enter.
const ENTER_TIMEOUT: Duration = Duration::from_secs(3);

pub async fn type_line(
    lock: &mut PaneLock<'_>,
    mut text: String,
    enter: bool,
    confirm: Confirm,
) -> Result<(), Refusal> {
    if open_lines::is_canonical(&lock.snapshot) {
        text.extend(enter.then_some('\n'));
        return lock.input(&Input::Typed(text)).await;
    }
    let first = lock.snapshot.clone();
    let pasted = paste::paste(lock, &text, confirm).await?;
    if !enter {
        return Ok(());
    }
    sleep(ENTER_GAP).await;
    let now = lock.refresh().await?;
    // A program that wanted a single key has moved on, and its next question would get the Enter.
    let asks_anew = !pasted.was_seen() && first.pane.prompt.is_none() && now.pane.prompt.is_some();
    let has_gone_on =
        confirm == Confirm::OnScreen && (asks_anew || now.evidence.tty != first.evidence.tty);
    if !pasted.stands_in(now) || has_gone_on || first.pane.accepts_text && !now.pane.accepts_text {
        return Err(paste::changed());
    }
    let before = lock.snapshot.clone();
    lock.input(&Input::Key(NamedKey::Enter)).await?;
    let reacted = |now: &PaneSnapshot| {
        now.pane.job != before.pane.job || now.evidence.screen != before.evidence.screen
    };
    if pasted.was_seen() && !lock.wait_for_effect(ENTER_TIMEOUT, reacted).await? {
        return Err(Code::Unconfirmed.because(
            "the text and Enter went in, but the program did not react; look at the pane",
        ));
    }
    Ok(())
}
