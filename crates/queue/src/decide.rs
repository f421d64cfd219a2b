//! Decides whether a queued message waits, is sent or fails. Does no I/O.

use std::time::Duration;

use model::{Code, Pane, Refusal, Status, Timestamp};

use crate::file::{LONGEST_WAIT, Progress, Record};

/// A reply that is this late, as when the machine was asleep or off, is not sent, because it would
/// come as a surprise.
const TOO_LATE: Duration = Duration::from_secs(60 * 60);

/// How long an agent must be at rest before its turn counts as ended. An agent can look finished
/// for a moment between two steps of a turn.
const SETTLE_TIME: Duration = Duration::from_secs(2);

/// How long a pane or its agent must be missing to count as gone. A pane is missing for a moment
/// while a member resends its panes, and an agent is missing when `ps` fails.
const ABSENCE_TIME: Duration = Duration::from_secs(2);

/// How long a lost agent may be missing. While an agent is being restored, it is no longer offered
/// for restoring, and does not show its conversation yet.
const RESTORE_TIME: Duration = Duration::from_secs(30);

/// The pause after a temporary refusal. The reply can be cancelled meanwhile.
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// Every action ends within 10 s. A reply that has been marked as being sent for longer than this
/// was left by a server that stopped, and is not being sent by another server that shares the file.
const SENDING_TIME: Duration = Duration::from_secs(12);

/// A first message that has waited this long is not sent, because it would come as a surprise.
const READY_TIMEOUT: Duration = Duration::from_secs(600);

/// How long a new agent's input box must be shown before the first message is sent. The agent may
/// draw the box for a moment before a dialog covers it.
const FIRST_SETTLE_TIME: Duration = Duration::from_millis(1500);

/// How long an agent gets to start working after its first message has been typed.
pub const START_TIMEOUT: Duration = Duration::from_secs(30);

pub const AGENT_ENDED: &str = "the agent that it was written to had ended";
const PANE_CLOSED: &str = "its pane had closed";

/// What is known of a reply's pane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PaneCondition {
    /// The pane's machine is offline, or its tmux server does not answer.
    Unreachable,
    Missing,
    /// The pane was lost with its tmux server, and its agent may yet be restored.
    Lost,
    /// Another program has taken the agent's place in the pane.
    Replaced,
    /// The agent is running or waiting.
    Working,
    Resting,
}

/// What this server has seen of a reply's pane.
#[derive(Clone, Copy)]
pub struct Observation {
    pub condition: PaneCondition,
    /// How long `condition` has been unchanged, with no reply being sent to the pane.
    pub lasted: Duration,
    /// When the agent was last seen working or being sent a reply.
    pub active_at: Option<Timestamp>,
    /// Whether an earlier attempt to send this reply met a temporary refusal.
    pub was_refused: bool,
    /// Whether the pane has been seen as [`PaneCondition::Lost`].
    pub was_lost: bool,
    /// When the pane last showed a dialog, or anything else in place of the input box.
    pub dialog_seen_at: Option<Timestamp>,
}

impl Observation {
    pub fn new(condition: PaneCondition) -> Self {
        let (lasted, active_at, was_refused, was_lost, dialog_seen_at) = Default::default();
        Self { condition, lasted, active_at, was_refused, was_lost, dialog_seen_at }
    }
}

#[derive(Debug, PartialEq)]
pub enum Decision {
    Wait,
    /// The reply is due, but pauses before the next attempt. Later replies to the same pane wait
    /// behind this reply.
    Pause,
    Send,
    /// Holds the sentence that the person is told.
    Fail(String),
}

