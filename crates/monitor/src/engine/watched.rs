//! One pane's memory, and how a capture becomes a [`Sight`].

use std::{
    hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState},
    sync::Arc,
    time::{Duration, Instant},
};

use detect::{Evidence, Exit, Screen, Tracker, Verdict};
use model::{Line, Pane, PaneId, Prompt, Timestamp, limits};
use tmux::{Capture, Death, PaneState, Place};

use super::{flood::Flood, pace::Pace};
use crate::{Config, Sight, metadata::Metadata, output, redact, team::Badge};

pub struct Watched {
    pub id: PaneId,
    /// As of the last listing or capture.
    pub state: PaneState,
    /// Never empty.
    pub places: Vec<Place>,
    pub pace: Pace,
    pub flood: Flood,
    /// Whether the next capture is to have history, although no one is viewing.
    pub wants_tail: bool,
    /// When the last capture started.
    pub captured_at: Timestamp,
    pub metadata: Metadata,
    /// Set if its program is a teammate in a Claude Code team.
    pub badge: Option<Badge>,
    /// Absent until the first capture.
    pub sight: Option<Arc<Sight>>,
    tracker: Tracker,
    first_seen: Instant,
    /// Makes prompt ids differ from those of any other pane, and of any earlier run.
    salt: RandomState,
}

/// What a round knows besides the capture.
pub struct Occasion<'a> {
    pub config: &'a Config,
    pub secrets: &'a [String],
    pub viewed: bool,
}

impl Watched {
    pub fn new(id: PaneId, state: PaneState, places: Vec<Place>) -> Self {
        Self {
            id,
            state,
            places,
            pace: Pace::default(),
            flood: Flood::default(),
            wants_tail: false,
            captured_at: Timestamp::default(),
            metadata: Metadata::default(),
            badge: None,
            sight: None,
            tracker: Tracker::default(),
            first_seen: Instant::now(),
            salt: RandomState::new(),
        }
    }

    /// Plans nothing more, and has the next sweep treat it as changed.
    pub fn suspend(&mut self) {
        (self.pace, self.captured_at) = Default::default();
    }

    pub fn retire_prompt(&mut self) {
        self.tracker.retire_prompt();
    }

    pub fn has_tail(&self) -> bool {
        self.sight.as_ref().is_some_and(|sight| sight.tail.is_some())
    }

    /// Whether `capture` shows just what the last one did.
    pub fn shows(&self, capture: &Capture) -> bool {
        let same = |old: &Arc<Sight>| {
            old.state == capture.state
                && old.places == self.places
                && old.evidence.screen.rows == capture.rows
        };
        self.sight.as_ref().is_some_and(same)
    }

    /// Takes in a capture and what the probe found. Returns when the verdict wants another look.
    pub fn observe(
        &mut self,
        mut capture: Capture,
        mut probed: Evidence,
        occasion: &Occasion,
    ) -> Option<Duration> {
        let now = Timestamp::now();
        let old = self.sight.take();
        self.badge = Badge::take(&mut probed);
        let unchanged = old.as_ref().filter(|old| {
            old.evidence.screen.rows == capture.rows && old.state.history == capture.state.history
        });
        // Of a pane that is older than we are, tmux knows when it last had output.
        let changed_at =
            if old.is_some() { now } else { now.min(Timestamp(self.places[0].activity * 1000)) };
        let updated_at = unchanged.map_or(changed_at, |old| old.pane.updated_at);

        let fetched =
            capture.joined.is_some().then(|| output::of(&mut capture, limits::TAIL_LINES));
        let tail = match &fetched {
            Some(output) => Some(Line::join(&output.lines).into()),
            None => unchanged.and_then(|old| old.tail.clone()),
        };
        let output =
            self.flood.thin(fetched.filter(|_| occasion.viewed), capture.state.height.into());

        self.state = capture.state;
        let probed = Evidence { clock: self.first_seen.elapsed(), ..probed };
        let evidence = evidence(&self.state, capture.rows, now.since(updated_at), probed);
        let verdict = self.tracker.observe(&occasion.config.rules, &evidence);
        let mut pane = self.describe(&evidence, &verdict, occasion, updated_at);
        // The reason may quote a command line, which no mask has been over.
        redact::text(&mut pane.reason, occasion.secrets);
        let same_showing = |old: &&Arc<Sight>| {
            let prompt = |pane: &Pane| pane.prompt.as_ref().map(|prompt| prompt.id.clone());
            old.pane.status == pane.status && prompt(&old.pane) == prompt(&pane)
        };
        pane.since = old.as_ref().filter(same_showing).map_or(changed_at, |old| old.pane.since);

        let (state, places, recheck) =
            (self.state.clone(), self.places.clone(), verdict.recheck_in);
        let mut sight = Sight { pane, state, places, evidence, verdict, output, tail };
        self.metadata.observe(old.as_deref(), &mut sight, occasion.secrets);
        self.sight = Some(Arc::new(sight));
        recheck
    }

    fn describe(
        &self,
        evidence: &Evidence,
        verdict: &Verdict,
        occasion: &Occasion,
        updated_at: Timestamp,
    ) -> Pane {
        let (state, place) = (&self.state, &self.places[0]);
        let group = evidence.foreground.as_ref().map(|foreground| foreground.group);
        // The agent counts too: behind ssh, its leaving changes nothing else.
        let job = (state.server, state.pid, group, &state.command, verdict.agent);
        let public = |prompt: &Prompt| Prompt {
            id: format!("{:016x}", self.salt.hash_one(&prompt.id)),
            ..prompt.clone()
        };
        Pane {
            id: self.id.clone(),
            uid: opaque((&occasion.config.machine, state.server, state.number)),
            job: opaque(job),
            machine: occasion.config.machine.clone(),
            target: format!("{}:{}.{}", place.session, place.window_index, place.pane_index),
            session: place.session.clone(),
            window_index: place.window_index.to_string(),
            window_name: place.window_name.clone(),
            pane_index: place.pane_index.to_string(),
            command: state.command.clone(),
            path: state.path.clone(),
            active: place.active,
            dead: state.death.is_some(),
            pid: state.pid,
            title: state.title.clone(),
            width: state.width,
            height: state.height,
            status: verdict.status,
            reason: verdict.reason.clone(),
            since: updated_at,
            updated_at,
            agent: verdict.agent,
            tags: Vec::new(),
            team: None,
            session_tags: Vec::new(),
            git: None,
            ports: Vec::new(),
            progress: None,
            notice: None,
            events: Vec::new(),
            prompt: verdict.prompt.as_ref().map(public),
            question: verdict.question,
            accepts_text: verdict.accepts_text,
            draft: verdict.draft.clone(),
            preview: verdict.preview.clone(),
        }
    }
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
        },
        title: state.title.clone(),
        command: state.command.clone(),
        exit: state.death.as_ref().map(exit),
        shell_report: state.shell_report.clone(),
        quiet_for,
        ..probed
    }
}

/// A name for `parts` that is the same after a restart of ours.
fn opaque(parts: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}
