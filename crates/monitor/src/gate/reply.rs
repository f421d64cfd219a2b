//! Sends free text.

use std::time::Duration;

use model::{Code, NamedKey, Refusal, Reply};
use tmux::Input;

use super::turn::Turn;
use crate::Sight;

/// The longest line that the kernel collects in canonical mode. It drops the rest.
const CANONICAL_LINE_BYTES: usize = if cfg!(target_os = "linux") { 4095 } else { 1023 };

/// Some programs take an Enter that comes right behind a paste as part of it.
const ENTER_GAP: Duration = Duration::from_millis(200);

pub async fn send(turn: &mut Turn<'_>, reply: &Reply) -> Result<(), Refusal> {
    turn.check_takes_input()?;
    if !turn.sight.pane.accepts_text && !reply.force {
        return Err(Code::DialogOpen
            .because("a dialog is open, and text could choose an option; answer it first"));
    }
    let text = reply.text.replace("\r\n", "\n").replace('\r', "\n");
    if !reply.enter && text.contains('\n') && !takes_paste_whole(&turn.sight) {
        return Err(Code::BadRequest.because(
            "this program would run the lines one by one; send one line, or send them with Enter",
        ));
    }
    if turn.sight.evidence.tty.is_some_and(|tty| tty.canonical) {
        return send_lines(turn, text, reply.enter).await;
    }
    let before = turn.sight.pane.clone();
    turn.input(&Input::Paste(text)).await?;
    if reply.enter {
        tokio::time::sleep(ENTER_GAP).await;
        let now = turn.look().await?;
        if now.pane.job != before.job
            || (now.pane.accepts_text != before.accepts_text && !reply.force)
        {
            return Err(Code::Unconfirmed
                .because("the text went in, but then the pane changed, so Enter was not pressed"));
        }
        turn.input(&Input::Key(NamedKey::Enter)).await?;
    }
    Ok(())
}

/// For a program that the kernel collects lines for: text and Enter go in one step.
async fn send_lines(turn: &Turn<'_>, mut text: String, enter: bool) -> Result<(), Refusal> {
    if text.lines().any(|line| line.len() > CANONICAL_LINE_BYTES) {
        return Err(Code::TooLarge.because(format!(
            "this program's terminal would cut a line at {CANONICAL_LINE_BYTES} bytes"
        )));
    }
    if enter {
        text.push('\n');
    }
    turn.input(&Input::Typed(text)).await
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
