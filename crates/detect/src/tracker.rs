//! Weighs what one screen says against what came before.

use std::time::Duration;

use model::{Status, letters};

use crate::{
    Dialog, Evidence, Rules, Verdict, agent,
    general::{self, Activity, Look},
    job::Job,
    nested::NestedAgent,
    page::Page,
    program::{self, Finished, Prompts},
    reconcile::Reconciler,
    scrolled_off::ScrolledOff,
    verdict::{Basis, Reading, Weight},
};

/// How long a screen that may be between two states must stand still to be believed.
const SETTLE: Duration = Duration::from_millis(300);

/// How long a screen that may be between two states is doubted, if the screen keeps changing.
const LONGEST_DOUBT: Duration = Duration::from_millis(800);

/// A streamed answer that pauses for this long has ended.
const STREAM_PAUSE: Duration = Duration::from_secs(3);

/// The longer pause for an answer that was never seen to grow. Such an answer may seem still only
/// because we have not been watching.
const UNWATCHED_PAUSE: Duration = Duration::from_secs(90);

/// The state machine of one pane.
#[derive(Debug, Default)]
pub struct Tracker {
    last: Option<Verdict>,
    /// The foreground group that `last` was about.
    group: Option<u32>,
    /// When the readings began to differ from `last`, if those readings are still doubted.
    doubted_since: Option<Duration>,
    /// The prompt on screen, as it last stood.
    showing: Option<Dialog>,
    /// The text of each row when `showing` was last read, if `showing` is a menu.
    menu_rows: Vec<String>,
    showings: u64,
    /// An answer whose screen shows neither that the turn has ended nor that the agent is working.
    unfinished: Option<Unfinished>,
    /// When the foreground job was first seen running.
    started: Option<Duration>,
    finished: Option<Finished>,
    prompts: Prompts,
    /// Whether the agent in `last` has shown its own input box. A dialog alone proves less, because
    /// another program's dialog may look the same.
    is_agent_confirmed: bool,
    reconciler: Reconciler,
    activity: Activity,
    nested: NestedAgent,
    scrolled_off: ScrolledOff,
}

#[derive(Debug)]
struct Unfinished {
    transcript: u64,
    seen_to_grow: bool,
    ended: bool,
}

impl Tracker {
    /// Takes in one observation, and says what the pane is doing.
    pub fn observe(&mut self, rules: &Rules, evidence: &Evidence) -> Verdict {
        let group = evidence.foreground.as_ref().map(|foreground| foreground.group);
        let same_job = std::mem::replace(&mut self.group, group) == group;
        if !same_job {
            // A silent job is not looked at while it runs, so the job's duration is noted here.
            if let Some((finished, started)) = self.finished.as_mut().zip(self.started) {
                finished.took = evidence.clock.saturating_sub(started);
            }
            (self.showing, self.started, self.unfinished) = (None, None, None);
            self.is_agent_confirmed = false;
            (self.activity, self.nested, self.scrolled_off, self.reconciler) = Default::default();
        }
        let page = Page::new(&evidence.screen);
        if let Some(verdict) = self.while_menu_is_redrawn(evidence, || self.is_erased(&page)) {
            return verdict;
        }
        let job = Job::of(rules, evidence);
        program::note_prompt(rules, &page, &job, evidence, &mut self.prompts);
        let mut reading = self.read(rules, &page, &job, evidence, same_job);
        let is_half_moved = || reading.verdict.dialog.is_none() && self.has_same_words(&page);
        if let Some(verdict) = self.while_menu_is_redrawn(evidence, is_half_moved) {
            return verdict;
        }
        if let Some(agent) = &reading.verdict.agent {
            self.is_agent_confirmed |= reading.verdict.accepts_text;
            reading.verdict.keys =
                Some(evidence.rebound_keys.as_ref().unwrap_or(&agent.keys).clone());
        }
        self.guess_streaming(&mut reading, evidence);
        let last = self.last.as_ref().filter(|_| same_job);
        let reading = self.reconciler.reconcile(reading, evidence, last);
        let hidden_ending = self.hidden_ending(&reading, same_job);
        self.nested.note(&reading);
        if let Some(answer) = &mut self.unfinished {
            answer.ended |= reading.verdict.status == Status::Done;
        }
        self.time(&job, &reading.verdict, evidence);
        let verdict = hidden_ending.unwrap_or_else(|| self.settle(reading, evidence, same_job));
        if let Some(dialog) = &verdict.dialog {
            let rows = page.rows.iter().filter(|_| !dialog.is_line());
            self.menu_rows = rows.map(|row| row.text.clone()).collect();
        }
        self.last = Some(verdict.clone());
        verdict
    }

