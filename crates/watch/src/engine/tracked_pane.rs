//! What the engine remembers about one pane, and how a capture becomes a [`PaneSnapshot`].

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use detect::{Dialog, Evidence, Exit, Screen, Tracker, Verdict};
use model::{JobId, Line, Pane, PaneId, Prompt, Status, Timestamp, TurnState, limits};
use tmux::{Capture, Death, PaneState, Place};

use super::{
    flood::Flood,
    ids,
    probing::Processes,
    schedule::{Schedule, Trigger},
};
use crate::{Config, PaneSnapshot, Secrets, metadata::Metadata, output, redact, team::Badge};

/// How often a failed probe is repeated. `ps` fails if any pane of its batch closes meanwhile, and
/// can time out on a loaded machine. Without a retry, a pane that then stays still would keep a
/// status that was judged without the pane's processes.
const PROBE_RETRIES: u8 = 3;
const PROBE_RETRY_DELAY: Duration = Duration::from_millis(500);

pub struct TrackedPane {
    pub id: PaneId,
    /// What tmux said about the pane in the last listing or capture.
    pub state: PaneState,
    /// The visible sessions and windows that have the pane. The list is never empty.
    pub places: Vec<Place>,
    pub schedule: Schedule,
    pub flood: Flood,
    /// Whether the next capture must include history, even if no one is viewing the pane.
    pub wants_tail: bool,
    /// When the last capture started.
    pub captured_at: Timestamp,
    pub metadata: Metadata,
    /// Set if the pane's program is a teammate in a Claude Code team.
    pub badge: Option<Badge>,
    /// Absent until the first capture.
    pub snapshot: Option<Arc<PaneSnapshot>>,
    /// Where the pane's input goes, if the pane's program is another tmux.
    pub nested_target: Option<String>,
    /// The processes that the last capture was judged by.
    pub processes: Option<Processes>,
    tracker: Tracker,
    /// What the transcript of the agent with this job last said.
    transcript: Option<(JobId, TurnState)>,
    /// How many probes in a row have not found the pane's foreground job.
    failed_probes: u8,
    /// Changes when the program reads from its terminal. This tells a line prompt apart from the
    /// same question asked again on a cleared screen: the two look alike, but the program has read
    /// an answer in between.
    input_stamp: Option<SystemTime>,
    first_seen: Instant,
    /// Makes this pane's prompt ids differ from those of other panes and of earlier server runs.
    salt: RandomState,
}

/// What a round knows besides the capture.
pub struct RoundContext<'a> {
    pub config: &'a Config,
    pub secrets: &'a Secrets,
    pub viewed: bool,
}

impl TrackedPane {
    pub fn new(id: PaneId, state: PaneState, places: Vec<Place>) -> Self {
        Self {
            id,
            state,
            places,
            schedule: Schedule::default(),
            flood: Flood::default(),
            wants_tail: false,
            captured_at: Timestamp::default(),
            metadata: Metadata::default(),
            badge: None,
            snapshot: None,
            nested_target: None,
            processes: None,
            tracker: Tracker::default(),
            transcript: None,
            failed_probes: 0,
            input_stamp: None,
            first_seen: Instant::now(),
            salt: RandomState::new(),
        }
    }

    /// Cancels any planned capture, and makes the next sweep treat the pane as changed.
    pub fn suspend(&mut self) {
        (self.schedule, self.captured_at) = Default::default();
    }

    pub fn retire_prompt(&mut self) {
        self.tracker.retire_prompt();
    }

    pub fn note_empty_line(&mut self) {
        self.tracker.note_empty_line();
    }

    /// Returns whether the report is news, so that the pane must be judged again.
    pub fn report_transcript(&mut self, job: JobId, state: Option<TurnState>) -> bool {
        let report = state.map(|state| (job, state));
        std::mem::replace(&mut self.transcript, report) != self.transcript
    }

    /// The folder that the pane's program works in.
    pub fn folder(&self) -> &str {
        self.snapshot.as_ref().map_or(&self.state.path, |snapshot| &snapshot.pane.path)
    }

    /// Whether the pane's last lines are known, and no output since can have gone unnoticed.
    pub fn has_tail(&self) -> bool {
        self.schedule.trigger == Trigger::Output
            && self.snapshot.as_ref().is_some_and(|snapshot| snapshot.tail.is_some())
    }

