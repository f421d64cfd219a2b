//! One round of the engine: choose what to ask tmux, ask it, and publish what came back.

use std::time::Duration;

use model::{PaneId, Timestamp, limits};
use probe::Probed;
use tmux::{Capture, Listed, Place, Survey, Wanted};
use tokio::time::Instant;

use super::{
    Engine, Sweep,
    batch::{self, Candidate},
    flood, listing,
    probing::{self, Processes},
    schedule::{BACKGROUND_GAP, Cause, Trigger},
    tracked_pane::{RoundContext, TrackedPane},
};
use crate::{Secrets, redact};

/// A pane that was judged by an earlier listing of its processes is judged by a new one once it has
/// been still for this long.
const RELISTING_DELAY: Duration = Duration::from_secs(1);

impl Engine {
    pub(super) async fn round(&mut self) -> Result<(), tmux::Error> {
        let asked_for_list = self.take_requests();
        let started = Instant::now();
        let is_sweep_due = started >= self.sweep.due();
        let list = self.sweep.wanted(started) || asked_for_list;
        let batch = batch::choose(self.candidates(started));
        let mut captured = Vec::new();
        if list || !batch.is_empty() {
            let wanted: Vec<Wanted> =
                batch.iter().map(|pane| self.prepare(pane.number, started)).collect();
            let is_busy = self.has_steady_work();
            captured = match self.surveyor.survey(list, &wanted, is_busy).await {
                Ok(survey) => self.apply_survey(survey, list, &batch).await,
                Err(tmux::Error::NoServer) => self.apply_survey(Survey::default(), true, &[]).await,
                Err(error) => return Err(error),
            };
        }
        // Captures that no one is waiting for must leave tmux at least half of its time, however
        // slow tmux is.
        let had = |cause| batch.iter().any(|pane| pane.cause == cause && !pane.viewed);
        if had(Cause::Output) || had(Cause::Polled) {
            self.next_output_batch = Instant::now() + BACKGROUND_GAP.max(started.elapsed() * 2);
        }
        if had(Cause::Changed) {
            self.next_changed_batch = Instant::now() + started.elapsed();
        }
        self.answer_requests(&captured);
        // The client is closed just after a look at tmux, so that its end is not taken for a change.
        if (is_sweep_due || self.changes.is_polling()) && self.surveyor.close_if_idle() {
            self.sweep.settle_again(Instant::now());
        }
        if list {
            self.drop_unused_watches();
            self.open_pipes().await?;
        }
        if !self.panes.is_empty() && std::mem::take(&mut self.may_have_stray_buffers) {
            self.tmux.delete_stray_buffers().await?;
        }
        Ok(())
    }

    fn candidates(&self, now: Instant) -> Vec<Candidate> {
        let candidate = |number: u32, pane: &TrackedPane| {
            let (_, cause) = self.due(number).filter(|(time, _)| *time <= now)?;
            let viewed = self.viewers.contains_key(&number);
            let cells = batch::cells(&pane.state, viewed || pane.wants_tail);
            Some(Candidate { number, cause, viewed, captured_at: pane.captured_at, cells })
        };
        self.panes.iter().filter_map(|(&number, pane)| candidate(number, pane)).collect()
    }

    fn prepare(&mut self, number: u32, now: Instant) -> Wanted {
        let viewed = self.viewers.contains_key(&number);
        let mut with_history = viewed;
        if let Some(pane) = self.panes.get_mut(&number) {
            pane.schedule.start(now);
            pane.captured_at = Timestamp::now();
            with_history |= std::mem::take(&mut pane.wants_tail);
            // The inotify watch is set before the capture, so that no write is missed between the
            // two.
            if pane.state.death.is_none() {
                self.changes.await_output(number, &pane.state.tty);
            }
        }
        Wanted { number, history: with_history.then_some(limits::TAIL_LINES) }
    }

    /// Publishes what tmux returned, and returns the panes whose captures are now up to date.
    async fn apply_survey(
        &mut self,
        Survey { listed, mut captures }: Survey,
        list: bool,
        batch: &[Candidate],
    ) -> Vec<u32> {
        // The secrets are read after the capture. A credential is stored before it is printed, so
        // every credential that the capture shows is among the secrets.
        let secrets = (self.config.secrets)();
        let mut gone =
            if list { self.apply_listing(listed, &captures, &secrets) } else { Vec::new() };
        // Captures from a restarted tmux are dropped, because a known pane's id may now belong to a
        // hidden pane. Only a listing can tell.
        captures.retain(|Capture { state, .. }| {
            self.panes.get(&state.number).is_some_and(|pane| pane.state.server == state.server)
        });
        for Candidate { number, .. } in batch {
            if captures.iter().all(|capture| capture.state.number != *number) && !list {
                gone.extend(self.panes.remove(number).map(|pane| pane.id));
                self.sweep = Sweep::new(Instant::now());
            }
        }
        self.drop_captures_of_moved_panes(&mut captures);
        let captured = captures.iter().map(|capture| capture.state.number).collect();
        captures.iter_mut().for_each(|capture| redact::capture(capture, &secrets));
        let is_for_output = |pane: &Candidate| matches!(pane.cause, Cause::Polled | Cause::Changed);
        let mut seen = self.observe(captures, batch.iter().all(is_for_output), &secrets).await;
        let snapshot = |number| self.panes.get(number)?.snapshot.as_deref();
        self.jobs.rosters_stale |= seen.iter().filter_map(snapshot).any(crate::team::forms_teams);
        seen.extend(self.update_teams(&secrets));
        self.publish(&gone, &seen, list);
        captured
    }

