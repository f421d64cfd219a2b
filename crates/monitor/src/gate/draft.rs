//! Keeps a reply from joining text that stands unsent at the desk, unless that was asked for.

use std::time::Duration;

use model::{Code, DraftPolicy, Keystroke, NamedKey, Refusal};

use super::turn::Turn;

/// How long a program gets to show that a line of the draft is gone.
const ERASE_TIME: Duration = Duration::from_secs(2);

/// Makes way for a reply. Returns what must go before its text.
pub async fn settle(
    turn: &mut Turn<'_>,
    policy: Option<DraftPolicy>,
) -> Result<&'static str, Refusal> {
    if turn.sight.pane.draft.is_none() {
        return Ok("");
    }
    match policy {
        None => Err(Code::DraftPresent
            .because("unsent text stands in the pane; choose to append to it or to replace it")),
        Some(DraftPolicy::Replace) => erase(turn).await.map(|()| ""),
        // In fish, going to the end of the line would accept a suggestion.
        Some(DraftPolicy::Append) if turn.sight.pane.agent.is_none() => Ok(""),
        Some(DraftPolicy::Append) => turn.press(&[Keystroke::ctrl('e')]).await.map(|()| " "),
    }
}

/// Erases a line at a time. Ctrl-C would do it at once, but it also interrupts.
async fn erase(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let [end, kill] = ['e', 'u'].map(Keystroke::ctrl);
    let keys = match turn.sight.pane.agent {
        Some(_) => vec![end, kill, NamedKey::Backspace.into(), NamedKey::Delete.into()],
        None => vec![end, kill],
    };
    let job = turn.sight.pane.job.clone();
    while let Some(draft) = turn.sight.pane.draft.clone() {
        turn.press(&keys).await?;
        let before = (Some(draft), turn.sight.evidence.screen.cursor);
        let moved = |sight: &crate::Sight| {
            sight.pane.draft != before.0 || sight.evidence.screen.cursor != before.1
        };
        if !turn.wait_for(ERASE_TIME, moved).await? {
            return Err(Code::Unconfirmed.because("the draft would not go, so nothing was sent"));
        }
        if turn.sight.pane.job != job || !turn.sight.pane.accepts_text {
            return Err(Code::Unconfirmed
                .because("the pane changed while the draft was erased, so nothing was sent"));
        }
    }
    Ok(())
}
