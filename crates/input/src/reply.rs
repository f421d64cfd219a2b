//! Sends free text.

use std::time::Duration;

use detect::{Dialog, hints};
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
        let separator = draft::resolve(lock, reply.draft).await?;
        // A reply without words only sends the draft, such as an image. A space alone could not be
        // seen to arrive.
        if separator.is_empty() || !text.trim().is_empty() {
            text.insert_str(0, separator);
        } else {
            text.clear();
        }
    }
    if !reply.force {
        keep_from_survey(&lock.snapshot, &mut text)?;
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

/// Keeps an agent's survey from taking the end of `text` as its answer.
fn keep_from_survey(now: &PaneSnapshot, text: &mut String) -> Result<(), Refusal> {
    let keys = now.pane.agent.as_ref().and_then(|_| hints::survey_keys(&now.evidence.screen));
    let is_key = |c: char| keys.iter().flatten().any(|key| key.eq_ignore_ascii_case(&c));
    if text.trim().parse().is_ok_and(is_key) {
        return Err(Code::DialogOpen
            .because("the agent shows a survey, which would take this as its answer; add a word"));
    }
    if text.ends_with(is_key) {
        text.push(' ');
    }
    Ok(())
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
