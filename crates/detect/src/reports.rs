//! What an agent itself says that it is doing, apart from its screen.

use std::{fmt, time::Duration};

use model::{Status, TurnState};

use crate::{Profile, Verdict};

/// An agent that works keeps its screen moving. Where a transcript may leave out the end of a turn,
/// the turn counts as under way only until the screen has been still for this long.
const STILL_AT_REST: Duration = Duration::from_secs(3);

/// An agent's own reports, one for each source. A source that says nothing is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentReports {
    /// From Claude Code's status file. Teammates and start-up dialogs have no such file.
    pub status_file: Option<AgentState>,
    /// From the agent's transcript.
    ///
    /// Set this only for a turn that began during this run of the agent. The transcript of a
    /// resumed agent ends with an old turn, which says nothing about an agent that is starting.
    pub transcript: Option<TurnState>,
    /// Whether the agent leads a team. A lead's status file says "busy" while any teammate lives.
    pub leads_team: bool,
}

/// What a status file says that the agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentState {
    Working,
    /// Blocked until a person answers.
    Waiting,
    /// No turn is under way. The file does not say whether there was a turn, or how it ended.
    Resting,
}

/// The status that an agent's reports amount to.
pub(crate) struct Claim {
    pub status: Status,
    pub reason: String,
    pub strength: Strength,
    pub is_from_status_file: bool,
    pub is_paused: bool,
    /// Whether the reports say only that no turn is under way, so that any status at rest fits.
    pub fits_any_rest: bool,
    /// Set if the claim is dropped once the screen has been still for this much longer.
    pub lapses_in: Option<Duration>,
}

/// How much a claim counts against the screen.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Strength {
    /// Taken from what a transcript lacks. It corrects a guess, but not a rule.
    Inferred,
    /// Written in a transcript, which may not have the newest turn yet.
    Written,
    /// Borne out by a file that the agent keeps up to date.
    Live,
}

impl AgentReports {
    /// The reports that say something about an agent with this profile.
    pub(crate) fn that_count_for(&self, profile: &Profile) -> Self {
        let is_for_teammates = self.leads_team && self.status_file == Some(AgentState::Working);
        Self {
            status_file: self.status_file.filter(|_| profile.status_file && !is_for_teammates),
            transcript: self.transcript.clone().filter(|_| profile.transcript.is_some()),
            leads_team: self.leads_team,
        }
    }

    /// The status file says whether a turn is under way, and the transcript says how a turn ended.
    /// `quiet_for` is how long the screen has been still.
    pub(crate) fn claim(&self, quiet_for: Duration) -> Option<Claim> {
        use {AgentState::*, Status::*, Strength::*, TurnState as Turn};

        let by_file = |status, reason: &str| Claim::new(status, reason, Live, true);
        let strength = if self.status_file.is_some() { Live } else { Written };
        let by_transcript = |status, reason: &str| Claim::new(status, reason, strength, false);
        let inferred = |status, reason: &str| Claim::new(status, reason, Inferred, false);
        Some(match (self.status_file, &self.transcript) {
            (Some(AgentState::Waiting), _) => by_file(Status::Waiting, "needs an answer"),
            (Some(Working), _) => by_file(Running, "working"),
            (_, Some(Turn::Paused(until))) => {
                Claim { is_paused: true, ..by_transcript(Running, &paused_reason(until)) }
            }
            (_, Some(Turn::Done)) => by_transcript(Done, "finished"),
            (_, Some(Turn::Failed(error))) => by_transcript(Failed, error),
            (_, Some(Turn::Interrupted)) => by_transcript(Idle, "interrupted"),
            (Some(Resting), Some(Turn::Answered)) => {
                Claim { fits_any_rest: true, ..by_file(Done, "finished") }
            }
            (Some(Resting), Some(Turn::Started | Turn::Unfinished)) => {
                Claim { fits_any_rest: true, ..by_file(Idle, "interrupted") }
            }
            (Some(Resting), None) => {
                Claim { fits_any_rest: true, ..by_file(Idle, "no turn is under way") }
            }
            (None, Some(Turn::Started)) => inferred(Running, "working"),
            (None, Some(Turn::Unfinished)) if quiet_for < STILL_AT_REST => {
                Claim { lapses_in: Some(STILL_AT_REST - quiet_for), ..inferred(Running, "working") }
            }
            (None, _) => return None,
        })
    }
}

impl Claim {
    fn new(status: Status, reason: &str, strength: Strength, is_from_status_file: bool) -> Self {
        let (reason, is_paused, fits_any_rest, lapses_in) = (reason.to_owned(), false, false, None);
        Self { status, reason, strength, is_from_status_file, is_paused, fits_any_rest, lapses_in }
    }

    /// The id that `explain` shows.
    pub fn rule(&self) -> &'static str {
        if self.is_from_status_file { "agent.status-file" } else { "agent.transcript" }
    }

    pub fn is_met_by(&self, verdict: &Verdict) -> bool {
        verdict.status == self.status && verdict.is_paused == self.is_paused
            || self.fits_any_rest && !verdict.status.is_at_work()
    }
}

/// The reason of an agent that will continue by itself. `until` is in the agent's own words, and may
/// be empty.
pub(crate) fn paused_reason(until: &str) -> String {
    format!("paused until {}", if until.is_empty() { "its usage limit resets" } else { until })
}

impl AgentState {
    /// Parses the `status` in Claude Code's status file. An unknown word gives `None`.
    pub fn from_status_file(word: &str) -> Option<Self> {
        match word {
            "busy" => Some(Self::Working),
            "waiting" => Some(Self::Waiting),
            // `shell` means that only a shell in the background is still running.
            "idle" | "shell" => Some(Self::Resting),
            _ => None,
        }
    }
}

/// Uses the words of the status file.
impl fmt::Display for AgentState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Working => "busy",
            Self::Waiting => "waiting",
            Self::Resting => "idle",
        })
    }
}
