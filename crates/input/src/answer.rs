//! Answers a prompt one key at a time. Each key is pressed only while the same prompt is on screen.

use std::time::Duration;

use detect::{
    Dialog,
    plan::{Move, Plan},
};
use model::{Answer, ChoiceRole, Code, Keystroke, NamedKey, Prompt, Refusal, Reply, Timestamp};
use tmux::Input;
use tokio::time::sleep;
use watch::PaneSnapshot;

use crate::{
    echo::Echo,
    line,
    lock::PaneLock,
    paste::{Confirm, ENTER_GAP},
    reply,
};

/// How old a dialog must be before it gets keys. Agents drop keys in a dialog's first moments.
const FRESH_DIALOG: Duration = Duration::from_millis(500);

/// How long a program gets to show what a key did. A loaded machine needs seconds.
const REACTION_TIMEOUT: Duration = Duration::from_secs(4);

/// How long a program gets to act on a single letter, before we assume that it wants Enter too.
const HOTKEY_TIMEOUT: Duration = Duration::from_millis(500);

pub async fn give(lock: &mut PaneLock<'_>, answer: &Answer) -> Result<(), Refusal> {
    let (mut id, mut dialog) = open_prompt(lock).await?;
    let mut plan = Plan::new(&dialog, answer)?;
    loop {
        match plan.next(&dialog)? {
            Move::Wait => {}
            Move::Finish => {
                // The form stays open, and its next answer needs a new id.
                lock.engine.retire_prompt(lock.snapshot.state.number);
                let is_retired = |now: &PaneSnapshot| prompt_id(now) != Some(&id);
                return lock.wait_for(REACTION_TIMEOUT, is_retired).await.map(drop);
            }
            Move::Prepare(key) => lock.press(&[key]).await?,
            Move::Fill(text) => {
                lock.input(&Input::Paste(reply::unix_lines(&text))).await?;
                sleep(ENTER_GAP).await;
            }
            Move::Commit(key) => {
                let asked = lock.snapshot.pane.prompt.clone();
                commit(lock, &id, &dialog, key).await?;
                let is_denial = |at: &usize| {
                    asked.as_ref().is_some_and(|prompt| {
                        prompt
                            .options
                            .get(*at)
                            .is_some_and(|option| option.role == ChoiceRole::Deny)
                    })
                };
                if answer.choices.iter().any(is_denial) {
                    finish_denial(lock, String::new()).await?;
                }
                return Ok(());
            }
            Move::CommitThenSay(key, text) => {
                commit(lock, &id, &dialog, key).await?;
                if finish_denial(lock, text.clone()).await? {
                    return Ok(());
                }
                return say(lock, text).await;
            }
            Move::Line(text) => {
                let unread = lock.snapshot.pane.prompt.clone();
                line::type_line(lock, text, true, Confirm::OnScreen).await?;
                return confirm(lock, &id, &dialog, unread).await;
            }
            Move::Word(word) => return type_word(lock, &id, &dialog, word).await,
        }
        let before = dialog;
        dialog = match settled(lock, &id, |now| now.differs_in_state(&before)).await {
            // A list that our own key has scrolled shows other options, and so is a new prompt.
            Err(refusal) if refusal.code == Code::Stale => {
                let now = prompt_id(&lock.snapshot).zip(lock.snapshot.verdict.dialog.as_ref());
                let (new_id, now) =
                    now.filter(|(_, now)| plan.follow(&before, now)).ok_or(refusal)?;
                id = new_id.to_owned();
                now.clone()
            }
            settled => settled?,
        };
    }
}

/// Closes the prompt with Escape. The prompt is checked first, because without a prompt Escape
/// would stop the agent's turn.
pub async fn cancel(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let (id, dialog) = open_prompt(lock).await?;
    commit(lock, &id, &dialog, NamedKey::Escape.into()).await
}

/// The id and dialog of the pane's prompt, once the dialog is old enough to take keys.
async fn open_prompt(lock: &mut PaneLock<'_>) -> Result<(String, Dialog), Refusal> {
    lock.check_takes_input()?;
    let id = prompt_id(&lock.snapshot).ok_or_else(gone)?.to_owned();
    let mut dialog = settled(lock, &id, |_| true).await?;
    let age = Timestamp::now().since(lock.snapshot.pane.since);
    if !dialog.is_line() && age < FRESH_DIALOG {
        sleep(FRESH_DIALOG - age).await;
        lock.refresh().await?;
        dialog = settled(lock, &id, |_| true).await?;
    }
    Ok((id, dialog))
}

/// The prompt's id from detection. Unlike the public id, this id stays the same while the program
/// reads our keys.
fn prompt_id(snapshot: &PaneSnapshot) -> Option<&str> {
    snapshot.verdict.prompt.as_ref().map(|prompt| prompt.id.as_str())
}

fn gone() -> Refusal {
    Code::Stale.because("that prompt is no longer open; look again")
}

/// The dialog of prompt `id`, once the dialog is fully drawn and `ready` accepts it.
async fn settled(
    lock: &mut PaneLock<'_>,
    id: &str,
    ready: impl Fn(&Dialog) -> bool,
) -> Result<Dialog, Refusal> {
    let decided = |snapshot: &PaneSnapshot| {
        prompt_id(snapshot) != Some(id) || snapshot.verdict.dialog.as_ref().is_some_and(&ready)
    };
    if !decided(&lock.snapshot) && !lock.wait_for(REACTION_TIMEOUT, decided).await? {
        return Err(Code::DialogOpen.because("the dialog did not react; look at the pane"));
    }
    lock.snapshot
        .verdict
        .dialog
        .clone()
        .filter(|_| prompt_id(&lock.snapshot) == Some(id))
        .ok_or_else(gone)
}