    /// A pane whose sessions have changed since the last listing may be hidden by now. So the
    /// pane's capture is dropped, and taken again along with a listing.
    fn drop_captures_of_moved_panes(&mut self, captures: &mut Vec<Capture>) {
        let has_moved = |Capture { state, .. }: &mut Capture| {
            self.panes[&state.number].state.sessions != state.sessions
        };
        let moved: Vec<Capture> = captures.extract_if(.., has_moved).collect();
        for Capture { state, joined, .. } in moved {
            self.panes.entry(state.number).and_modify(|pane| pane.wants_tail = joined.is_some());
            self.plan([state.number], Cause::Urgent);
            self.sweep = Sweep::new(Instant::now());
        }
    }

    /// Applies a listing, and returns the panes that have gone.
    fn apply_listing(
        &mut self,
        listed: Vec<Listed>,
        captures: &[Capture],
        secrets: &Secrets,
    ) -> Vec<PaneId> {
        let now = Instant::now();
        let server = listed.first().map(|row| row.state.server);
        let visible = listing::visible(listed, &self.config.sessions);
        let gone = self.panes.extract_if(.., |number, pane| {
            Some(pane.state.server) != server || !visible.contains_key(number)
        });
        let gone: Vec<PaneId> = gone.map(|(_, pane)| pane.id).collect();

        for (number, (mut state, places)) in visible {
            redact::text(&mut state.title, secrets);
            let id = PaneId::new(&self.scope, number);
            let pane = self
                .panes
                .entry(number)
                .or_insert_with(|| TrackedPane::new(id, state.clone(), Vec::new()).into());
            // A listing says nothing of what is behind a shell's wrapper.
            state.inner = pane.state.inner.clone();
            // tmux counts whole seconds, so output in the second of the last capture may be new.
            let active = places[0].activity >= pane.captured_at.0 / 1000;
            let has_moved = !same_places(&pane.places, &places);
            let changed = has_moved || pane.state != state;
            let only_spins = !has_moved && pane.only_spins(&state);
            let just_captured = pane.snapshot.is_some()
                && captures.iter().any(|capture| capture.state.number == number);
            (pane.state, pane.places) = (state, places);
            if active || changed {
                self.sweep.note_activity(now);
                if !(just_captured || only_spins || pane.schedule.has_output()) {
                    pane.schedule.plan(now, Cause::Changed);
                }
            }
        }
        let pid = server.filter(|_| !self.changes.is_polling()).map(|server| server.pid);
        self.sweep.done(now, pid, self.panes.len(), self.is_followed());
        gone
    }

    /// The processes of each captured pane, unless any pane's must be listed again.
    fn known_processes(&self, captures: &[Capture]) -> Option<Vec<Processes>> {
        let known = |Capture { state, .. }: &Capture| {
            let processes = self.panes.get(&state.number)?.processes.clone()?;
            processes.still_describe(&self.config, state).then_some(processes)
        };
        captures.iter().map(known).collect()
    }

    /// Detects the status of each captured pane, and returns the panes' numbers. `is_for_output`
    /// says that no one is waiting for these captures, and that no verdict was in doubt.
    async fn observe(
        &mut self,
        captures: Vec<Capture>,
        is_for_output: bool,
        secrets: &Secrets,
    ) -> Vec<u32> {
        if captures.is_empty() {
            return Vec::new();
        }
        let known = is_for_output.then(|| self.known_processes(&captures)).flatten();
        let (is_relisted, mut seen) = (known.is_none(), Vec::new());
        let processes = match known {
            Some(known) => known,
            None => {
                let states: Vec<_> = captures.iter().map(|capture| capture.state.clone()).collect();
                Processes::list(&self.config, &states).await
            }
        };
        for (mut capture, processes) in captures.into_iter().zip(processes) {
            let Probed { evidence: probed, inner } =
                processes.probe(&self.config, capture.state.clone()).await;
            capture.state.inner = inner;
            let number = capture.state.number;
            let context = RoundContext {
                config: &self.config,
                secrets,
                viewed: self.viewers.contains_key(&number),
            };
            let Some(pane) = self.panes.get_mut(&number) else { continue };
            pane.nested_target =
                probing::nested_target(&self.config, &capture.state, &probed).await;
            if let Some(delay) = pane.observe(capture, probed, &context) {
                pane.schedule.plan(Instant::now() + delay, Cause::Recheck);
            }
            if pane.flood.is_on() {
                pane.schedule.hold(Instant::now() + flood::GAP);
            }
            pane.processes = Some(processes);
            self.choose_trigger(number);
            // Any other trigger is sure to bring another capture.
            if let Some(pane) = self.panes.get_mut(&number)
                && pane.schedule.trigger == Trigger::Output
                && !is_relisted
            {
                pane.schedule.plan(Instant::now() + RELISTING_DELAY, Cause::Recheck);
            }
            seen.push(number);
        }
        seen
    }

    /// Puts the newest snapshots in the shared state. Readers are woken only if something differs.
    pub(super) fn publish(&self, gone: &[PaneId], seen: &[u32], listed: bool) {
        self.state.update(|state| {
            let has_recovered = listed && state.trouble.remove(&self.scope).is_some();
            gone.iter().for_each(|id| _ = state.panes.remove(id));
            let mut has_new_output = false;
            for pane in seen.iter().filter_map(|number| self.panes.get(number)) {
                let Some(snapshot) = &pane.snapshot else { continue };
                let old = state.panes.insert(pane.id.clone(), snapshot.clone());
                has_new_output |= old.is_none_or(|old| old.output != snapshot.output);
                state.apply_annotations(&pane.id);
            }
            has_recovered || has_new_output
        });
    }
}

fn same_places(old: &[Place], new: &[Place]) -> bool {
    let timeless = |place: &Place| Place { activity: 0, ..place.clone() };
    old.iter().map(timeless).eq(new.iter().map(timeless))
}
