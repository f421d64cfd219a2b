//! Pastes text into a program that reads key by key, and sees the program take it.

use std::time::Duration;

use model::{Code, JobId, PromptKind, Refusal, Status};
use tmux::Input;
use watch::{PaneSnapshot, redact};

use crate::{
    echo::{self, Echo},
    lock::PaneLock,
};

/// Some programs take an Enter that comes right behind a paste as part of it.
pub const ENTER_GAP: Duration = Duration::from_millis(200);

/// How long a program gets to show a paste. It may be at the far end of an ssh connection.
const ECHO_TIMEOUT: Duration = Duration::from_secs(4);

/// Whether text must be seen to arrive.
#[derive(Clone, Copy, PartialEq)]
pub enum Confirm {
    OnScreen,
    No,
}

/// Text that has been pasted.
pub struct Pasted {
    /// Absent if the text is not expected to show.
    echo: Option<Echo>,
    job: JobId,
    draft_before: Option<String>,
}

impl Pasted {
    /// Whether the program shows what it is sent.
    pub fn was_seen(&self) -> bool {
        self.echo.is_some()
    }

    /// Whether the same program is there, and holds the text as far as can be told.
    pub fn stands_in(&self, now: &PaneSnapshot) -> bool {
        let shows = |echo: &Echo| {
            // An agent may show something else for it, such as `[Image #1]` for a path.
            let is_in_box = now.pane.draft.is_some() && now.pane.draft != self.draft_before;
            let may_replace =
                now.pane.agent.is_some() || now.verdict.keys.is_some() && echo.may_collapse;
            echo.shows_in(&now.evidence.screen) || is_in_box && may_replace
        };
        now.pane.job == self.job && self.echo.as_ref().is_none_or(shows)
    }
}

/// Pastes `text`. Where it should show and does not, that is an error, and Enter must not follow.
pub async fn paste(
    lock: &mut PaneLock<'_>,
    text: &str,
    confirm: Confirm,
) -> Result<Pasted, Refusal> {
    if confirm == Confirm::No || text.is_empty() || !should_show(&lock.snapshot) {
        return paste_part(lock, text, Confirm::No).await;
    }
    if !text.contains('\n') || is_line_editor(&lock.snapshot) && keeps_line_ends(&lock.snapshot) {
        return paste_part(lock, text, confirm).await;
    }
    // A line end may act as Enter here, so the first line has to show before one is sent.
    let text = text.trim_start_matches('\n');
    let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    let pasted = paste_part(lock, first, confirm).await?;
    if rest.is_empty() { Ok(pasted) } else { paste_part(lock, rest, confirm).await }
}

async fn paste_part(
    lock: &mut PaneLock<'_>,
    text: &str,
    confirm: Confirm,
) -> Result<Pasted, Refusal> {
    let before = &lock.snapshot;
    let echo = (confirm == Confirm::OnScreen).then(|| {
        // The screen has our own credentials masked.
        let mut shown = text.to_owned();
        redact::text(&mut shown, &lock.watcher.secrets());
        Echo::new(&shown, &before.evidence.screen)
    });
    let (job, draft_before) = (before.pane.job.clone(), before.pane.draft.clone());
    let pasted = Pasted { echo, job, draft_before };
    lock.input(&Input::Paste(text.to_owned())).await?;
    let decided = |now: &PaneSnapshot| now.pane.job != pasted.job || pasted.stands_in(now);
    if pasted.was_seen() && !lock.wait_for(ECHO_TIMEOUT, decided).await? {
        return Err(Code::Unconfirmed.because(
            "the program was not seen to take the text, so Enter was not pressed: it may have a menu or a \
             dialog open. Look at the pane, and answer with the keys",
        ));
    }
    if lock.snapshot.pane.job != pasted.job {
        return Err(changed());
    }
    Ok(pasted)
}

pub fn changed() -> Refusal {
    Code::Unconfirmed
        .because("the text went in, but then the pane changed, so Enter was not pressed")
}

/// False for a password prompt, and for a program that only reads.
fn should_show(PaneSnapshot { pane, evidence, verdict, .. }: &PaneSnapshot) -> bool {
    let is_secret = pane.prompt.as_ref().is_some_and(|prompt| prompt.kind == PromptKind::Secret);
    let only_reads = pane.status == Status::Running
        && verdict.keys.is_none()
        && echo::is_plain(&evidence.screen);
    !is_secret && !only_reads
}

/// Whether line ends in a paste stay text. Where tmux can't tell, only known programs count.
pub fn keeps_line_ends(snapshot: &PaneSnapshot) -> bool {
    snapshot.evidence.tty.is_some_and(|tty| !tty.canonical)
        && snapshot.state.bracketed_paste.unwrap_or_else(|| is_line_editor(snapshot))
}

/// Whether it is a program that is known to take a paste of several lines as text.
fn is_line_editor(snapshot: &PaneSnapshot) -> bool {
    let known = match snapshot.state.command.as_str() {
        "zsh" | "fish" | "vim" | "nvim" | "nano" => true,
        // The bash that comes with macOS is too old.
        "bash" => cfg!(target_os = "linux"),
        _ => snapshot.pane.agent.is_some(),
    };
    // A script has its shell's name, and a question of its own.
    let is_script = snapshot.pane.agent.is_none() && snapshot.pane.status == Status::Waiting;
    known && !is_script
}
