//! The checks that every action passes. Pure.

use model::{Action, Code, Deed, Pane, Refusal, Seen, limits};

use super::note;

/// Room for a UUID, with plenty to spare. The gate remembers thousands of them.
const REQUEST_ID_BYTES: usize = 128;

/// What can be refused without looking at any pane.
pub fn well_formed(action: &Action) -> Result<(), Refusal> {
    if action.request_id.as_ref().is_some_and(|id| id.len() > REQUEST_ID_BYTES) {
        return Err(Code::TooLarge.because(format!("requestId is over {REQUEST_ID_BYTES} bytes")));
    }
    match &action.deed {
        Deed::Send(_, reply) => typeable(&reply.text),
        Deed::Answer(..) if !matches!(action.seen.prompt_id, Some(Some(_))) => {
            Err(Code::BadRequest
                .because("an answer needs the promptId of the prompt that it answers"))
        }
        Deed::Answer(_, answer) => answer.text.as_deref().map_or(Ok(()), typeable),
        Deed::TagPane(_, tags) | Deed::TagSession(_, tags) => note::check_tags(tags),
        Deed::Progress(_, progress) => progress.as_ref().map_or(Ok(()), note::check_progress),
        Deed::Notify(_, words) => note::check_notice(words),
        Deed::Keys(_, keys) if keys.len() > limits::KEYSTROKES => {
            Err(Code::TooLarge.because(format!("at most {} keys at a time", limits::KEYSTROKES)))
        }
        Deed::Image(_, image) => crate::images::check(image).map(drop),
        Deed::NewSession(wanted) => wanted.text.as_deref().map_or(Ok(()), typeable),
        Deed::Interrupt(_) | Deed::SwitchMode(_) => Ok(()),
        Deed::Key(..) | Deed::Keys(..) | Deed::KillPane(_) | Deed::KillSession(_) => Ok(()),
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
pub fn still_as_seen(action: &Action, pane: &Pane) -> Result<(), Refusal> {
    let (seen, now) = (&action.seen, Seen::of(pane));
    let stale =
        |what: &str| Err(Code::Stale.because(format!("{what}, so nothing was done; look again")));
    if seen.uid.is_some() && seen.uid != now.uid {
        return stale("tmux has restarted and this is another pane");
    }
    match action.deed {
        // Whoever types live is watching, and a key that only cancels is safe anywhere.
        Deed::Keys(..) => return Ok(()),
        Deed::Key(_, key) if key.only_cancels() => return Ok(()),
        _ => {}
    }
    if seen.job.is_some() && seen.job != now.job {
        return stale("another program is in this pane now");
    }
    match (&seen.prompt_id, &pane.prompt) {
        (seen, _) if seen.is_none() || *seen == now.prompt_id => Ok(()),
        (_, Some(_)) => stale("the pane is asking something new"),
        (_, None) => stale("that prompt is no longer open"),
    }
}
