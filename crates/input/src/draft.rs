//! Keeps a reply from being joined to unsent text in the pane, unless the sender asked for that.

use std::time::Duration;

use model::{Code, DraftPolicy, Keystroke, NamedKey, Refusal};
use tmux::Input;
use watch::PaneSnapshot;

use crate::{lock::PaneLock, typed_ahead};

/// How long a program gets to show what a key did to the draft.
const KEY_TIMEOUT: Duration = Duration::from_secs(2);

/// How long a shell gets to draw its prompt, and to show that there was nothing to erase.
const PROMPT_TIMEOUT: Duration = Duration::from_millis(700);

/// Deals with any unsent text in the pane as `policy` says. Returns the separator that must go
/// before the reply's text.
pub async fn resolve(
    lock: &mut PaneLock<'_>,
    policy: Option<DraftPolicy>,
) -> Result<&'static str, Refusal> {
    if policy.is_none() {
        let_settle(lock).await?;
    }
    let unseen = || {
        Code::DraftPresent.because(
            "unsent text may stand in the pane; look at it, and choose to append or to replace",
        )
    };
    if typed_ahead::is_possible(lock) {
        return match policy {
            None if typed_ahead::is_there(lock).await? => Err(unseen()),
            Some(DraftPolicy::Replace) => typed_ahead::erase(lock).await.map(|()| ""),
            _ => Ok(""),
        };
    }
    if lock.snapshot.pane.draft.is_none() && !lock.snapshot.verdict.is_draft_unsure {
        return Ok("");
    }
    match policy {
        None if lock.snapshot.pane.returned_reply.is_some() => erase(lock).await.map(|()| ""),
        None if lock.snapshot.pane.draft.is_none() => Err(unseen()),
        None => Err(Code::DraftPresent
            .because("unsent text stands in the pane; choose to append to it or to replace it")),
        Some(DraftPolicy::Replace) => erase(lock).await.map(|()| ""),
        Some(DraftPolicy::Append) if lock.snapshot.verdict.keys.is_none() => {
            go_to_end(lock).await.map(|()| "")
        }
        Some(DraftPolicy::Append) => lock.press(&[Keystroke::ctrl('e')]).await.map(|()| " "),
    }
}

/// Waits a moment for a short command to end, and for its shell to draw a prompt.
async fn let_settle(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let before = lock.snapshot.pane.clone();
    if typed_ahead::is_possible(lock) {
        lock.wait_for(typed_ahead::delay(lock), |now| !now.verdict.may_be_typed_ahead).await?;
    }
    let is_unseen = |now: &PaneSnapshot| now.pane.draft.is_none() && now.verdict.is_draft_unsure;
    if is_unseen(&lock.snapshot) {
        lock.wait_for(PROMPT_TIMEOUT, |now| !is_unseen(now)).await?;
    }
    let now = &lock.snapshot.pane;
    match (&now.agent, &now.prompt, now.accepts_text)
        == (&before.agent, &before.prompt, before.accepts_text)
    {
        true => Ok(()),
        false => Err(Code::Stale.because("the pane has changed; look at it again")),
    }
}

/// Moves the cursor to the end of the draft with a counted number of Right presses. Ctrl-E would be
/// text in vi mode, and in fish one press too many accepts a suggestion.
async fn go_to_end(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let job = lock.snapshot.pane.job.clone();
    while let steps @ 1.. = lock.snapshot.verdict.after_cursor {
        let (column, row) = lock.snapshot.evidence.screen.cursor;
        lock.input(&Input::Repeated(NamedKey::Right, steps)).await?;
        let is_there = |now: &PaneSnapshot| {
            let cursor = now.evidence.screen.cursor;
            now.pane.job == job
                && cursor != (column, row)
                && (now.verdict.after_cursor == 0 || cursor.1 != row)
        };
        if !lock.wait_for(KEY_TIMEOUT, is_there).await? {
            return Err(Code::Unconfirmed
                .because("the cursor would not go to the end of the draft, so nothing was sent"));
        }
    }
    Ok(())
}

/// Erases the draft a line at a time. Ctrl-C would erase it all at once, but also interrupts.
async fn erase(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let [end, kill] = ['e', 'u'].map(Keystroke::ctrl);
    // A busy program may read two keys at once and insert them as text that can't be seen. So the
    // key that empties the box comes last, and erases such text too.
    let keys = match lock.snapshot.verdict.keys {
        Some(_) => vec![end, NamedKey::Backspace.into(), NamedKey::Delete.into(), kill],
        None => vec![end, kill],
    };
    let job = lock.snapshot.pane.job.clone();
    while lock.snapshot.pane.draft.is_some() || lock.snapshot.verdict.is_draft_unsure {
        let before = (lock.snapshot.pane.draft.clone(), lock.snapshot.evidence.screen.cursor);
        let is_unsure = lock.snapshot.verdict.is_draft_unsure;
        lock.press(&keys).await?;
        // A capture in the middle of a redraw shows no input box, so such a capture is ignored.
        let has_moved = |now: &PaneSnapshot| {
            now.pane.accepts_text
                && (now.pane.draft != before.0 || now.evidence.screen.cursor != before.1)
        };
        let timeout = if is_unsure { PROMPT_TIMEOUT } else { KEY_TIMEOUT };
        let has_reacted =
            lock.wait_for(timeout, |now| now.pane.job != job || has_moved(now)).await?;
        if lock.snapshot.pane.job != job || !lock.snapshot.pane.accepts_text {
            return Err(Code::Unconfirmed
                .because("the pane changed while the draft was erased, so nothing was sent"));
        }
        if !has_reacted && is_unsure {
            lock.engine.note_empty_line(lock.snapshot.state.number);
            return Ok(());
        }
        if !has_reacted {
            return Err(Code::Unconfirmed.because("the draft would not go, so nothing was sent"));
        }
    }
    Ok(())
}