/// Decides what to do with a message now. `pane` is `None` if the pane is gone or can't be reached.
pub fn decide(record: &Record, pane: Option<&Pane>, seen: Observation, now: Timestamp) -> Decision {
    let Observation { condition, lasted, .. } = seen;
    let sending_time = SENDING_TIME + record.first.map_or(Duration::ZERO, |_| START_TIMEOUT);
    match record.progress {
        Progress::Waiting if record.first.is_some() => {
            return decide_first(record, pane, seen, now);
        }
        Progress::Waiting => {}
        Progress::Sending { since } if now.since(since).max(since.since(now)) > sending_time => {
            return Decision::Fail(uncertain("the server stopped while it was sending it"));
        }
        _ => return Decision::Wait,
    }
    let fail = |reason| Decision::Fail(not_sent(reason));
    let absence = if seen.was_lost { RESTORE_TIME } else { ABSENCE_TIME };
    if condition == PaneCondition::Missing && lasted >= absence {
        return fail(PANE_CLOSED);
    }
    let due = match (record.at, pane) {
        (Some(at), _) => at,
        (None, Some(pane)) if lasted >= SETTLE_TIME && condition != PaneCondition::Working => {
            // The transcript's time is used, because a pane's `since` does not show when a turn
            // ended while no server was running.
            let ended_at = pane.last_turn.as_ref().and_then(|turn| turn.ended_at);
            seen.active_at.max(ended_at).unwrap_or_default().max(record.scheduled_at).min(now)
        }
        _ if now.since(record.scheduled_at) > LONGEST_WAIT => return fail("the turn never ended"),
        _ => return Decision::Wait,
    };
    // One dialog is often followed by another, so the input box must have been back for a moment.
    let meets_dialog = seen.dialog_seen_at.is_some_and(|at| now.since(at) < SETTLE_TIME);
    match pane {
        _ if now < due => Decision::Wait,
        Some(pane) if now.since(due) > TOO_LATE && pane.paused => {
            fail("an hour after its time, the agent was still paused at its usage limit")
        }
        _ if now.since(due) > TOO_LATE && meets_dialog => {
            fail("an hour after its time, a dialog was still open or the agent showed no input box")
        }
        _ if now.since(due) > TOO_LATE => {
            fail("it was over an hour late, because a machine was asleep, off or out of reach")
        }
        None => Decision::Wait,
        Some(_) if condition == PaneCondition::Replaced && lasted < ABSENCE_TIME => Decision::Wait,
        Some(_) if condition == PaneCondition::Replaced => fail(AGENT_ENDED),
        Some(pane) if meets_dialog || pane.paused => Decision::Pause,
        Some(_) if seen.was_refused && lasted < RETRY_DELAY => Decision::Pause,
        Some(_) => Decision::Send,
    }
}

/// A first message waits until its agent shows an empty input box. A person may have to answer a
/// trust dialog before that.
fn decide_first(
    record: &Record,
    pane: Option<&Pane>,
    seen: Observation,
    now: Timestamp,
) -> Decision {
    Decision::Fail(not_sent(match seen.condition {
        PaneCondition::Missing if seen.lasted >= ABSENCE_TIME => PANE_CLOSED,
        PaneCondition::Replaced => "the program ended or failed before it was ready",
        _ if pane.is_some_and(|pane| pane.status == Status::Done) => {
            "something else was run in the pane first"
        }
        _ if now.since(record.scheduled_at) > READY_TIMEOUT => {
            "no agent was ready for it within ten minutes"
        }
        PaneCondition::Resting if seen.lasted >= FIRST_SETTLE_TIME => return Decision::Send,
        _ => return Decision::Wait,
    }))
}

/// The sentence that tells the person of a refusal. `None` if nothing was typed and a later attempt
/// may work.
pub fn failure_of(refusal: &Refusal) -> Option<String> {
    match refusal.code {
        Code::MachineOffline | Code::TmuxUnavailable | Code::RateLimited => None,
        Code::DialogOpen => None,
        Code::Unconfirmed => Some(uncertain(&refusal.error)),
        Code::NotFound => Some(not_sent(PANE_CLOSED)),
        _ => Some(not_sent(&refusal.error)),
    }
}

pub fn not_sent(reason: &str) -> String {
    format!("Not sent: {reason}.")
}

/// Extracts the reason from a sentence made by [`not_sent`]. Any other sentence is returned whole,
/// as a clause.
pub fn reason_in(failure: &str) -> String {
    let clause = failure.strip_suffix('.').unwrap_or(failure);
    clause
        .strip_prefix("Not sent: ")
        .map_or_else(|| clause.replacen("It ", "it ", 1), str::to_owned)
}

fn uncertain(reason: &str) -> String {
    format!("It may or may not have been sent: {reason}.")
}

#[cfg(test)]
mod tests {
    use super::{PaneCondition::*, *};
    use crate::file::ScheduleFile;

    const HOUR: u64 = 3_600_000;

    /// The decision as text, `after` milliseconds from the scheduling of a reply that is due `at`.
    fn decided(at: Option<u64>, condition: PaneCondition, lasted: u64, after: u64) -> String {
        decided_if(at, condition, lasted, after, |_, _, _| {})
    }