async fn commit(
    lock: &mut PaneLock<'_>,
    id: &str,
    dialog: &Dialog,
    key: Keystroke,
) -> Result<(), Refusal> {
    lock.press(&[key]).await?;
    confirm(lock, id, dialog, None).await
}

/// Waits for the prompt to close. No key is sent again, because a late key would answer the next
/// prompt.
///
/// If the answer was a line of text, `unread` is the public prompt from before the line was typed.
/// The public prompt gets a new id once the program has read the line. That tells a question that
/// is asked again from a question that was not answered.
async fn confirm(
    lock: &mut PaneLock<'_>,
    id: &str,
    dialog: &Dialog,
    unread: Option<Prompt>,
) -> Result<(), Refusal> {
    let answered = |snapshot: &PaneSnapshot| {
        let asked_again =
            snapshot.verdict.dialog.as_ref().is_some_and(|d| d.has_moved_on_from(dialog));
        let prompts = unread.as_ref().zip(snapshot.pane.prompt.as_ref());
        let was_read = prompts.is_some_and(|(unread, now)| unread.id != now.id);
        prompt_id(snapshot) != Some(id) || asked_again || was_read
    };
    let answered = lock.wait_for_effect(REACTION_TIMEOUT, answered).await;
    if prompt_id(&lock.snapshot) == Some(id) {
        lock.engine.retire_prompt(lock.snapshot.state.number);
    }
    if !answered? {
        return Err(Code::Unconfirmed
            .because("the answer went out, but the prompt is still there; look at the pane"));
    }
    Ok(())
}

/// Types a word whose first letter may be a hotkey. The rest of the word, and then Enter, follow
/// only while the typed text still shows unsent at the same prompt.
async fn type_word(
    lock: &mut PaneLock<'_>,
    id: &str,
    dialog: &Dialog,
    word: String,
) -> Result<(), Refusal> {
    let before = lock.snapshot.clone();
    let unread = before.pane.prompt.clone();
    // A program that has read its key restores the terminal's mode, even if it then prints nothing.
    let was_read = |now: &PaneSnapshot| now.evidence.tty != before.evidence.tty;
    let is_gone = |now: &PaneSnapshot| prompt_id(now) != Some(id) || was_read(now);
    let (mut typed, mut has_reacted) = (0, false);
    for end in [word.ceil_char_boundary(1), word.len()] {
        lock.input(&Input::Typed(word[typed..end].to_owned())).await?;
        typed = end;
        let echo = Echo::new(&word[..end], &before.evidence.screen);
        let stands = |now: &PaneSnapshot| !is_gone(now) && echo.shows_in(&now.evidence.screen);
        has_reacted =
            lock.wait_for(REACTION_TIMEOUT, |now| is_gone(now) || stands(now)).await == Ok(true);
        // A program may echo a hotkey before acting on it, so the echo must stay for a while.
        let is_unsent = has_reacted
            && lock.wait_for(HOTKEY_TIMEOUT, |now| !stands(now)).await == Ok(false)
            && stands(lock.refresh().await?);
        if !is_unsent {
            break;
        }
        if end == word.len() {
            lock.input(&Input::Key(NamedKey::Enter)).await?;
            return confirm(lock, id, dialog, unread).await;
        }
    }
    if was_read(&lock.snapshot) && prompt_id(&lock.snapshot) == Some(id) {
        lock.engine.retire_prompt(lock.snapshot.state.number);
        return Ok(());
    }
    // If the word appeared and then went away, the program took the word, even if the same question
    // follows.
    confirm(lock, id, dialog, unread.filter(|_| has_reacted)).await
}

/// If a denial has opened a field for the reason, fills in and confirms that field. Returns whether
/// there was such a field.
async fn finish_denial(lock: &mut PaneLock<'_>, reason: String) -> Result<bool, Refusal> {
    let field = lock.snapshot.verdict.dialog.clone().filter(Dialog::is_empty_reason_field);
    let Some((field, id)) = field.zip(prompt_id(&lock.snapshot).map(str::to_owned)) else {
        return Ok(false);
    };
    match reason.is_empty() {
        true => lock.press(&[NamedKey::Enter.into()]).await?,
        false => line::type_line(lock, reason, true, Confirm::OnScreen).await?,
    }
    confirm(lock, &id, &field, None).await.map(|()| true)
}

/// Sends the reason for a denial as a reply, once the agent's input box is back.
async fn say(lock: &mut PaneLock<'_>, text: String) -> Result<(), Refusal> {
    let stopped = |snapshot: &PaneSnapshot| {
        snapshot.pane.accepts_text && snapshot.pane.status != model::Status::Running
    };
    let job = lock.snapshot.pane.job.clone();
    lock.wait_for(REACTION_TIMEOUT / 2, stopped).await?;
    if lock.snapshot.pane.job != job || lock.snapshot.pane.agent.is_none() {
        return Err(Code::Unconfirmed.because("the agent left before it could be told why"));
    }
    let said = reply::send(lock, &Reply { text, enter: true, draft: None, force: false }).await;
    said.map_err(|refusal| match refusal.code {
        Code::Unconfirmed => refusal,
        _ => Code::Unconfirmed
            .because(format!("it was denied, but the reason was not sent: {refusal}")),
    })
}
