//! One round of the engine: choose what to ask tmux, ask it, and publish what came back.

use std::cmp::Reverse;

use model::{PaneId, Timestamp, limits};
use tmux::{Capture, Listed, Place, Survey, Wanted};
use tokio::time::Instant;

use super::{
    Engine, Need, flood, listing,
    pace::{BACKGROUND_GAP, Cause},
    watched::{Occasion, Watched},
};
use crate::{probe, redact};

/// The most panes that one round captures, so that tmux is never kept from the desk for long.
const BATCH: usize = 48;

/// A capture with history takes as much of tmux's time, and of our memory, as this many without.
const HISTORY_WEIGHT: usize = 6;

impl Engine {
    pub(super) async fn round(&mut self) -> Result<(), tmux::Error> {
        self.surveyor.rest();
        let asked_for_list = self.take_requests();
        let started = Instant::now();
        let list = self.sweep.wanted(started) || asked_for_list;
        let batch = self.choose(started);
        if list || !batch.is_empty() {
            let wanted: Vec<Wanted> =
                batch.iter().map(|&(pane, _)| self.prepare(pane, started)).collect();
            match self.surveyor.survey(list, &wanted).await {
                Ok(survey) => self.absorb(survey, list, &batch).await,
                Err(tmux::Error::NoServer) => self.absorb(Survey::default(), true, &[]).await,
                Err(error) => return Err(error),
            }
        }
        let viewed = |pane| self.viewers.contains_key(pane);
        if batch.iter().any(|(pane, cause)| *cause == Cause::Signal && !viewed(pane)) {
            // However slow tmux is, it has most of its time to itself.
            self.background = Instant::now() + BACKGROUND_GAP.max(started.elapsed() * 2);
        }
        self.settle_requests(list);
        if list {
            self.open_taps().await?;
        }
        if !self.panes.is_empty() && std::mem::take(&mut self.untidy) {
            self.tmux.delete_stray_buffers().await?;
        }
        Ok(())
    }

    /// Plans the captures that new requests need. Returns whether they need a listing too.
    fn take_requests(&mut self) -> bool {
        // Only a listing can show that trouble is over.
        let mut list =
            !self.asked.is_empty() && self.state.borrow().trouble.contains_key(&self.scope);
        for (need, done) in std::mem::take(&mut self.asked) {
            list |= matches!(need, Need::Everything | Need::Listed(_));
            let panes = match need {
                Need::Everything => Vec::new(),
                Need::Listed(pane) | Need::Pane(pane) => vec![pane],
                Need::Tails => {
                    self.panes.values_mut().for_each(|pane| pane.wants_tail = !pane.has_tail());
                    self.panes
                        .iter()
                        .filter(|(_, pane)| pane.wants_tail)
                        .map(|(&number, _)| number)
                        .collect()
                }
            };
            self.plan(panes.iter().copied(), Cause::Urgent);
            self.owed.push((panes, done));
        }
        list
    }

    /// Answers the requests whose panes have all been captured. After a listing, that takes in
    /// the panes that it found.
    fn settle_requests(&mut self, listed: bool) {
        let pending = |pane: &Watched| pane.pace.is_planned(Cause::Urgent);
        let unseen = self.panes.iter().filter(|(_, pane)| listed && pane.sight.is_none());
        let unseen: Vec<u32> = unseen.map(|(&number, _)| number).collect();
        for (panes, _) in &mut self.owed {
            panes.retain(|pane| self.panes.get(pane).is_some_and(pending));
            panes.extend(&unseen);
        }
        for (_, done) in self.owed.extract_if(.., |(panes, _)| panes.is_empty()) {
            _ = done.send(Ok(()));
        }
    }

    /// The panes that are due: first those that someone is looking at, then the longest waiting.
    fn choose(&self, now: Instant) -> Vec<(u32, Cause)> {
        let due = self.panes.keys().filter_map(|&pane| Some((pane, self.due(pane)?)));
        let mut due: Vec<_> = due.filter(|(_, (time, _))| *time <= now).collect();
        due.sort_by_key(|(pane, (_, cause))| {
            (Reverse((self.viewers.contains_key(pane), *cause)), self.panes[pane].captured_at)
        });
        let mut weight = 0;
        let fits = |(pane, _): &(u32, _)| {
            weight += if self.panes[pane].wants_tail { HISTORY_WEIGHT } else { 1 };
            weight <= BATCH
        };
        due.into_iter().take_while(fits).map(|(pane, (_, cause))| (pane, cause)).collect()
    }