    /// Makes a new snapshot from a capture and a probe. If the pane must be captured again, returns
    /// the delay until that capture.
    pub fn observe(
        &mut self,
        mut capture: Capture,
        mut probed: Evidence,
        context: &RoundContext,
    ) -> Option<Duration> {
        let now = Timestamp::now();
        let old = self.snapshot.take();
        self.badge = Badge::take(&mut probed);
        let unchanged = old.as_ref().filter(|old| {
            old.evidence.screen.rows == capture.rows && old.state.history == capture.state.history
        });
        // For a pane that we see for the first time, tmux knows when it last had output.
        let changed_at =
            if old.is_some() { now } else { now.min(Timestamp(self.places[0].activity * 1000)) };
        let updated_at = unchanged.map_or(changed_at, |old| old.pane.updated_at);

        let fetched =
            capture.joined.is_some().then(|| output::of(&mut capture, limits::TAIL_LINES));
        let history = fetched
            .as_ref()
            .and_then(|output| Evidence::history(capture.state.height, &output.lines));
        let tail = match &fetched {
            Some(output) => Some(Line::join(&output.lines).into()),
            None => unchanged.and_then(|old| old.tail.clone()),
        };
        let output =
            self.flood.thin(fetched.filter(|_| context.viewed), capture.state.height.into());

        let probe_failed = probed.foreground.is_none() && capture.state.death.is_none();
        // After a failed probe, input is still checked against the last job behind a wrapper.
        if probe_failed && capture.state.pid == self.state.pid {
            capture.state.inner = self.state.inner.take();
        }
        self.state = capture.state;
        self.failed_probes = if probe_failed { self.failed_probes.saturating_add(1) } else { 0 };
        let retry = (1..=PROBE_RETRIES).contains(&self.failed_probes).then_some(PROBE_RETRY_DELAY);
        let probed = Evidence { clock: self.first_seen.elapsed(), ..probed };
        let mut evidence = evidence(&self.state, capture.rows, now.since(updated_at), probed);
        (evidence.screen.carets, evidence.history) = (capture.carets, history);
        // The transcript's report is ignored once another program has the terminal.
        let is_same_job = |job: &JobId| {
            let group = |evidence: &Evidence| evidence.foreground.as_ref().map(|job| job.group);
            old.as_ref()
                .is_some_and(|old| old.pane.job == *job && group(&old.evidence) == group(&evidence))
        };
        let report = self.transcript.as_ref().filter(|(job, _)| is_same_job(job));
        evidence.reports.transcript = report.map(|(_, state)| state.clone());
        evidence.reports.leads_team =
            old.as_ref().is_some_and(|old| old.pane.team.is_some() && old.pane.lead().is_none());
        let verdict = self.tracker.observe(&context.config.rules, &evidence);
        if old.as_ref().is_none_or(|old| old.verdict.rule != verdict.rule) {
            let (rule, reports) = (&verdict.rule, &evidence.reports);
            tracing::debug!(pane = %self.id, status = %verdict.status, rule, ?reports, "judged");
        }
        self.wants_tail |= verdict.wants_history;
        // The stamp is left alone while an answer is being typed, so that the prompt keeps its id.
        if verdict.dialog.as_ref().is_some_and(Dialog::is_line) && verdict.draft.is_none() {
            self.input_stamp = self.state.input_stamp();
        }
        let mut pane = self.describe(&evidence, &verdict, context, updated_at);
        // The window's name and the reason may quote a command line, which has not been masked yet.
        redact::text(&mut pane.window_name, context.secrets);
        redact::text(&mut pane.reason, context.secrets);
        let same_status_and_prompt = |old: &&Arc<PaneSnapshot>| {
            let prompt = |pane: &Pane| pane.prompt.as_ref().map(|prompt| prompt.id.clone());
            let is_same = old.pane.status == pane.status && prompt(&old.pane) == prompt(&pane);
            is_same && !has_run_another(old, &self.state, &pane)
        };
        pane.since =
            old.as_ref().filter(same_status_and_prompt).map_or(changed_at, |old| old.pane.since);

        let (state, places, recheck) =
            (self.state.clone(), self.places.clone(), verdict.recheck_in);
        let mut snapshot = PaneSnapshot { pane, state, places, evidence, verdict, output, tail };
        self.metadata.observe(old.as_deref(), &mut snapshot, context.secrets);
        self.snapshot = Some(Arc::new(snapshot));
        recheck.into_iter().chain(retry).min()
    }

