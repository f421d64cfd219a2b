//! Switches an agent to its next mode, and confirms the switch.

use std::time::Duration;

use detect::Keys;
use model::{Code, Line, Refusal};
use watch::PaneSnapshot;

use crate::lock::PaneLock;

/// How long an agent gets to name its new mode.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(3);

/// Agents name their mode in or around the input box, within this many rows of text from the end.
const FOOTER_ROWS: usize = 6;

pub async fn switch(lock: &mut PaneLock<'_>) -> Result<(), Refusal> {
    let no_modes = || Code::BadRequest.because("no key is known that switches this program's mode");
    let key = agent_keys(lock)?.mode.ok_or_else(no_modes)?;
    // In Claude Code's dialog for an edit, Shift-Tab allows that edit and all later edits.
    if !lock.snapshot.pane.accepts_text {
        return Err(Code::DialogOpen.because("a dialog or a menu is open; answer it first"));
    }
    let before = footer_letters(&lock.snapshot);
    lock.press(&[key]).await?;
    let pane = &lock.snapshot.pane;
    lock.watcher.annotate(pane, |annotations| annotations.switched_mode = Some(pane.job.clone()));
    if !lock.wait_for(SWITCH_TIMEOUT, |now| footer_letters(now) != before).await? {
        return Err(Code::Unconfirmed
            .because("the key to switch was pressed, but the agent shows no other mode"));
    }
    Ok(())
}

pub fn agent_keys(lock: &PaneLock<'_>) -> Result<Keys, Refusal> {
    let keys = lock.snapshot.verdict.keys.clone();
    keys.ok_or_else(|| Code::BadRequest.because("no agent runs in this pane"))
}

/// The letters in the screen's last rows. Other characters are left out, since timers and spinners
/// change by themselves.
fn footer_letters(snapshot: &PaneSnapshot) -> String {
    let rows = snapshot.evidence.screen.rows.iter().rev().filter(|row| !row.is_blank());
    let chars = rows.take(FOOTER_ROWS).flat_map(Line::chars);
    chars.map(|(c, _)| c).filter(|c| c.is_alphabetic()).collect()
}
