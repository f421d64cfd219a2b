//! Answers a prompt: one key at a time, each only while the same showing is on screen.

use std::time::Duration;

use detect::{
    Dialog,
    plan::{Move, Plan},
};
use model::{Answer, Code, Keystroke, NamedKey, Refusal, Reply, Timestamp};
use tmux::Input;
use tokio::time::sleep;

use super::{reply, turn::Turn};
use crate::Sight;

/// Agents drop the keys that come in a dialog's first moments.
const FRESH_DIALOG: Duration = Duration::from_millis(500);

/// How long a program gets to show what a key did. A loaded machine needs seconds.
const PATIENCE: Duration = Duration::from_secs(4);

/// How long a program gets to act on a single letter, before it is taken to want Enter as well.
const HOTKEY_TIME: Duration = Duration::from_millis(500);

pub async fn give(turn: &mut Turn<'_>, answer: &Answer) -> Result<(), Refusal> {
    turn.check_takes_input()?;
    let id = prompt_id(&turn.sight).ok_or_else(gone)?.to_owned();
    let mut dialog = settled(turn, &id, |_| true).await?;
    let mut plan = Plan::new(&dialog, answer)?;
    let age = Timestamp::now().since(turn.sight.pane.since);
    if !dialog.is_line() && age < FRESH_DIALOG {
        sleep(FRESH_DIALOG - age).await;
        turn.look().await?;
        dialog = settled(turn, &id, |_| true).await?;
    }
    loop {
        match plan.next(&dialog)? {
            Move::Wait => {}
            Move::Prepare(key) => turn.press(&[key]).await?,
            Move::Fill(text) => {
                turn.input(&Input::Paste(reply::unix_lines(&text))).await?;
                sleep(reply::ENTER_GAP).await;
            }
            Move::Commit(key) => return commit(turn, &id, &dialog, key).await,
            Move::CommitThenSay(key, text) => {
                commit(turn, &id, &dialog, key).await?;
                return say(turn, text).await;
            }
            Move::Line(text) => {
                reply::type_line(turn, text, true).await?;
                return confirm(turn, &id, &dialog).await;
            }
            Move::Word(word) => return type_word(turn, &id, &dialog, word).await,
        }
        let before = dialog;
        dialog = settled(turn, &id, |now| now.differs_in_state(&before)).await?;
    }
}

fn prompt_id(sight: &Sight) -> Option<&str> {
    sight.pane.prompt.as_ref().map(|prompt| prompt.id.as_str())
}

fn gone() -> Refusal {
    Code::Stale.because("that prompt is no longer open; look again")
}

/// The dialog of showing `id`, once it is drawn whole and is `ready`.
async fn settled(
    turn: &mut Turn<'_>,
    id: &str,
    ready: impl Fn(&Dialog) -> bool,
) -> Result<Dialog, Refusal> {
    let decided = |sight: &Sight| {
        prompt_id(sight) != Some(id) || sight.verdict.dialog.as_ref().is_some_and(&ready)
    };
    if !decided(&turn.sight) && !turn.wait_for(PATIENCE, decided).await? {
        return Err(Code::DialogOpen.because("the dialog did not react; look at the pane"));
    }
    turn.sight
        .verdict
        .dialog
        .clone()
        .filter(|_| prompt_id(&turn.sight) == Some(id))
        .ok_or_else(gone)
}

async fn commit(
    turn: &mut Turn<'_>,
    id: &str,
    dialog: &Dialog,
    key: Keystroke,
) -> Result<(), Refusal> {
    turn.press(&[key]).await?;
    confirm(turn, id, dialog).await
}

/// Waits for the prompt to go. Nothing is sent again: a late key would answer the next prompt.
async fn confirm(turn: &mut Turn<'_>, id: &str, dialog: &Dialog) -> Result<(), Refusal> {
    let answered = |sight: &Sight| {
        let asked_again =
            sight.verdict.dialog.as_ref().is_some_and(|d| d.has_moved_on_from(dialog));
        prompt_id(sight) != Some(id) || asked_again
    };
    let answered = turn.wait_for(PATIENCE, answered).await;
    if prompt_id(&turn.sight) == Some(id) {
        turn.engine.retire_prompt(turn.sight.state.number);
    }
    match answered {
        Ok(true) => Ok(()),
        // The answer ended the program, and the pane with it.
        Err(refusal) if refusal.code == Code::NotFound => Ok(()),
        Err(refusal) => Err(refusal),
        Ok(false) => Err(Code::Unconfirmed
            .because("the answer went out, but the prompt is still there; look at the pane")),
    }
}

async fn type_word(
    turn: &mut Turn<'_>,
    id: &str,
    dialog: &Dialog,
    word: String,
) -> Result<(), Refusal> {
    turn.input(&Input::Typed(word)).await?;
    let taken = turn.wait_for(HOTKEY_TIME, |sight| prompt_id(sight) != Some(id)).await;
    if taken == Ok(false) {
        turn.input(&Input::Key(NamedKey::Enter)).await?;
    }
    confirm(turn, id, dialog).await
}

/// Sends the reason for a refusal, once the agent's input box is back.
async fn say(turn: &mut Turn<'_>, text: String) -> Result<(), Refusal> {
    let stopped =
        |sight: &Sight| sight.pane.accepts_text && sight.pane.status != model::Status::Running;
    let job = turn.sight.pane.job.clone();
    turn.wait_for(PATIENCE / 2, stopped).await?;
    if turn.sight.pane.job != job || turn.sight.pane.agent.is_none() {
        return Err(Code::Unconfirmed.because("the agent left before it could be told why"));
    }
    reply::send(turn, &Reply { text, enter: true, draft: None, force: false }).await
}
