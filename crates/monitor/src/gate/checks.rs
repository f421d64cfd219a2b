//! The checks that every action passes. Pure.

use model::{Action, ActionKind, Code, Pane, Preconditions, Refusal, limits};

use super::note;

/// Room for a UUID, with plenty to spare. The gate remembers thousands of them.
const REQUEST_ID_BYTES: usize = 128;

/// What can be refused without looking at any pane.
pub fn well_formed(action: &Action) -> Result<(), Refusal> {
    if action.request_id.as_ref().is_some_and(|id| id.len() > REQUEST_ID_BYTES) {
        return Err(Code::TooLarge.because(format!("requestId is over {REQUEST_ID_BYTES} bytes")));
    }
    match &action.kind {
        ActionKind::Send(_, reply) => typeable(&reply.text),
        ActionKind::Schedule(_, reply) => typeable(&reply.text),
        ActionKind::SendScheduled(_, reply) => typeable(&reply.text),
        ActionKind::Unschedule(..) => Ok(()),
        ActionKind::Answer(..) | ActionKind::CancelPrompt(_)
            if !matches!(action.preconditions.prompt_id, Some(Some(_))) =>
        {
            Err(Code::BadRequest
                .because("an answer needs the promptId of the prompt that it answers"))
        }
        ActionKind::Answer(_, answer) => answer.text.as_deref().map_or(Ok(()), typeable),
        ActionKind::TagPane(_, tags) | ActionKind::TagSession(_, tags) => note::check_tags(tags),
        ActionKind::Progress(_, progress) => progress.as_ref().map_or(Ok(()), note::check_progress),
        ActionKind::Notify(_, words) => note::check_notice(words),
        ActionKind::Keys(_, keys) if keys.len() > limits::KEYSTROKES => {
            Err(Code::TooLarge.because(format!("at most {} keys at a time", limits::KEYSTROKES)))
        }
        ActionKind::Commit(_, commit) => super::commit::check(commit),
        ActionKind::Push(..) => Ok(()),
        ActionKind::Image(_, image) => images::check(image).map(drop),
        ActionKind::NewSession(wanted) => wanted.text.as_deref().map_or(Ok(()), typeable),
        ActionKind::NewSessionWith(wanted, options) => {
            super::start::check_options(options)?;
            wanted.text.as_deref().map_or(Ok(()), typeable)
        }
        ActionKind::Restore(_) | ActionKind::ForceRestore(_) | ActionKind::Dismiss(_) => Ok(()),
        ActionKind::RemoveWorktree(_) => Ok(()),
        ActionKind::CancelPrompt(_) | ActionKind::Interrupt(_) | ActionKind::SwitchMode(_) => {
            Ok(())
        }
        ActionKind::Key(..)
        | ActionKind::Keys(..)
        | ActionKind::KillPane(_)
        | ActionKind::KillSession(_) => Ok(()),
    }
}

fn typeable(text: &str) -> Result<(), Refusal> {
    if text.len() > limits::TEXT_BYTES {
        let (size, limit) = (text.len(), limits::TEXT_BYTES / 1024);
        return Err(
            Code::TooLarge.because(format!("the text is {size} bytes; the limit is {limit} KiB"))
        );
    }
    // An escape could end the paste early, and the rest would be taken as keys.
    match text.chars().find(|c| c.is_control() && !matches!(c, '\t' | '\n' | '\r')) {
        Some(c) => Err(Code::BadRequest.because(format!(
            "the text has the control character U+{:04X}; remove it, or press it as a key",
            u32::from(c)
        ))),
        None => Ok(()),
    }
}

/// Whether `pane` is still what the sender of `action` saw.
pub fn preconditions_hold(action: &Action, pane: &Pane) -> Result<(), Refusal> {
    let (preconditions, now) = (&action.preconditions, Preconditions::of(pane));
    let stale =
        |what: &str| Err(Code::Stale.because(format!("{what}, so nothing was done; look again")));
    if preconditions.uid.is_some() && preconditions.uid != now.uid {
        return stale("tmux has restarted and this is another pane");
    }
    match action.kind {
        // Whoever types live is watching, and a key that only cancels is safe anywhere.
        ActionKind::Keys(..) => return Ok(()),
        ActionKind::Key(_, key) if key.only_cancels() => return Ok(()),
        _ => {}
    }
    if preconditions.job.is_some() && preconditions.job != now.job {
        return stale("another program is in this pane now");
    }
    match (&preconditions.prompt_id, &pane.prompt) {
        (preconditions, _) if preconditions.is_none() || *preconditions == now.prompt_id => Ok(()),
        (_, Some(_)) => stale("the pane is asking something new"),
        (_, None) => stale("that prompt is no longer open"),
    }
}