    /// The verdict while a menu is half redrawn. A capture can fall between the erasing and the
    /// writing of a menu's rows, or between the moves of the highlight and the pointer. For a
    /// moment such a screen keeps its prompt, but has no dialog, so that no key is sent.
    fn while_menu_is_redrawn(
        &self,
        evidence: &Evidence,
        is_in_between: impl FnOnce() -> bool,
    ) -> Option<Verdict> {
        let last =
            self.last.as_ref().filter(|last| last.prompt.is_some() && self.showing.is_some())?;
        let left = SETTLE.checked_sub(evidence.quiet_for).filter(|left| !left.is_zero())?;
        (evidence.exit.is_none() && is_in_between()).then(|| Verdict {
            dialog: None,
            accepts_text: false,
            recheck_in: Some(left),
            ..last.clone()
        })
    }

    /// Whether the screen equals the last menu's screen, except for some rows that are blank now.
    fn is_erased(&self, page: &Page) -> bool {
        let rows = page.rows.iter().zip(&self.menu_rows);
        let mut changed = rows.filter(|(now, then)| now.text != **then).peekable();
        changed.peek().is_some() && changed.all(|(now, _)| now.is_blank())
    }

    /// Whether the screen equals the last menu's screen, except for marks and styles.
    fn has_same_words(&self, page: &Page) -> bool {
        let then = self.menu_rows.iter().map(|row| letters(row));
        page.rows.iter().map(|row| letters(&row.text)).eq(then)
    }

    /// Ends the current showing of a prompt, so that a second answer is stale whatever the screen
    /// does.
    pub fn retire_prompt(&mut self) {
        self.showing = None;
    }

    /// Notes that the keys which erase a line have changed nothing, so the line's whole text is a
    /// prompt.
    pub fn note_empty_line(&mut self) {
        self.prompts.prove_latest();
    }

    fn read(
        &mut self,
        rules: &Rules,
        page: &Page,
        job: &Job,
        evidence: &Evidence,
        same_job: bool,
    ) -> Reading {
        if let Some(exit) = &evidence.exit {
            return program::dead(page, exit).into();
        }
        let is_viewer = || {
            job.agent.is_none() && job.names.iter().any(|name| rules.program.viewer.is_match(name))
        };
        // A program that only prints an agent's screen leaves the cursor under the printed text.
        let printed = evidence.tty.is_some_and(|tty| tty.canonical)
            && page.cursor.visible
            && page.cursor.row >= page.content().len();
        let plain =
            || program::read(rules, page, job, evidence, self.finished.as_ref(), &self.prompts);
        if is_viewer() {
            return self.nested.read(rules, job, evidence).unwrap_or_else(plain);
        }
        if let Some(verdict) = program::pinentry::read(rules, page)
            .filter(|_| evidence.tty.is_none_or(|tty| !tty.canonical))
        {
            return verdict.into();
        }
        let look = Look { rules, agent: None, page, job, evidence };
        if job.is_shell {
            // A shell function may run a program that asks a question, without a job of its own.
            let asked = (!job.only_shells).then(|| general::dialog(&look)).flatten();
            return asked.map_or_else(plain, Reading::from);
        }
        let left = job.agent.is_none()
            && !page.alternate
            && program::shows_a_shell(rules, page)
            && (job.has_another_terminal || !self.activity.has_input_box())
            && general::input_box(&look).is_none();
        if left {
            self.activity = Activity::default();
            return plain();
        }
        let last = self.last.as_ref().filter(|_| same_job);
        let remembered = last.and_then(|last| rules.agent(&last.agent.as_ref()?.id));
        let known = job.agent.or(remembered);
        let own_reading = |agent| agent::read(rules, agent, page, evidence).filter(|_| !printed);
        if let Some((agent, reading)) = known.zip(known.and_then(own_reading)) {
            return self.scrolled_off.complete(rules, agent, evidence, reading);
        }
        // If the input box is not the remembered agent's, then only the program's dialog looked
        // like that agent's.
        let is_mistaken = job.agent.is_none()
            && !self.is_agent_confirmed
            && known.is_some_and(|agent| agent.profile.has_own_reader())
            && general::input_box(&look).is_some();
        let known = known.filter(|_| !is_mistaken);
        // What runs behind ssh may change, but a program that has an agent's name is that agent.
        let seen = (job.agent.is_none() && !printed).then(|| agent::recognise(&look)).flatten();
        let seen = seen.filter(|_| known.is_none_or(|known| known.profile.has_own_reader()));
        match seen.or(known) {
            Some(agent) if agent.profile.has_own_reader() => {
                own_reading(agent).unwrap_or_else(|| agent::unread(&look, agent))
            }
            agent => general::read(&Look { agent, ..look }, &mut self.activity, plain),
        }
    }

