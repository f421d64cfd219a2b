//! The checks that every action must pass. They do no I/O.

use model::{Action, ActionKind, Code, Refusal, limits};
use workspace::{
    commit,
    sessions::{notes, start},
};

/// The longest request id. A UUID fits easily. There is a limit because the gate remembers
/// thousands of ids.
const REQUEST_ID_BYTES: usize = 128;

/// Refuses an action that is wrong whatever the panes show.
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
        ActionKind::TagPane(_, tags) | ActionKind::TagSession(_, tags) => notes::check_tags(tags),
        ActionKind::Progress(_, progress) => {
            progress.as_ref().map_or(Ok(()), notes::check_progress)
        }
        ActionKind::Notify(_, words) => notes::check_notice(words),
        ActionKind::Keys(_, keys) if keys.len() > limits::KEYSTROKES => {
            Err(Code::TooLarge.because(format!("at most {} keys at a time", limits::KEYSTROKES)))
        }
        ActionKind::Commit(_, commit) => commit::check(commit),
        ActionKind::Push(..) | ActionKind::Undo(..) => Ok(()),
        ActionKind::Image(_, image) => images::check(image).map(drop),
        ActionKind::NewSession(wanted, options) => {
            start::check_options(options)?;
            wanted.text.as_deref().map_or(Ok(()), typeable)
        }
        ActionKind::Restore(_) | ActionKind::ForceRestore(_) | ActionKind::Dismiss(_) => Ok(()),
        ActionKind::RemoveWorktree(_) => Ok(()),
        ActionKind::CancelPrompt(_) | ActionKind::Interrupt(_) | ActionKind::SwitchMode(..) => {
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
