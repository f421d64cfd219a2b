//! The only place where an agent's own reports are weighed against its screen.
//!
//! The reports decide the status. The screen decides whether typing is safe, has the buttons, and
//! gives the reason whenever it agrees with the reports. docs/status.md has the rules in full.

mod turn;

use std::time::Duration;

use model::Status;

use self::turn::TurnMemory;
use crate::{
    evidence::Evidence,
    reports::{AgentState, Claim, Strength},
    verdict::{Basis, Reading, Source, Verdict, Weight},
};

/// How long after a screen was drawn the status file may still describe the previous screen.
const STATUS_FILE_LAG: Duration = Duration::from_secs(1);

/// The same for the report from a transcript.
const TRANSCRIPT_LAG: Duration = Duration::from_secs(2);

/// A change to the status file wakes no one. While the file contradicts a screen that has just
/// changed, the file is read again this soon.
const RECHECK: Duration = Duration::from_millis(150);

/// What is remembered between two screens of one run of an agent.
#[derive(Debug, Default)]
pub(crate) struct Reconciler {
    /// The status that a report has claimed against the screen, and since when.
    dispute: Option<(Status, Duration)>,
    /// Whether the previous screen agreed with the reports.
    has_agreed: bool,
    turn: TurnMemory,
}

impl Reconciler {
    /// Corrects the `reading` of a screen. `last` is the previous verdict on the same job. No report
    /// ever turns `accepts_text` on.
    pub fn reconcile(
        &mut self,
        mut reading: Reading,
        evidence: &Evidence,
        last: Option<&Verdict>,
    ) -> Reading {
        if let Basis::InEditor { agent, editor } = &reading.basis {
            in_editor(&mut reading.verdict, evidence, agent, editor);
            return reading;
        }
        // A low pane is read again at once, with its history.
        let profile = reading.verdict.agent.clone().filter(|_| !reading.verdict.wants_history);
        let Some(profile) = profile else { return reading };
        let mut reports = evidence.reports.that_count_for(&profile);
        let is_outdated = self.turn.update(&mut reports, &reading.verdict, last);
        if let Some(left) =
            self.turn.awaits_outcome(&reports, &reading.verdict, last, evidence.clock)
        {
            reading.verdict.overrule(Status::Running, "working", "agent.turn-ending");
            reading.verdict.recheck_in = Some(left);
            return reading;
        }
        // A rule has seen this turn end, and the transcript is still about the turn before.
        if is_outdated
            && reading.verdict.source != Source::Other
            && !reading.verdict.status.is_at_work()
        {
            reports.transcript = None;
        }
        match reports.claim(evidence.quiet_for) {
            Some(claim) => self.weigh(&mut reading, claim, evidence, last, is_outdated),
            None => (self.dispute, self.has_agreed) = (None, false),
        }
        // The screen may come to rest before the file is written, and no one would look again.
        if reports.status_file.is_some()
            && reading.verdict.source != Source::Rule
            && let Some(left) = left_of(STATUS_FILE_LAG, evidence.quiet_for)
        {
            reading.verdict.recheck_within(left);
        }
        reading
    }