    /// Like `decided`, but first calls `change` with the observation, the pane and the present
    /// time.
    fn decided_if(
        at: Option<u64>,
        condition: PaneCondition,
        lasted: u64,
        after: u64,
        change: impl Fn(&mut Observation, &mut Pane, Timestamp),
    ) -> String {
        let file = include_str!("../../../tests/integration/fixtures/scheduled-1.json");
        let mut record = serde_json::from_str::<ScheduleFile>(file).unwrap().replies.remove(0);
        let start = record.scheduled_at.0;
        record.at = at.map(|at| Timestamp(start + at));
        let (lasted, now) = (Duration::from_secs(lasted), Timestamp(start + after));
        let mut seen = Observation { lasted, ..Observation::new(condition) };
        let mut pane = Pane::default();
        change(&mut seen, &mut pane, now);
        let pane = Some(&pane).filter(|_| ![Unreachable, Missing].contains(&condition));
        format!("{:?}", decide(&record, pane, seen, now))
    }

    #[test]
    fn a_timed_reply_is_sent_from_its_time_until_an_hour_later() {
        let at = Some(HOUR);
        assert_eq!(decided(at, Resting, 9, HOUR - 1), "Wait");
        assert_eq!(decided(at, Working, 0, HOUR), "Send");
        assert_eq!(decided(at, Unreachable, 9, 2 * HOUR), "Wait");
        assert_eq!(decided(at, Resting, 0, 2 * HOUR), "Send");
        for condition in [Resting, Unreachable] {
            assert!(decided(at, condition, 9, 2 * HOUR + 1).contains("over an hour late"));
        }
    }

    #[test]
    fn a_turn_has_ended_only_once_the_agent_has_rested_for_a_moment() {
        assert_eq!(decided(None, Working, 9, 5 * HOUR), "Wait");
        assert_eq!(decided(None, Resting, 1, 5000), "Wait");
        assert_eq!(decided(None, Resting, 2, 5000), "Send");
        assert!(decided(None, Resting, 2, 2 * HOUR).contains("over an hour late"));
        assert!(decided(None, Working, 9, 15 * 24 * HOUR).contains("never ended"));
    }

    #[test]
    fn a_long_turn_has_just_ended_only_if_that_was_seen_or_its_transcript_says_so() {
        let late = |change: fn(&mut Observation, &mut Pane, Timestamp)| {
            decided_if(None, Resting, 2, 48 * HOUR, change)
        };
        assert!(late(|_, pane, now| pane.since = now).contains("over an hour late"));
        assert_eq!(late(|seen, _, now| seen.active_at = Some(now)), "Send");
        let written = late(|_, pane, now| {
            pane.last_turn = Some(model::Turn { ended_at: Some(now), ..Default::default() });
        });
        assert_eq!(written, "Send");
    }

    #[test]
    fn a_reply_waits_for_a_dialog_to_close_but_only_for_its_hour() {
        let after_dialog = |ago: u64, after| {
            decided_if(Some(0), Working, 9, after, |seen, _, now| {
                seen.dialog_seen_at = Some(Timestamp(now.0 - ago));
            })
        };
        assert_eq!([after_dialog(0, HOUR), after_dialog(1999, HOUR)], ["Pause"; 2]);
        assert_eq!(after_dialog(2000, HOUR), "Send");
        assert!(after_dialog(0, HOUR + 1).contains("a dialog was still open"));
        assert_eq!(failure_of(&Code::DialogOpen.because("it opened at that moment")), None);
    }

    #[test]
    fn a_timed_reply_lets_a_paused_agent_continue_by_itself() {
        let paused =
            |after| decided_if(Some(0), Working, 9, after, |_, pane, _| pane.paused = true);
        assert_eq!(paused(HOUR), "Pause");
        assert!(paused(HOUR + 1).contains("still paused"));
    }

    #[test]
    fn a_refused_reply_is_tried_again_after_a_pause() {
        let retried =
            |lasted| decided_if(Some(0), Resting, lasted, 0, |seen, _, _| seen.was_refused = true);
        assert_eq!([retried(1), retried(2)], ["Pause", "Send"]);
    }

    #[test]
    fn a_closed_pane_fails_at_once_and_another_program_only_when_the_reply_is_due() {
        assert_eq!(decided(Some(HOUR), Missing, 1, 0), "Wait");
        assert!(decided(Some(HOUR), Missing, 2, 0).contains(PANE_CLOSED));
        assert_eq!(decided(Some(HOUR), Replaced, 9, 0), "Wait");
        assert_eq!(decided(Some(HOUR), Replaced, 1, HOUR), "Wait");
        assert!(decided(Some(HOUR), Replaced, 9, HOUR).contains(AGENT_ENDED));
        assert!(decided(None, Replaced, 9, 0).contains(AGENT_ENDED));
    }
}