    fn other_sessions(&self) -> Vec<String> {
        let mut names: Vec<_> = self.places.iter().map(|place| place.session.clone()).collect();
        // One session can have the same window twice.
        names.dedup();
        names.split_off(1)
    }

    fn describe(
        &self,
        evidence: &Evidence,
        verdict: &Verdict,
        context: &RoundContext,
        updated_at: Timestamp,
    ) -> Pane {
        let (state, place) = (&self.state, &self.places[0]);
        let group = evidence.foreground.as_ref().map(|foreground| foreground.group);
        let processes = evidence.foreground.as_ref().map_or(&[][..], |job| &job.processes);
        let agent = verdict.agent.as_ref().map(|agent| agent.id.clone());
        let program = self.nested_target.as_deref().unwrap_or(state.program());
        let public = |prompt: &Prompt| Prompt {
            id: format!("{:016x}", self.salt.hash_one((&prompt.id, self.input_stamp))),
            ..prompt.clone()
        };
        Pane {
            id: self.id.clone(),
            uid: ids::pane(&context.config.machine, state.server, state.number),
            job: ids::job(state.server, state.pid, group, program, agent.as_deref()),
            machine: context.config.machine.clone(),
            target: format!("{}:{}.{}", place.session, place.window_index, place.pane_index),
            session: place.session.clone(),
            other_sessions: self.other_sessions(),
            window_index: place.window_index.to_string(),
            window_name: place.window_name.clone(),
            pane_index: place.pane_index.to_string(),
            command: state.program().to_owned(),
            path: (evidence.agent_directory.as_ref())
                .map_or_else(|| state.folder().to_owned(), |folder| folder.display().to_string()),
            active: place.active,
            dead: state.death.is_some(),
            read_only: context.config.read_only,
            pid: state.pid,
            title: state.title.clone(),
            width: state.width,
            height: state.height,
            status: verdict.status,
            reason: verdict.reason.clone(),
            paused: verdict.is_paused,
            since: updated_at,
            updated_at,
            agent: agent.clone(),
            profile: verdict.agent.as_ref().map(|agent| agent.summary(processes)),
            mode: verdict.mode.clone(),
            prompt: verdict.prompt.as_ref().map(public),
            question: verdict.question,
            accepts_text: verdict.accepts_text,
            draft: verdict.draft.clone(),
            preview: verdict.preview.clone(),
            // The metadata, the team and the annotations fill in the rest.
            ..Pane::default()
        }
    }
}

/// Whether a shell is back at its prompt after another command, which ended too quickly to be seen
/// running.
fn has_run_another(old: &PaneSnapshot, state: &PaneState, pane: &Pane) -> bool {
    let row = |state: &PaneState| state.history + u32::from(state.cursor.1);
    let is_same_size = (old.state.width, old.state.height) == (state.width, state.height);
    let has_new_prompt = is_same_size && pane.draft.is_none() && row(state) > row(&old.state);
    let has_ended = matches!(pane.status, Status::Failed | Status::Done) && pane.agent.is_none();
    has_ended && (has_new_prompt || old.state.shell_report != state.shell_report)
}

fn evidence(state: &PaneState, rows: Vec<Line>, quiet_for: Duration, probed: Evidence) -> Evidence {
    let exit = |death: &Death| match (death.status, &death.signal) {
        (_, Some(signal)) => Exit::Signal(signal.clone()),
        (Some(status), None) => Exit::Status(status),
        (None, None) => probed.exit.clone().unwrap_or(Exit::Unknown),
    };
    Evidence {
        screen: Screen {
            rows,
            width: state.width,
            cursor: state.cursor,
            cursor_visible: state.cursor_visible,
            alternate: state.alternate,
            scrolled: state.history,
            carets: Vec::new(),
        },
        title: state.title.clone(),
        command: state.program().to_owned(),
        path: state.folder().to_owned(),
        exit: state.death.as_ref().map(exit),
        shell_report: state.shell_report.clone(),
        quiet_for,
        ..probed
    }
}