    fn weigh(
        &mut self,
        reading: &mut Reading,
        claim: Claim,
        evidence: &Evidence,
        last: Option<&Verdict>,
        is_outdated: bool,
    ) {
        let had_agreed = std::mem::take(&mut self.has_agreed);
        let disputed = self.dispute.take().filter(|(status, _)| *status == claim.status);
        let lag = if claim.is_from_status_file { STATUS_FILE_LAG } else { TRANSCRIPT_LAG };
        let since = disputed.map_or(evidence.clock, |(_, since)| since);
        let lasted = evidence.clock.saturating_sub(since).max(evidence.quiet_for);
        if let Basis::Streaming { if_ended } = &reading.basis
            && !claim.status.is_at_work()
        {
            let may_trail = last.is_none_or(|last| {
                last.status.is_at_work() && (is_outdated || claim.is_from_status_file)
            });
            if let Some(left) = left_of(lag, lasted).filter(|_| may_trail) {
                self.dispute = Some((claim.status, since));
                return reading.verdict.recheck_within(left);
            }
            reading.verdict = (**if_ended).clone();
        }
        let verdict = &reading.verdict;
        let agrees = claim.is_met_by(verdict) && !verdict.is_unrecognized;
        self.has_agreed = agrees;
        if agrees
            && reading.basis == Basis::NoTurn
            && claim.status == Status::Idle
            && !claim.fits_any_rest
        {
            // A first turn that is stopped before any answer leaves no trace on the screen.
            return overrule(reading, &claim, last);
        }
        if agrees || stands(reading, &claim) {
            return;
        }
        // A screen that shows work and keeps changing may be of a turn that is not written down yet.
        let shows_work = matches!(reading.basis, Basis::Unrecognized { may_be_in_a_turn: true })
            || verdict.status == Status::Running && verdict.source == Source::Rule;
        if shows_work
            && claim.strength < Strength::Live
            && !claim.status.is_at_work()
            && let Some(left) = left_of(lag, evidence.quiet_for)
        {
            return reading.verdict.recheck_within(left);
        }

        // A report may trail the screen. So a change that only the report asks for has to wait.
        self.dispute = Some((claim.status, since));
        let is_blind = matches!(reading.basis, Basis::Unrecognized { .. } | Basis::KeyHint);
        let was = last.map_or(verdict.status, |last| last.status);
        // A turn may be over before it was seen running, and before the transcript has been read.
        let is_new_on_screen = had_agreed
            && was == claim.status
            && (verdict.source == Source::Rule
                || verdict.status == Status::Done && self.turn.is_new(verdict))
            && !claim.is_from_status_file;
        let is_alone = was == verdict.status || claim.status == Status::Waiting || is_new_on_screen;
        if let Some(left) = left_of(lag, lasted).filter(|_| is_alone && !is_blind) {
            let verdict = &mut reading.verdict;
            // Between a dialog's report and its screen, the turn is still under way.
            if was.is_at_work() && !verdict.status.is_at_work() && claim.status.is_at_work() {
                verdict.overrule(Status::Running, "working", claim.rule());
            }
            return verdict.recheck_within(left);
        }
        overrule(reading, &claim, last);
        let is_recent = claim.is_from_status_file && evidence.quiet_for < STATUS_FILE_LAG;
        reading.verdict.recheck_in =
            claim.lapses_in.or((is_recent && !is_blind).then_some(RECHECK));
    }
}

/// Whether a reading stands against a claim that contradicts it.
fn stands(reading: &Reading, claim: &Claim) -> bool {
    let verdict = &reading.verdict;
    match verdict.status {
        _ if reading.basis == Basis::Page => true,
        Status::Waiting => shows_dialog(verdict) || claim.strength < Strength::Live,
        // The status file of a paused agent says that the agent rests.
        _ if verdict.is_paused => !claim.status.is_at_work(),
        // A title is the agent's own word too.
        _ if verdict.source == Source::Title => claim.status != Status::Waiting,
        _ => verdict.source == Source::Rule && claim.strength == Strength::Inferred,
    }
}

/// Whether a screen surely shows a dialog. A screen that only names some keys may also be an input
/// box with a new look.
fn shows_dialog(verdict: &Verdict) -> bool {
    verdict.status == Status::Waiting
        && (verdict.dialog.is_some() || verdict.source != Source::Other)
}

fn overrule(reading: &mut Reading, claim: &Claim, last: Option<&Verdict>) {
    let verdict = &mut reading.verdict;
    // A screen that is hidden for a while does not change what an ended turn has said.
    let kept = last.filter(|last| {
        last.status == claim.status && matches!(last.status, Status::Done | Status::Failed)
    });
    verdict.overrule(claim.status, kept.map_or(&claim.reason, |last| &last.reason), claim.rule());
    verdict.question = kept.is_some_and(|last| last.question);
    verdict.is_paused = claim.is_paused;
    verdict.accepts_text &= claim.status != Status::Waiting;
    if reading.weight == Weight::Blind {
        reading.weight = Weight::Firm;
    }
}

/// An agent in an editor's terminal has no screen of its own, so its status file decides.
fn in_editor(verdict: &mut Verdict, evidence: &Evidence, agent: &str, editor: &str) {
    verdict.recheck_in = left_of(STATUS_FILE_LAG, evidence.quiet_for);
    let (status, doing) = match evidence.reports.status_file {
        Some(AgentState::Waiting) => (Status::Waiting, "needs an answer"),
        Some(AgentState::Working) => (Status::Running, "is working"),
        _ => return,
    };
    verdict.overrule(status, &format!("{agent} {doing} in {editor}"), "agent.status-file");
    verdict.accepts_text &= status != Status::Waiting;
}

fn left_of(lag: Duration, passed: Duration) -> Option<Duration> {
    lag.checked_sub(passed).filter(|left| !left.is_zero())
}
