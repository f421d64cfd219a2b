//! Sends free text.

use std::time::Duration;

use detect::Dialog;
use model::{Answer, Code, DraftPolicy, Refusal, Reply, Status};
use watch::PaneSnapshot;

use crate::{
    answer, draft, line, line_limit,
    lock::PaneLock,
    message,
    paste::{self, Confirm},
};

/// How long to wait for an agent's input box, which the agent erases for a moment to redraw it.
const REDRAW_TIMEOUT: Duration = Duration::from_millis(200);

pub async fn send(lock: &mut PaneLock<'_>, reply: &Reply) -> Result<(), Refusal> {
    lock.check_takes_input()?;
    if !reply.force {
        check_accepts_text(lock).await?;
    }
    let mut text = unix_lines(&reply.text);
    if !reply.enter && text.contains('\n') && !paste::keeps_line_ends(&lock.snapshot) {
        return Err(Code::BadRequest.because(
            "this program would run the lines one by one; send one line, or send them with Enter",
        ));
    }
    line_limit::check_alone(&lock.snapshot, &text)?;
    if !reply.force && reply.draft != Some(DraftPolicy::Replace) {
        line_limit::check_behind_echo(lock, &text).await?;
    }
    if !reply.force || reply.draft.is_some() {
        text.insert_str(0, draft::resolve(lock, reply.draft).await?);
    }
    let is_choice =
        lock.snapshot.verdict.dialog.as_ref().is_some_and(Dialog::takes_only_its_options);
    if is_choice && reply.enter && !reply.force && !text.trim().is_empty() {
        let answer = Answer { choices: Vec::new(), text: Some(text) };
        // The future is boxed, because `answer::give` may call this function again.
        return Box::pin(answer::give(lock, &answer)).await;
    }
    let confirm = if reply.force { Confirm::No } else { Confirm::OnScreen };
    let PaneSnapshot { pane, verdict, .. } = &*lock.snapshot;
    let has_input_box = pane.accepts_text && pane.prompt.is_none();
    match verdict.keys.as_ref().filter(|_| reply.enter && has_input_box) {
        Some(keys) => {
            let key = keys.submit;
            message::submit(lock, text, key, confirm).await
        }
        None => line::type_line(lock, text, reply.enter, confirm).await,
    }
}

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

async fn check_accepts_text(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let pane = lock.snapshot.pane.clone();
    let is_back = |now: &PaneSnapshot| now.pane.accepts_text && now.pane.job == pane.job;
    if pane.accepts_text || pane.prompt.is_none() && lock.wait_for(REDRAW_TIMEOUT, is_back).await? {
        return Ok(());
    }
    Err(Code::DialogOpen.because(match pane.status {
        Status::Waiting => "a dialog is open, and text could choose an option; answer it first",
        _ => "the program shows no place for text: it is still starting, or has another view open",
    }))
}
