//! Pastes a message into an agent's input box, submits the message, and confirms that it has left
//! the box.

use std::time::Duration;

use model::{Code, Keystroke, Pane, Refusal, Status};
use tokio::time::sleep;
use watch::{PaneSnapshot, SentReply, redact};

use crate::{
    lock::PaneLock,
    paste::{self, Confirm, ENTER_GAP},
};

/// How long an agent gets to take a message out of the box.
const SUBMIT_TIMEOUT: Duration = Duration::from_millis(1500);

/// How long to wait for the input box to come back. An agent that has just started may blank its
/// screen, and then draw the box again with the text.
const REDRAW_TIMEOUT: Duration = Duration::from_secs(2);

/// How many times the submit key may be pressed. An agent that is still starting drops the key.
const TRIES: u32 = 3;

/// A word that starts with one of these characters opens a list of completions, and Enter would
/// then choose a completion.
const COMPLETION_TRIGGERS: [char; 3] = ['@', '$', ':'];

pub async fn submit(
    lock: &mut PaneLock<'_>,
    text: String,
    key: Keystroke,
    confirm: Confirm,
) -> Result<(), Refusal> {
    lock.watcher.annotate(&lock.snapshot.pane, |annotations| annotations.last_reply = None);
    let is_alone = lock.snapshot.pane.draft.is_none();
    let pasted = paste::paste(lock, &with_last_word_closed(text.clone()), confirm).await?;
    sleep(ENTER_GAP).await;

    let is_ready = |now: &PaneSnapshot| now.pane.accepts_text && pasted.stands_in(now);
    for _ in 0..TRIES {
        let decided = |now: &PaneSnapshot| is_ready(now) || now.verdict.dialog.is_some();
        if !lock.wait_for(REDRAW_TIMEOUT, decided).await? || !is_ready(&lock.snapshot) {
            return Err(paste::changed());
        }
        let before = lock.snapshot.pane.clone();
        // The key may have opened a menu or a dialog, which a second press would answer: after a
        // slow slash command, or in a program whose dialogs we may not recognize.
        let may_repeat = before.agent.is_some()
            && before.draft.as_ref().is_some_and(|draft| !draft.starts_with('/'));
        lock.press(&[key]).await?;
        let timeout = SUBMIT_TIMEOUT * if may_repeat { 1 } else { 2 };
        if lock.wait_for_effect(timeout, |now| was_submitted(&before, &now.pane)).await? {
            if is_alone {
                remember(lock, before, text);
            }
            return Ok(());
        }
        if !may_repeat || lock.snapshot.pane.draft != before.draft {
            break;
        }
    }
    Err(Code::Unconfirmed
        .because("the text went in, but the agent was not seen to take it; look at its input box"))
}

/// Notes the reply, so that it is recognized if the agent puts it back in the box.
fn remember(lock: &PaneLock, before: Pane, mut text: String) {
    redact::text(&mut text, &lock.watcher.secrets());
    let reply = before.draft.map(|draft| SentReply { job: before.job, text, draft });
    lock.watcher.annotate(&lock.snapshot.pane, |annotations| annotations.last_reply = reply);
}

/// Adds a space if the end of the text would give Enter another meaning: a completion, or a new
/// line after a backslash. Agents trim the space.
fn with_last_word_closed(mut text: String) -> String {
    if last_word(&text).starts_with(COMPLETION_TRIGGERS) || text.ends_with('\\') {
        text.push(' ');
    }
    text
}

fn last_word(text: &str) -> &str {
    text.rsplit(char::is_whitespace).next().unwrap_or_default()
}

/// Whether the draft of `before` has been sent, and not just edited by the key.
fn was_submitted(before: &Pane, now: &Pane) -> bool {
    // This check comes first, since some agents hide their input box while they work.
    if now.status == Status::Running && before.status != Status::Running {
        return true;
    }
    if now.job != before.job || !now.accepts_text {
        // A slash command may also open a page that asks nothing, which changes the pane's
        // `reason`. A half-drawn screen leaves the `reason` as it was.
        let shows_other = now.status == Status::Waiting || now.reason != before.reason;
        return now.job != before.job || shows_other;
    }
    let has_moved_on = now.status != before.status || now.preview != before.preview;
    match (&before.draft, &now.draft) {
        (None, _) => has_moved_on,
        (Some(_), None) => true,
        // Other text may replace our draft at once: Claude Code puts a stashed draft back.
        (Some(ours), Some(other)) => {
            let start = &ours[..ours.len() - last_word(ours).len()];
            let is_edited = other.starts_with(if start.is_empty() { ours } else { start });
            has_moved_on && !is_edited
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_ending_that_would_capture_enter_gets_a_space() {
        for closed in ["ask @cart", "@", "use $skill", "hi :smi", r"C:\"] {
            assert_eq!(with_last_word_closed(closed.into()), format!("{closed} "));
        }
        for same in ["mail a@b.c", "ask @cart now", "/plan", ""] {
            assert_eq!(with_last_word_closed(same.into()), same);
        }
    }

    #[test]
    fn a_draft_that_the_key_only_edited_was_not_submitted() {
        let with = |draft: Option<&str>, preview: &str| Pane {
            draft: draft.map(str::to_owned),
            preview: vec![preview.to_owned()],
            accepts_text: true,
            ..Pane::default()
        };
        for (ours, now, preview, expected) in [
            ("ask @cart", None, "old", true),
            ("ask @cart", Some("stashed"), "new", true),
            ("ask @cart", Some("ask cart.js"), "new", false),
            ("@cart", Some("cart.js"), "old", false),
            ("hello", Some("hello\n"), "new", false),
        ] {
            let submitted = was_submitted(&with(Some(ours), "old"), &with(now, preview));
            assert_eq!(submitted, expected, "{ours} became {now:?}");
        }
    }
}
