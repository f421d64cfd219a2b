//! Starts an agent again that was lost with its tmux server.

use std::collections::HashSet;

use launch::Session;
use model::{Code, PaneId, Refusal};
use tmux::Note;

use super::{
    context::ActionContext,
    opening::Opening,
    start::{PROMPT_TIMEOUT, refusal},
};
use crate::{
    Monitor,
    engine::{EngineHandle, Need},
    metadata::notes,
    query::blocking,
    sessions::{
        lost, not_restorable,
        records::{self, Record},
    },
    unavailable,
};

pub async fn restore(monitor: &Monitor, id: &str, context: &ActionContext) -> Result<(), Refusal> {
    let record = find(monitor, id).await?;
    context.set_target(&record.session);
    let (config, own) = (monitor.0.config.clone(), record.clone());
    let command = blocking(move || match lost::problem(&config, &own) {
        Some(problem) => Err(Code::BadRequest.because(problem)),
        None => lost::command(&config, &own),
    });
    let command = command.await?;
    let engine = record.engine(monitor).ok_or_else(not_restorable)?;
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    let opening = match &record.conversation {
        Some(conversation) => Some(Opening::begin(monitor, conversation).await?),
        None => None,
    };

    let mut claim = Claim { monitor, record: Some(take(monitor, id)?) };
    let session = {
        // Several clients that each start a tmux server would race for its socket.
        let _one_at_a_time = monitor.0.gate.restoring.lock().await;
        context.mark_acted();
        Session::reopen(&engine.tmux, &record.folder, &record.session).await.map_err(refusal)?
    };
    let pane = PaneId::new(&engine.scope, session.pane);
    context.made(&pane);
    let typed = session.run(&engine.tmux, &command, PROMPT_TIMEOUT).await;
    // When tmux does not answer, the command may have been typed all the same.
    if matches!(typed, Ok(()) | Err(launch::Error::Tmux(_))) {
        claim.record = None;
    }
    typed.map_err(refusal)?;
    set_tags(monitor, engine, &pane, &record, context).await?;
    if let Some(opening) = opening {
        opening.finish(&pane).await;
    }
    Ok(())
}

pub async fn dismiss(monitor: &Monitor, id: &str, context: &ActionContext) -> Result<(), Refusal> {
    context.set_target(&find(monitor, id).await?.session);
    take(monitor, id).map(drop)
}

async fn find(monitor: &Monitor, id: &str) -> Result<Record, Refusal> {
    let read = || {
        Ok::<_, Refusal>(
            records::read(monitor)?.into_iter().find(|record| record.id.as_str() == id),
        )
    };
    if read()?.is_some_and(|record| record.lost_at.is_none()) {
        lost::settle(monitor, &HashSet::new()).await?;
    }
    read()?.filter(|record| record.is_offered(monitor)).ok_or_else(not_restorable)
}

/// Takes a record out of the file. Of several at once, in any process, only one gets it.
fn take(monitor: &Monitor, id: &str) -> Result<Record, Refusal> {
    let taken = records::update(monitor, |all| {
        all.extract_if(.., |record| record.id.as_str() == id).next()
    })?;
    taken.ok_or_else(not_restorable)
}

/// Puts a record back if its agent was not started, also when the action's time is up.
struct Claim<'a> {
    monitor: &'a Monitor,
    record: Option<Record>,
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        if let Some(record) = self.record.take() {
            _ = records::update(self.monitor, |all| all.push(record))
                .inspect_err(|error| tracing::warn!("{error}"));
        }
    }
}

async fn set_tags(
    monitor: &Monitor,
    engine: &EngineHandle,
    pane: &PaneId,
    record: &Record,
    context: &ActionContext,
) -> Result<(), Refusal> {
    engine.ask(Need::Everything).await.map_err(unavailable)?;
    let snapshot = monitor.snapshot(pane).ok_or_else(|| crate::no_pane(pane))?;
    let (tmux, state) = (&engine.tmux, &snapshot.state);
    if !record.tags.is_empty() {
        context.step(tmux.set_note(state, Note::Tags, &notes::write_tags(&record.tags))).await?;
    }
    // A session that was there already keeps the tags that it has.
    let untagged = snapshot
        .places
        .iter()
        .find(|place| place.session == record.session && place.session_tags.is_empty());
    if let Some(place) = untagged.filter(|_| !record.session_tags.is_empty()) {
        let tags = notes::write_tags(&record.session_tags);
        context.step(tmux.set_session_tags(state.server, place.session_number, &tags)).await?;
    }
    engine.ask(Need::Listed(pane.number())).await.map_err(unavailable)
}
