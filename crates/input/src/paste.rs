//! Pastes text into a program that reads key by key, and confirms that the program took the text.

use std::time::Duration;

use model::{Code, JobId, PromptKind, Refusal, Status};
use tmux::Input;
use watch::{PaneSnapshot, redact};

use crate::{
    echo::{self, Echo},
    lock::PaneLock,
};

/// The pause before Enter. Some programs treat an Enter right after a paste as part of the paste.
pub const ENTER_GAP: Duration = Duration::from_millis(200);

/// How long a program gets to show a paste. The program may be at the far end of an ssh connection.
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
    /// Whether the program was seen to show the text.
    pub fn was_seen(&self) -> bool {
        self.echo.is_some()
    }

    /// Whether the same program is in the foreground and, as far as we can tell, holds the text.
    pub fn stands_in(&self, now: &PaneSnapshot) -> bool {
        let shows = |echo: &Echo| {
            // An agent may show something else in place of the text, such as `[Image #1]` for a
            // path.
            let is_in_box = now.pane.draft.is_some() && now.pane.draft != self.draft_before;
            let may_replace =
                now.pane.agent.is_some() || now.verdict.keys.is_some() && echo.may_collapse;
            echo.shows_in(&now.evidence.screen) || is_in_box && may_replace
        };
        now.pane.job == self.job && self.echo.as_ref().is_none_or(shows)
    }
}

/// Pastes `text`. Fails if the text should show and does not, in which case Enter must not follow.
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
    // A line end may act as Enter here, so the first line has to show before a line end is sent.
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
        // Our own credentials are masked on the screen, so they are masked in the expected text
        // too.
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

/// Whether pasted text should show on screen. False for a password prompt, and for a program that
/// only reads.
fn should_show(PaneSnapshot { pane, evidence, verdict, .. }: &PaneSnapshot) -> bool {
    let is_secret = pane.prompt.as_ref().is_some_and(|prompt| prompt.kind == PromptKind::Secret);
    let only_reads = pane.status == Status::Running
        && verdict.keys.is_none()
        && echo::is_plain(&evidence.screen);
    !is_secret && !only_reads
}

/// Whether line ends in a paste stay text, and do not act as Enter. If tmux can't tell, only
/// programs that are known to keep them count.
pub fn keeps_line_ends(snapshot: &PaneSnapshot) -> bool {
    snapshot.evidence.tty.is_some_and(|tty| !tty.canonical)
        && snapshot.state.bracketed_paste.unwrap_or_else(|| is_line_editor(snapshot))
}

/// Whether the pane's program is known to take a paste of several lines as text.
fn is_line_editor(snapshot: &PaneSnapshot) -> bool {
    let known = match snapshot.state.program() {
        "zsh" | "fish" | "vim" | "nvim" | "nano" => true,
        // The bash that comes with macOS is too old for bracketed paste.
        "bash" => cfg!(target_os = "linux"),
        _ => snapshot.pane.agent.is_some(),
    };
    // A script has its shell's name. A shell that waits at a question is running a script.
    let is_script = snapshot.pane.agent.is_none() && snapshot.pane.status == Status::Waiting;
    known && !is_script
}
