//! Gives each request on a page the receipt of the previous turn.
//!
//! A page may start in the middle of that turn, so this module reads further back than the page
//! does.

use std::io;

use model::{Message, Role};

use crate::{
    Summary, Transcript,
    event::{Event, Fact},
    kept_lines::KeptLines,
    source::Source,
};

/// Adds the receipts to the `messages` of the page that ends at `end`. Returns the line of a slash
/// command that may yet start a turn, and so get a receipt.
pub fn attach(
    transcript: &Transcript,
    source: &Source,
    end: u64,
    messages: &mut [Message],
) -> io::Result<Option<u64>> {
    let Some(first) = messages.iter().find(|message| message.role == Role::User && !message.queued)
    else {
        return Ok(None);
    };
    let first = first.at;
    let (mut summary, mut previous) = (Summary::default(), None);
    // The offset of the line with the user's last words, and the place of that message.
    let (mut line, mut place) = (0, 0);
    for (at, events) in whole_turns(transcript, source, first, end)? {
        if let Some(index) = events.iter().position(Event::is_users) {
            (line, place) = (at, at + index as u64);
        }
        previous = summary.add(events).or(previous);
        // A turn whose start the agent marks begins before its request is written. The turn of a
        // slash command begins after the command is written.
        if summary.turn().is_some_and(|turn| !turn.request.is_empty())
            && let Some(turn) = previous.take()
            && let Some(message) = messages.iter_mut().find(|message| message.at == place)
        {
            message.previous_turn = Some(Box::new(turn));
        }
    }
    Ok((summary.turn().is_some() && summary.has_open_command()).then_some(line))
}

/// The lines from the start of the turn before the message at `first`, to `end`. A turn whose start
/// is out of reach is left out, because its receipt would be wrong.
fn whole_turns(
    transcript: &Transcript,
    source: &Source,
    first: u64,
    end: u64,
) -> io::Result<Vec<(u64, Vec<Event>)>> {
    let starts_turn = |event: &Event| match transcript {
        // In Codex, a request can arrive in the middle of a turn, so only Codex's own mark starts a
        // turn.
        Transcript::Codex(_) => matches!(event, Event::Fact(Fact::TurnStart)),
        _ => event.is_request(),
    };
    let mut lines = KeptLines::new(transcript, source, 0, end);
    let (mut found, mut whole, mut has_earlier_request) = (Vec::new(), 0, false);
    while let Some((at, events)) = lines.next()? {
        let is_earlier = at + events.len() as u64 <= first;
        has_earlier_request |= is_earlier && events.iter().any(Event::is_request);
        let is_start = events.iter().any(starts_turn);
        found.push((at, events));
        if is_start {
            whole = found.len();
            if has_earlier_request {
                break;
            }
        }
    }
    if lines.reached() > 0 {
        found.truncate(whole);
    }
    found.reverse();
    Ok(found)
}
