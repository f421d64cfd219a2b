//! The only place where an agent's own reports are weighed against its screen.

use std::time::Duration;

use model::{Status, TurnOutcome};

use crate::{
    evidence::Evidence,
    reports::{AgentReports, AgentState},
    verdict::{Basis, Reading},
};

/// How long a screen must be still before the status file is sure to describe that screen. The
/// file trails the screen by about half of this time.
const STATUS_FILE_LAG: Duration = Duration::from_secs(1);

/// How long a screen must be still before the transcript is sure to describe that screen. The
/// report from a transcript trails the screen by up to half of this time.
const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

const BY_STATUS_FILE: &str = "agent.status-file";
const BY_TRANSCRIPT: &str = "agent.transcript";

/// Corrects the `reading` of a screen by the agent's own reports. The first case that fits decides:
///
/// 1. An agent in an editor's terminal has no screen of its own, so its status file decides.
/// 2. If the code for an agent's screen recognized nothing, or only a hint about keys, a status
///    file that says "waiting" or "working" decides at once.
/// 3. A dialog on the screen stands against every report, and so does a page that asks nothing.
/// 4. A status file that says "waiting" overrules any other screen, since the agent may show a
///    dialog that no rule knows. A file that says "waiting" or "working" silences the transcript.
/// 5. An answer that is only guessed to be streaming has ended if the status file says that the
///    agent rests, or else if the transcript says that the turn has finished.
/// 6. If a screen was not recognized and shows no spinner, a transcript whose last turn has ended
///    makes the pane done, failed or idle. Until then, or without such a transcript, a status file
///    that says "resting" makes the pane idle.
/// 7. Otherwise the screen's reading stands.
///
/// A report can describe an earlier screen. So in 4 and 5, and for the transcript in 6, the screen
/// must first have been still for longer than the report's lag, and the verdict asks for a recheck
/// until then. A transcript counts only if the agent's profile has a transcript, and the
/// overruling in 4 needs a profile with a status file. No report ever turns `accepts_text` on.
///
/// `is_by_transcript` says whether the transcript decided in 6, at the last call and then at this
/// one. Once it has, it keeps deciding while the screen moves, so that a clock or a key press on an
/// unrecognized screen does not look like another turn.
pub(crate) fn reconcile(
    mut reading: Reading,
    evidence: &Evidence,
    is_by_transcript: &mut bool,
) -> Reading {
    use AgentState::{Resting, TurnEnded, Waiting, Working};

    let AgentReports { status_file, transcript } = evidence.reports;
    let (verdict, was_by_transcript) = (&mut reading.verdict, std::mem::take(is_by_transcript));
    let profile = verdict.agent.as_deref();
    let has_own_reader = profile.is_some_and(|profile| profile.has_own_reader());
    let keeps_status_file = profile.is_some_and(|profile| profile.status_file);
    let keeps_transcript = profile.is_some_and(|profile| profile.transcript.is_some());
    let file_says_resting = matches!(status_file, Some(Resting | TurnEnded(_)));
    let outcome = match transcript {
        Some(TurnEnded(outcome)) if keeps_transcript => Some(outcome),
        _ => None,
    };
    let left_of =
        |lag: Duration| lag.checked_sub(evidence.quiet_for).filter(|left| !left.is_zero());

    match (&reading.basis, status_file) {
        (Basis::InEditor { agent, editor }, _) => {
            verdict.recheck_in = left_of(STATUS_FILE_LAG);
            let (status, doing) = match status_file {
                Some(Waiting) => (Status::Waiting, "needs an answer"),
                Some(Working) => (Status::Running, "is working"),
                _ => return reading,
            };
            verdict.overrule(status, &format!("{agent} {doing} in {editor}"), BY_STATUS_FILE);
            verdict.accepts_text &= status != Status::Waiting;
        }
        (Basis::Unrecognized { .. } | Basis::KeyHint, Some(state @ (Waiting | Working)))
            if has_own_reader =>
        {
            let (status, reason) = match state {
                Waiting => (Status::Waiting, "needs an answer"),
                _ => (Status::Running, "working"),
            };
            verdict.overrule(status, reason, BY_STATUS_FILE);
            verdict.recheck_in = None;
        }
        (Basis::Page, _) => {}
        _ if verdict.status == Status::Waiting => {}
        (_, Some(Waiting)) if keeps_status_file => match left_of(STATUS_FILE_LAG) {
            Some(left) => verdict.recheck_in = Some(left),
            None => {
                verdict.overrule(Status::Waiting, "needs an answer", BY_STATUS_FILE);
                verdict.accepts_text = false;
            }
        },
        (_, Some(Waiting | Working)) => {}
        (Basis::Streaming { if_ended }, _)
            if file_says_resting || outcome == Some(TurnOutcome::Done) =>
        {
            match left_of(if file_says_resting { STATUS_FILE_LAG } else { TRANSCRIPT_LAG }) {
                Some(left) => verdict.recheck_within(left),
                None => verdict.clone_from(if_ended),
            }
        }
        (Basis::Unrecognized { may_be_in_a_turn }, _) => {
            if file_says_resting && has_own_reader {
                verdict.overrule(Status::Idle, "shows another view", BY_STATUS_FILE);
                verdict.recheck_in = None;
            }
            let left = left_of(TRANSCRIPT_LAG).filter(|_| !was_by_transcript);
            match (outcome.filter(|_| !may_be_in_a_turn), left) {
                (None, _) => {}
                (Some(_), Some(left)) => verdict.recheck_within(left),
                (Some(outcome), None) => {
                    let (status, reason) = status_after(outcome);
                    verdict.overrule(status, reason, BY_TRANSCRIPT);
                    (verdict.recheck_in, *is_by_transcript) = (None, true);
                }
            }
        }
        _ => {}
    }
    reading
}

/// The status and the reason of a pane whose last turn ended with `outcome`.
fn status_after(outcome: TurnOutcome) -> (Status, &'static str) {
    match outcome {
        TurnOutcome::Done => (Status::Done, "finished"),
        TurnOutcome::Failed => (Status::Failed, "the turn ended in an error"),
        TurnOutcome::Interrupted => (Status::Idle, "interrupted"),
    }
}
