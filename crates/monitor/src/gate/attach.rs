//! Puts an image in a pane's input line, to go with the next reply.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use model::{Code, DraftPolicy, Image, Pane, PaneUid, Refusal, Reply};
use tmux::Input;

use super::{line, lock::PaneLock, paste::Confirm};
use crate::PaneSnapshot;

/// An agent reads and scales the image before it shows it.
const SHOW_TIMEOUT: Duration = Duration::from_secs(7);

/// The draft that the last image left in a pane. A reply may join that one unasked.
#[derive(Default)]
pub struct Attached(Mutex<HashMap<PaneUid, String>>);

impl Attached {
    pub fn with(&self, pane: &Pane, reply: &Reply) -> Reply {
        let draft = reply.draft.or(self.is_draft_of(pane).then_some(DraftPolicy::Append));
        Reply { draft, ..reply.clone() }
    }

    fn is_draft_of(&self, pane: &Pane) -> bool {
        pane.draft.is_some() && self.all().get(&pane.uid) == pane.draft.as_ref()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<PaneUid, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn image(lock: &mut PaneLock<'_>, image: &Image) -> Result<(), Refusal> {
    let monitor = lock.monitor;
    let (before, attached) = (lock.snapshot.pane.clone(), &monitor.0.gate.attached);
    lock.check_takes_input()?;
    if let Some(name) = before.agent_name().filter(|_| !before.abilities().images) {
        return Err(Code::BadRequest
            .because(format!("{name} takes no image by a pasted path, so none can be attached")));
    }
    if !before.accepts_text || before.prompt.is_some() {
        return Err(Code::DialogOpen.because("the pane is asking something; answer it first"));
    }
    if before.draft.is_some() && before.attachments() == 0 && !attached.is_draft_of(&before) {
        return Err(Code::DraftPresent
            .because("unsent text stands in the pane; send or replace it before you attach"));
    }
    let (folder, image) = (monitor.0.config.state_folder.clone(), image.clone());
    let path = disk::read(folder.clone(), move || images::keep(&folder, &image)).await??;
    images::sweep_later(&monitor.0.config.state_folder);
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
    let mut drafts = attached.all();
    monitor.retain_open_panes(&mut drafts);
    drafts.extend(lock.snapshot.pane.draft.clone().map(|draft| (before.uid, draft)));
    Ok(())
}
