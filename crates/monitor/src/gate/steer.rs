//! Interrupts an agent or switches its mode, with the keys that this agent takes.

use model::{Agent, Code, NamedKey, Refusal, Status};

use super::turn::Turn;

pub async fn interrupt(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let presses = if agent(turn)? == Agent::Opencode { 2 } else { 1 };
    // At rest, Escape would clear a draft or open a menu. In a dialog, it would be an answer.
    if turn.sight.pane.status != Status::Running {
        return Err(Code::Stale.because("the agent is not working now, so nothing was pressed"));
    }
    turn.press(&vec![NamedKey::Escape.into(); presses]).await
}

pub async fn switch_mode(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    let key = if agent(turn)? == Agent::Opencode { NamedKey::Tab } else { NamedKey::BackTab };
    // In Claude Code's dialog for an edit, Shift-Tab allows that one and all later ones.
    if !turn.sight.pane.accepts_text {
        return Err(Code::DialogOpen.because("a dialog or a menu is open; answer it first"));
    }
    turn.press(&[key.into()]).await
}

fn agent(turn: &Turn<'_>) -> Result<Agent, Refusal> {
    turn.sight.pane.agent.ok_or_else(|| Code::BadRequest.because("no agent runs in this pane"))
}
