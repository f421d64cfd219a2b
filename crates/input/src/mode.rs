//! Switches an agent to another mode, and confirms the switch.

use std::time::Duration;

use detect::Keys;
use model::{Code, Keystroke, Line, Refusal, Status, UNNAMED_MODE};
use watch::PaneSnapshot;

use crate::lock::PaneLock;

/// How long an agent gets to name its new mode.
const SWITCH_TIMEOUT: Duration = Duration::from_secs(3);

/// A screen that is half drawn names no mode either, so the unnamed mode must last this long.
const UNNAMED_MODE_TIME: Duration = Duration::from_millis(150);

/// Agents name their mode in or around the input box, within this many rows of text from the end.
const FOOTER_ROWS: usize = 6;

/// Switches to the mode `wanted`, or else to the next mode.
pub async fn switch(lock: &mut PaneLock<'_>, wanted: Option<&str>) -> Result<(), Refusal> {
    let no_modes = || Code::BadRequest.because("no key is known that switches this program's mode");
    let key = agent_keys(lock)?.mode.ok_or_else(no_modes)?;
    check_no_dialog(lock)?;
    if let Some(wanted) = wanted {
        return switch_to(lock, key, wanted).await;
    }
    let before = footer_letters(&lock.snapshot);
    press_until(lock, key, |now| footer_letters(now) != before).await
}

async fn switch_to(lock: &mut PaneLock<'_>, key: Keystroke, wanted: &str) -> Result<(), Refusal> {
    let (cycle, pane) = (Cycle::of(&lock.snapshot), &lock.snapshot.pane);
    if cycle.position(wanted).is_none() {
        return Err(Code::BadRequest.because(match pane.modes() {
            [] => "this agent's modes are not known by name".to_owned(),
            modes => format!("this agent's modes are {}", modes.join(", ")),
        }));
    }
    let unnamed = || Code::BadRequest.because("the agent does not show which mode it is in");
    let first = pane.current_mode().ok_or_else(unnamed)?.to_owned();
    // An agent at work would use the freedom of a mode that is only passed through.
    if let Some(freer) = cycle.freer_between(&first, wanted)
        && pane.status == Status::Running
    {
        return Err(Code::Stale.because(format!(
            "the way to {wanted} leads through {freer}, so stop the agent or let it finish first"
        )));
    }

    let (mut now, mut seen) = (first.clone(), Vec::new());
    while now != wanted && !seen.contains(&now) {
        seen.push(now.clone());
        now = next_mode(lock, key, &now).await?;
    }
    if now == wanted {
        return Ok(());
    }
    let missing = format!("this agent does not offer {wanted}");
    if now == first {
        lock.context.mark_undone();
        return Err(Code::BadRequest.because(format!("{missing}, and is in {first} as before")));
    }
    // The key does not lead back to the first mode, as it does not to Gemini CLI's YOLO.
    let round = seen.iter().skip_while(|mode| **mode != now);
    let strictest = round.min_by_key(|mode| cycle.freedom(mode).unwrap_or(u8::MAX));
    for _ in &seen {
        if Some(&now) != strictest {
            now = next_mode(lock, key, &now).await?;
        }
    }
    Err(Code::Unconfirmed.because(format!("{missing} or a way back to {first}, and is in {now}")))
}

/// Presses the key in the mode `before`, and returns the mode that follows.
async fn next_mode(
    lock: &mut PaneLock<'_>,
    key: Keystroke,
    before: &str,
) -> Result<String, Refusal> {
    let job = lock.snapshot.pane.job.clone();
    let is_other = |now: &PaneSnapshot| now.pane.current_mode().is_some_and(|mode| mode != before);
    let step = async {
        press_until(lock, key, |now| is_other(now) || now.pane.prompt.is_some()).await?;
        if lock.snapshot.pane.current_mode() == Some(UNNAMED_MODE) {
            lock.wait_for(UNNAMED_MODE_TIME, |now| now.pane.mode.is_some() && is_other(now))
                .await?;
        }
        check_no_dialog(lock)?;
        let pane = &lock.snapshot.pane;
        let mode = pane.current_mode().filter(|mode| pane.job == job && *mode != before);
        mode.map(str::to_owned).ok_or_else(no_other_mode)
    };
    step.await.map_err(|Refusal { code, error }| {
        code.because(format!("{error}; the last mode that it showed is {before}"))
    })
}

async fn press_until(
    lock: &mut PaneLock<'_>,
    key: Keystroke,
    has_switched: impl FnMut(&PaneSnapshot) -> bool,
) -> Result<(), Refusal> {
    lock.press(&[key]).await?;
    let pane = &lock.snapshot.pane;
    lock.watcher.annotate(pane, |annotations| annotations.switched_mode = Some(pane.job.clone()));
    lock.wait_for(SWITCH_TIMEOUT, has_switched).await?.then_some(()).ok_or_else(no_other_mode)
}

fn no_other_mode() -> Refusal {
    Code::Unconfirmed.because("the key to switch was pressed, but the agent shows no other mode")
}

/// In Claude Code's dialog for an edit, Shift-Tab allows that edit and all later edits.
fn check_no_dialog(lock: &PaneLock<'_>) -> Result<(), Refusal> {
    let open = || Code::DialogOpen.because("a dialog or a menu is open; answer it first");
    lock.snapshot.pane.accepts_text.then_some(()).ok_or_else(open)
}

/// The name and the freedom of each mode that an agent's key reaches, in the key's order.
struct Cycle(Vec<(String, u8)>);

impl Cycle {
    fn of(PaneSnapshot { verdict, pane, .. }: &PaneSnapshot) -> Self {
        let modes = verdict.agent.iter().flat_map(|profile| &profile.modes);
        let reachable = modes.filter(|mode| pane.modes().contains(&mode.name));
        Self(reachable.map(|mode| (mode.name.clone(), mode.freedom)).collect())
    }

    fn position(&self, mode: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name == mode)
    }

    fn freedom(&self, mode: &str) -> Option<u8> {
        Some(self.0[self.position(mode)?].1)
    }

    /// A mode on the way from `first` to `wanted` that allows more than both of them.
    fn freer_between(&self, first: &str, wanted: &str) -> Option<&str> {
        let allowed = self.freedom(first).max(self.freedom(wanted))?;
        let onward = self.0.iter().cycle().skip(self.position(first).unwrap_or(0));
        let mut way = onward.take(self.0.len()).take_while(|(name, _)| name != wanted);
        way.find(|(_, freedom)| *freedom > allowed).map(|(name, _)| name.as_str())
    }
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