    /// Notes how long the foreground job has run, for use once the shell's prompt is back.
    fn time(&mut self, job: &Job, verdict: &Verdict, evidence: &Evidence) {
        if job.is_shell {
            return;
        }
        let is_ending = evidence.foreground.as_ref().is_some_and(|group| group.program().is_none());
        if is_ending && self.started.is_some() {
            return;
        }
        self.started.get_or_insert(evidence.clock);
        let is_work = verdict.agent.is_none()
            && !self.activity.has_input_box()
            && verdict.status != Status::Idle;
        self.finished =
            is_work.then(|| Finished { title: job.title.clone(), took: Duration::ZERO });
    }

    /// The last verdict, if that was on a turn that has ended and the screen now hides the turn.
    fn hidden_ending(&self, reading: &Reading, same_job: bool) -> Option<Verdict> {
        let last = self.last.as_ref().filter(|_| same_job && reading.weight == Weight::Blind)?;
        let has_ended = !last.status.is_at_work();
        has_ended.then(|| Verdict {
            draft: reading.verdict.draft.clone(),
            mode: reading.verdict.mode.clone(),
            accepts_text: reading.verdict.accepts_text,
            ..last.clone()
        })
    }

    /// Keeps the last status while the screen may be between two states. Otherwise accepts the
    /// reading, and gives its prompt an id.
    fn settle(&mut self, reading: Reading, evidence: &Evidence, same_job: bool) -> Verdict {
        let Reading { mut verdict, weight, .. } = reading;
        let last = self.last.as_ref();
        let differs =
            |last: &&Verdict| last.status != verdict.status && (same_job || last.prompt.is_none());
        if let Some(last) =
            last.filter(differs).filter(|_| weight == Weight::Passing && verdict.dialog.is_none())
        {
            let doubted =
                evidence.clock.saturating_sub(*self.doubted_since.get_or_insert(evidence.clock));
            if evidence.quiet_for < SETTLE && doubted < LONGEST_DOUBT {
                // The status may lag behind the screen. Whether it is safe to type must never lag.
                let understood = verdict.accepts_text;
                if understood {
                    self.showing = None;
                }
                return Verdict {
                    prompt: last.prompt.clone().filter(|_| !understood),
                    recheck_in: Some(SETTLE - evidence.quiet_for),
                    status: last.status,
                    reason: last.reason.clone(),
                    rule: last.rule.clone(),
                    is_paused: last.is_paused,
                    is_unrecognized: last.is_unrecognized,
                    question: last.question,
                    ..verdict
                };
            }
        }
        self.doubted_since = None;
        self.name_prompt(&mut verdict);
        verdict
    }

    /// Decides whether an answer is still streaming, when the screen does not say.
    fn guess_streaming(&mut self, reading: &mut Reading, evidence: &Evidence) {
        let Weight::Unfinished(transcript) = reading.weight else {
            self.unfinished = None;
            return;
        };
        let was = self.last.as_ref().map(|last| last.status);
        let state = match self.unfinished.take() {
            Some(state) if state.transcript == transcript => state,
            earlier => Unfinished {
                transcript,
                seen_to_grow: earlier.is_some() || was.is_some(),
                ended: earlier.is_none() && was == Some(Status::Done),
            },
        };
        let state = self.unfinished.insert(state);
        let pause = if state.seen_to_grow { STREAM_PAUSE } else { UNWATCHED_PAUSE };
        state.ended |= evidence.quiet_for >= pause;
        if !state.ended {
            let verdict = &mut reading.verdict;
            reading.basis = Basis::Streaming { if_ended: Box::new(verdict.clone()) };
            verdict.overrule(Status::Running, "working", "agent.streaming");
            verdict.recheck_in = Some(pause - evidence.quiet_for);
        }
    }

    fn name_prompt(&mut self, verdict: &mut Verdict) {
        let earlier = std::mem::replace(&mut self.showing, verdict.dialog.clone());
        let Some(dialog) = &verdict.dialog else { return };
        if !earlier.is_some_and(|earlier| dialog.continues(&earlier)) {
            self.showings += 1;
        }
        verdict.prompt = Some(dialog.prompt(self.showings.to_string()));
        if verdict.preview.is_empty() {
            verdict.preview = vec![dialog.question.clone()];
        }
    }
}
