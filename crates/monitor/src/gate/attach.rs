//! Puts an image in a pane's input line, to go with the next reply.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use model::{Agent, Code, DraftPolicy, Image, Pane, Refusal, Reply};
use tmux::Input;

use super::turn::Turn;
use crate::{Monitor, Sight, images, query::blocking};

/// An agent reads and scales the image before it shows it.
const SHOW_TIME: Duration = Duration::from_secs(7);

/// The draft that the last image left in a pane, by uid. A reply may join that one unasked.
#[derive(Default)]
pub struct Attached(Mutex<HashMap<String, String>>);

impl Attached {
    pub fn with(&self, pane: &Pane, reply: &Reply) -> Reply {
        let draft = reply.draft.or(self.is_draft_of(pane).then_some(DraftPolicy::Append));
        Reply { draft, ..reply.clone() }
    }

    fn is_draft_of(&self, pane: &Pane) -> bool {
        pane.draft.is_some() && self.all().get(&pane.uid) == pane.draft.as_ref()
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub async fn image(monitor: &Monitor, turn: &mut Turn<'_>, image: &Image) -> Result<(), Refusal> {
    let (before, attached) = (turn.sight.pane.clone(), &monitor.0.gate.attached);
    turn.check_takes_input()?;
    if before.agent == Some(Agent::Gemini) {
        return Err(Code::BadRequest.because(
            "Gemini CLI reads no image from outside its workspace, so none can be attached",
        ));
    }
    if !before.accepts_text || before.prompt.is_some() {
        return Err(Code::DialogOpen.because("the pane is asking something; answer it first"));
    }
    if before.draft.is_some() && before.attachments() == 0 && !attached.is_draft_of(&before) {
        return Err(Code::DraftPresent
            .because("unsent text stands in the pane; send or replace it before you attach"));
    }
    let (folder, image) = (monitor.0.config.state_folder.clone(), image.clone());
    let path = blocking(move || images::keep(&folder, &image)).await?;
    images::sweep_later(&monitor.0.config.state_folder);
    let path = path.to_string_lossy().into_owned();
    let text = match before.agent {
        Some(_) => path,
        None => launch::Shell::named(&before.command).line(&[path]) + " ",
    };
    turn.input(&Input::Paste(text)).await?;

    let shows =
        |sight: &Sight| before.agent.is_none() || sight.pane.attachments() > before.attachments();
    if !turn.wait_for(SHOW_TIME, shows).await? {
        return Err(Code::Unconfirmed
            .because("the image's path went in, but the agent was not seen to attach it"));
    }
    let state = monitor.subscribe().borrow().clone();
    let mut drafts = attached.all();
    drafts.retain(|uid, _| state.all().any(|pane| pane.uid == *uid));
    drafts.extend(turn.sight.pane.draft.clone().map(|draft| (before.uid, draft)));
    Ok(())
}
