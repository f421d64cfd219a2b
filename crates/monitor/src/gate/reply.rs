//! Sends free text.

use std::time::Duration;

use model::{Code, NamedKey, Refusal, Reply, Status};
use tmux::{CANONICAL_LINE_BYTES, Input};
use tokio::time::sleep;

use super::{draft, turn::Turn};
use crate::Sight;

/// Some programs take an Enter that comes right behind a paste as part of it.
pub const ENTER_GAP: Duration = Duration::from_millis(200);

/// How long an agent gets to show a paste in its input box.
const PASTE_TIME: Duration = Duration::from_secs(2);

/// How long it gets to take a message out of the box.
const SUBMIT_TIME: Duration = Duration::from_millis(1500);

/// An agent that is still starting drops Enter, and a list of completions takes one for itself.
const ENTERS: usize = 3;

pub async fn send(turn: &mut Turn<'_>, reply: &Reply) -> Result<(), Refusal> {
    turn.check_takes_input()?;
    if !reply.force {
        check_accepts_text(turn).await?;
    }
    let mut text = unix_lines(&reply.text);
    if !reply.enter && text.contains('\n') && !takes_paste_whole(&turn.sight) {
        return Err(Code::BadRequest.because(
            "this program would run the lines one by one; send one line, or send them with Enter",
        ));
    }
    check_line_length(&turn.sight, &text)?;
    if !reply.force || reply.draft.is_some() {
        text.insert_str(0, draft::settle(turn, reply.draft).await?);
    }
    let pane = &turn.sight.pane;
    if reply.enter && pane.agent.is_some() && pane.accepts_text {
        return submit(turn, text).await;
    }
    type_line(turn, text, reply.enter).await
}

pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

async fn check_accepts_text(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let pane = turn.sight.pane.clone();
    // An agent erases its input box for a moment to draw it again.
    let is_back = |sight: &Sight| sight.pane.accepts_text && sight.pane.job == pane.job;
    if pane.accepts_text || pane.prompt.is_none() && turn.wait_for(ENTER_GAP, is_back).await? {
        return Ok(());
    }
    Err(Code::DialogOpen.because(match pane.status {
        Status::Waiting => "a dialog is open, and text could choose an option; answer it first",
        _ => "the agent shows no input box: it is still starting, or has another view open",
    }))
}

/// Pastes a message into an agent's input box, and sees it leave.
async fn submit(turn: &mut Turn<'_>, mut text: String) -> Result<(), Refusal> {
    let before = turn.sight.pane.clone();
    let is_empty = text.trim().is_empty();
    // Before Enter, a backslash asks for a new line.
    if text.ends_with('\\') {
        text.push(' ');
    }
    turn.input(&Input::Paste(text)).await?;
    let shows = |sight: &Sight| sight.pane.draft != before.draft || sight.pane.job != before.job;
    let mut seen = is_empty || turn.wait_for(PASTE_TIME, shows).await?;
    sleep(ENTER_GAP).await;

    let takes_enter = |sight: &Sight| sight.pane.job == before.job && sight.pane.accepts_text;
    for _ in 0..ENTERS {
        let decided = |sight: &Sight| takes_enter(sight) || sight.verdict.dialog.is_some();
        if !turn.wait_for(ENTER_GAP, decided).await? || !takes_enter(&turn.sight) {
            return Err(changed());
        }
        let ours = turn.sight.pane.draft.clone().unwrap_or_default();
        seen |= turn.sight.pane.draft != before.draft;
        turn.input(&Input::Key(NamedKey::Enter)).await?;
        let left = |sight: &Sight| {
            let pane = &sight.pane;
            match takes_enter(sight) {
                true if pane.status == Status::Running && before.status != Status::Running => true,
                // Other text may take its place at once: Claude Code puts a stashed draft back.
                true if seen => !pane.draft.as_ref().is_some_and(|d| d.starts_with(stem(&ours))),
                true => pane.status != before.status || pane.preview != before.preview,
                false => pane.job != before.job || pane.status == Status::Waiting,
            }
        };
        // A slow slash command may be about to open a menu, which another Enter would answer.
        let once = ours.is_empty() || ours.starts_with('/');
        match turn.wait_for(SUBMIT_TIME * if once { 2 } else { 1 }, left).await {
            Ok(false) => {}
            // The message was a command to quit.
            Err(gone) if gone.code == Code::NotFound => return Ok(()),
            ended => return ended.map(drop),
        }
        let completed = stem(&ours).ends_with(['@', '$']);
        if once || !completed && turn.sight.pane.draft.as_ref() != Some(&ours) {
            break;
        }
    }
    Err(Code::Unconfirmed
        .because("the text went in, but the agent was not seen to take it; look at its input box"))
}

/// What a completion leaves of `draft`: all up to the first character of its last word.
fn stem(draft: &str) -> &str {
    let word = draft.rsplit(char::is_whitespace).next().unwrap_or_default();
    &draft[..draft.len() - word.len() + word.chars().next().map_or(0, char::len_utf8)]
}

fn changed() -> Refusal {
    Code::Unconfirmed
        .because("the text went in, but then the pane changed, so Enter was not pressed")
}

/// Types for any program, in the way that its terminal's mode asks for.
pub async fn type_line(turn: &mut Turn<'_>, mut text: String, enter: bool) -> Result<(), Refusal> {
    check_line_length(&turn.sight, &text)?;
    if is_canonical(&turn.sight) {
        text.extend(enter.then_some('\n'));
        return turn.input(&Input::Typed(text)).await;
    }
    let before = turn.sight.pane.clone();
    turn.input(&Input::Paste(text)).await?;
    if enter {
        sleep(ENTER_GAP).await;
        let now = &turn.look().await?.pane;
        if now.job != before.job || before.accepts_text && !now.accepts_text {
            return Err(changed());
        }
        turn.input(&Input::Key(NamedKey::Enter)).await?;
    }
    Ok(())
}

/// Whether the kernel collects lines for the program.
fn is_canonical(sight: &Sight) -> bool {
    sight.evidence.tty.is_some_and(|tty| tty.canonical)
}

fn check_line_length(sight: &Sight, text: &str) -> Result<(), Refusal> {
    if is_canonical(sight) && text.lines().any(|line| line.len() > CANONICAL_LINE_BYTES) {
        return Err(Code::TooLarge.because(format!(
            "this program's terminal would cut a line at {CANONICAL_LINE_BYTES} bytes"
        )));
    }
    Ok(())
}

/// Whether line ends in a paste stay text. Where tmux can't tell, only known programs count.
fn takes_paste_whole(sight: &Sight) -> bool {
    let known = match sight.state.command.as_str() {
        "zsh" | "fish" | "vim" | "nvim" | "nano" => true,
        // The bash that comes with macOS is too old.
        "bash" => cfg!(target_os = "linux"),
        _ => sight.pane.agent.is_some(),
    };
    sight.evidence.tty.is_some_and(|tty| !tty.canonical)
        && sight.state.bracketed_paste.unwrap_or(known)
}
