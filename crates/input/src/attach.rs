//! Puts an image in a pane's input line, to go with the next reply.

use std::time::Duration;

use model::{Code, DraftPolicy, Image, Refusal, Reply};
use tmux::Input;
use watch::PaneSnapshot;

use crate::{line, lock::PaneLock, paste::Confirm};

/// How long an agent gets to show an attachment. The agent reads and scales the image first.
const SHOW_TIMEOUT: Duration = Duration::from_secs(7);

/// Makes a reply append to the draft that an attached image has left, unless the reply has a draft
/// policy of its own.
pub fn with_attachments(lock: &PaneLock<'_>, reply: &Reply) -> Reply {
    let draft = reply.draft.or(is_our_draft(lock).then_some(DraftPolicy::Append));
    Reply { draft, ..reply.clone() }
}

fn is_our_draft(lock: &PaneLock<'_>) -> bool {
    let pane = &lock.snapshot.pane;
    pane.draft.is_some() && lock.panes.image_drafts.lock().get(&pane.uid) == pane.draft.as_ref()
}

pub async fn image(lock: &mut PaneLock<'_>, image: &Image) -> Result<(), Refusal> {
    let (before, watcher) = (lock.snapshot.pane.clone(), lock.watcher);
    lock.check_takes_input()?;
    if let Some(name) = before.agent_name().filter(|_| !before.abilities().images) {
        return Err(Code::BadRequest
            .because(format!("{name} takes no image by a pasted path, so none can be attached")));
    }
    if !before.accepts_text || before.prompt.is_some() {
        return Err(Code::DialogOpen.because("the pane is asking something; answer it first"));
    }
    if before.draft.is_some() && before.attachments() == 0 && !is_our_draft(lock) {
        return Err(Code::DraftPresent
            .because("unsent text stands in the pane; send or replace it before you attach"));
    }
    let (folder, image) = (watcher.config().state_folder.clone(), image.clone());
    let path = disk::read(folder.clone(), move || images::keep(&folder, &image)).await??;
    images::sweep_later(&watcher.config().state_folder);
    let path = path.to_string_lossy().into_owned();
    if before.agent.is_some() {
        lock.input(&Input::Paste(path)).await?;
    } else {
        let quoted = launch::Shell::named(&before.command).line(&[path]) + " ";
        line::type_line(lock, quoted, false, Confirm::OnScreen).await?;
    }

    let shows = |snapshot: &PaneSnapshot| {
        before.agent.is_none() || snapshot.pane.attachments() > before.attachments()
    };
    if !lock.wait_for(SHOW_TIMEOUT, shows).await? {
        return Err(Code::Unconfirmed
            .because("the image's path went in, but the agent was not seen to attach it"));
    }
    let mut drafts = lock.panes.image_drafts.lock();
    drafts.retain(|uid, _| watcher.has_pane(uid));
    drafts.extend(lock.snapshot.pane.draft.clone().map(|draft| (before.uid, draft)));
    Ok(())
}