    fn prepare(&mut self, number: u32, now: Instant) -> Wanted {
        let viewed = self.viewers.contains_key(&number);
        let mut with_history = viewed;
        if let Some(pane) = self.panes.get_mut(&number) {
            pane.pace.start(now);
            pane.captured_at = Timestamp::now();
            with_history |= std::mem::take(&mut pane.wants_tail);
            match &mut self.signal {
                // Before the capture, so that no write can fall between the two.
                Some(signal) if pane.state.death.is_none() => signal.arm(number, &pane.state.tty),
                None if viewed => pane.pace.poll(now),
                _ => {}
            }
        }
        Wanted { number, history: with_history.then_some(limits::TAIL_LINES) }
    }

    async fn absorb(
        &mut self,
        Survey { listed, mut captures }: Survey,
        list: bool,
        batch: &[(u32, Cause)],
    ) {
        // Asked after the capture: a credential is stored before it is printed.
        let secrets = (self.config.secrets)();
        let mut gone = if list { self.relist(listed, &captures, &secrets) } else { Vec::new() };
        // A pane of a new tmux server is not ours until a listing has shown it to be visible.
        captures.retain(|Capture { state, .. }| {
            self.panes.get(&state.number).is_some_and(|pane| pane.state.server == state.server)
        });
        for (number, _) in batch {
            if captures.iter().all(|capture| capture.state.number != *number) && !list {
                gone.extend(self.panes.remove(number).map(|pane| pane.id));
                self.sweep = super::Sweep::new(Instant::now());
            }
        }
        captures.iter_mut().for_each(|capture| redact::capture(capture, &secrets));
        captures.retain(|capture| {
            let number = capture.state.number;
            !(batch.contains(&(number, Cause::Poll)) && self.panes[&number].shows(capture))
        });
        let mut seen = self.observe(captures, &secrets).await;
        let sight = |number| self.panes.get(number)?.sight.as_deref();
        self.errands.rosters_stale |= seen.iter().filter_map(sight).any(crate::team::is_claude);
        seen.extend(self.gather_teams(&secrets));
        self.publish(&gone, &seen, list);
    }

    /// Takes in a listing, and returns the panes that it no longer has.
    fn relist(
        &mut self,
        listed: Vec<Listed>,
        captures: &[Capture],
        secrets: &[String],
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
                .or_insert_with(|| Watched::new(id, state.clone(), Vec::new()));
            // tmux counts whole seconds, so output in the second of the last capture may be new.
            let active = places[0].activity >= pane.captured_at.0 / 1000;
            let changed = pane.state != state || !same_places(&pane.places, &places);
            let just_captured = pane.sight.is_some()
                && captures.iter().any(|capture| capture.state.number == number);
            (pane.state, pane.places) = (state, places);
            if active || changed {
                self.sweep.stir(now);
                if !just_captured && !pane.pace.is_planned(Cause::Signal) {
                    pane.pace.plan(now, Cause::Urgent);
                }
            }
        }
        let pid = server.filter(|_| self.signal.is_some()).map(|server| server.pid);
        self.sweep.done(now, pid, self.panes.len());
        gone
    }

    /// Has each capture judged, and returns the panes' numbers.
    async fn observe(&mut self, captures: Vec<Capture>, secrets: &[String]) -> Vec<u32> {
        if captures.is_empty() {
            return Vec::new();
        }
        let source = if self.config.has_proc() { probe::Source::Proc } else { probe::Source::Ps };
        let states = captures.iter().map(|capture| capture.state.clone()).collect();
        let mut seen = Vec::new();
        let probed = probe::probe(source, self.config.claude_folder.clone(), states).await;
        for (capture, probed) in captures.into_iter().zip(probed) {
            let number = capture.state.number;
            let occasion = Occasion {
                config: &self.config,
                secrets,
                viewed: self.viewers.contains_key(&number),
            };
            let Some(pane) = self.panes.get_mut(&number) else { continue };
            if let Some(delay) = pane.observe(capture, probed, &occasion) {
                pane.pace.plan(Instant::now() + delay, Cause::Recheck);
            }
            if pane.flood.is_on() {
                pane.pace.hold(Instant::now() + flood::GAP);
            }
            seen.push(number);
        }
        seen
    }

    pub(super) fn publish(&self, gone: &[PaneId], seen: &[u32], listed: bool) {
        self.state.send_if_modified(|state| {
            let recovered = listed && state.trouble.remove(&self.scope).is_some();
            gone.iter().for_each(|id| _ = state.panes.remove(id));
            let seen_panes = seen.iter().filter_map(|number| self.panes.get(number));
            state
                .panes
                .extend(seen_panes.filter_map(|pane| Some((pane.id.clone(), pane.sight.clone()?))));
            recovered || !gone.is_empty() || !seen.is_empty()
        });
    }
}

fn same_places(old: &[Place], new: &[Place]) -> bool {
    let timeless = |place: &Place| Place { activity: 0, ..place.clone() };
    old.iter().map(timeless).eq(new.iter().map(timeless))
}
