//! Watches one tmux server.
//!
//! The engine sleeps until a pane has changed, a sweep is due or a request arrives. Then the engine
//! runs one round: a single tmux script lists panes, captures the panes that are due, or both.

mod background;
mod batch;
mod change_source;
mod flood;
mod handle;
mod ids;
mod listing;
#[cfg(target_os = "linux")]
mod pauses;
mod pipes;
mod poller;
mod probing;
mod requests;
mod round;
mod schedule;
mod status_files;
mod sweep;
mod teams;
mod tracked_pane;
mod triggers;
mod tty_watcher;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use futures_util::FutureExt;
use tmux::{Surveyor, Tmux};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until},
};

pub use self::handle::{EngineHandle, Follower, Need};
use self::{
    background::BackgroundJobs,
    change_source::{Change, ChangeSource},
    handle::{Done, Request},
    poller::Interest,
    requests::PendingRequest,
    schedule::{Cause, Schedule},
    status_files::StatusFiles,
    sweep::Sweep,
    tracked_pane::TrackedPane,
};
use crate::{Config, Supervised, shared_state::SharedState};

struct Engine {
    scope: String,
    tmux: Tmux,
    surveyor: Surveyor,
    config: Arc<Config>,
    state: SharedState,
    changes: ChangeSource,
    status_files: StatusFiles,
    sweep: Sweep,
    jobs: BackgroundJobs,
    /// The visible panes, by number. They are boxed, because half of a map's room is unused.
    panes: BTreeMap<u32, Box<TrackedPane>>,
    /// How many viewers each pane has.
    viewers: HashMap<u32, usize>,
    followers: Vec<Follower>,
    /// When unviewed panes may next be captured because they wrote output.
    next_output_batch: Instant,
    /// When unviewed panes may next be captured because the sweep saw a change.
    next_changed_batch: Instant,
    inbox: mpsc::UnboundedReceiver<Request>,
    /// The requests that the next round starts to work on.
    new_requests: Vec<(Need, Done)>,
    pending_requests: Vec<PendingRequest>,
    /// Whether a paste buffer of ours may be left in tmux.
    may_have_stray_buffers: bool,
}

impl Engine {
    fn new(
        scope: String,
        tmux: Tmux,
        config: Arc<Config>,
        state: SharedState,
        changes: ChangeSource,
        inbox: mpsc::UnboundedReceiver<Request>,
    ) -> Self {
        let now = Instant::now();
        Self {
            scope,
            surveyor: Surveyor::new(tmux.clone()),
            tmux,
            config,
            state,
            changes,
            status_files: StatusFiles::default(),
            sweep: Sweep::new(now),
            jobs: BackgroundJobs::default(),
            panes: BTreeMap::new(),
            viewers: HashMap::new(),
            followers: Vec::new(),
            next_output_batch: now,
            next_changed_batch: now,
            inbox,
            new_requests: Vec::new(),
            pending_requests: Vec::new(),
            may_have_stray_buffers: true,
        }
    }

    /// Runs rounds until the watcher is dropped.
    async fn run_rounds(&mut self) {
        loop {
            self.run_background_jobs();
            self.tell_poller();
            let due = self.panes.keys().filter_map(|&pane| self.due(pane)).map(|(time, _)| time);
            let wake = due.fold(self.sweep.due(), Instant::min);
            if wake > Instant::now() && self.pending_requests.is_empty() {
                tokio::select! {
                    request = self.inbox.recv() => match request {
                        Some(request) => self.accept(request),
                        None => return,
                    },
                    change = self.changes.next() => self.note(change),
                    pid = self.status_files.next() => self.note_status_file(pid),
                    Some(Ok(job)) = self.jobs.running.join_next() => self.apply_job(job),
                    () = sleep_until(wake) => {}
                }
            }
            while let Ok(request) = self.inbox.try_recv() {
                self.accept(request);
            }
            while let Some(change) = self.changes.next().now_or_never() {
                self.note(change);
            }
            while let Some(pid) = self.status_files.next().now_or_never() {
                self.note_status_file(pid);
            }
            if let Err(error) = self.round().await {
                self.fail(&error);
                if error == tmux::Error::Hung {
                    self.wait_for_recovery().await;
                }
            }
        }
    }

    fn note(&mut self, change: Change) {
        let now = Instant::now();
        match change {
            Change::Written(panes) => self.tell(panes, |own| own.note_output(now, Cause::Output)),
            Change::Polled(pane) => self.tell([pane], |own| own.note_output(now, Cause::Polled)),
            Change::Paused(panes) => self.tell(panes, |own| own.note_pause(now)),
            Change::Listing { has_changed } => self.sweep.note_polled(now, has_changed),
        }
    }

    fn is_followed(&self) -> bool {
        !self.followers.is_empty()
    }

    /// Catches up on what was spared while no one followed the panes.
    fn join(&mut self, follower: Follower) {
        self.followers.push(follower);
        if self.sweep.is_old(Instant::now()) {
            self.sweep = Sweep::new(Instant::now());
        }
    }

    fn tell_poller(&self) {
        if let ChangeSource::Polling(poller) = &self.changes {
            let viewed = self.panes.keys().filter(|pane| self.viewers.contains_key(pane));
            poller.set_interest(Interest {
                has_panes: !self.panes.is_empty(),
                has_audience: self.followers.contains(&Follower::Page),
                viewed: viewed.copied().collect(),
            });
        }
    }

    fn accept(&mut self, request: Request) {
        match request {
            Request::Refresh(need, done) => self.new_requests.push((need, done)),
            Request::PipeEvent(pane, event) => self.on_pipe_event(pane, event),
            Request::FindPorts(done) => self.jobs.port_readers.push(done),
            Request::Join(follower) => self.join(follower),
            Request::Leave(follower) => {
                let index = self.followers.iter().position(|own| *own == follower);
                index.map(|index| self.followers.swap_remove(index));
            }
            Request::View(pane) => {
                *self.viewers.entry(pane).or_default() += 1;
                self.panes.entry(pane).and_modify(|pane| pane.metadata.restart_refreshes(false));
                self.plan([pane], Cause::Urgent);
            }
            Request::Unview(pane) => {
                self.viewers.entry(pane).and_modify(|count| *count -= 1);
                self.viewers.retain(|_, count| *count > 0);
                // The next capture frees the output that was kept for the viewer.
                self.plan([pane], Cause::Recheck);
            }
            Request::RetirePrompt(pane) => {
                self.panes.entry(pane).and_modify(|pane| pane.retire_prompt());
                self.plan([pane], Cause::Urgent);
            }
            Request::NoteEmptyLine(pane) => {
                _ = self.panes.entry(pane).and_modify(|pane| pane.note_empty_line())
            }
            Request::ReportTranscript(pane, job, state) => {
                if self.panes.get_mut(&pane).is_some_and(|pane| pane.report_transcript(job, state))
                {
                    self.plan([pane], Cause::Recheck);
                }
            }
            Request::DeleteStrayBuffers => self.may_have_stray_buffers = true,
        }
    }

    fn plan(&mut self, panes: impl IntoIterator<Item = u32>, cause: Cause) {
        let now = Instant::now();
        self.tell(panes, |schedule| schedule.plan(now, cause));
    }

    fn tell(&mut self, panes: impl IntoIterator<Item = u32>, news: impl Fn(&mut Schedule)) {
        for pane in panes {
            self.panes.entry(pane).and_modify(|pane| news(&mut pane.schedule));
        }
    }

    fn due(&self, pane: u32) -> Option<(Instant, Cause)> {
        let viewed = self.viewers.contains_key(&pane);
        Some(match self.panes.get(&pane)?.schedule.due(viewed, self.next_output_batch)? {
            (time, Cause::Changed) if !viewed => {
                (time.max(self.next_changed_batch), Cause::Changed)
            }
            due => due,
        })
    }

    /// Publishes the error, and refuses waiting requests. Panes keep their last snapshot until a
    /// listing succeeds.
    fn fail(&mut self, error: &tmux::Error) {
        self.may_have_stray_buffers = true;
        self.sweep.note_activity(Instant::now());
        self.sweep.done(Instant::now(), None, 0, true);
        self.panes.values_mut().for_each(|pane| pane.suspend());
        let trouble = format!("{error}").replacen("tmux", &self.tmux.socket().to_string(), 1);
        self.state.update(|state| {
            let is_news = state.trouble.insert(self.scope.clone(), trouble.clone()).as_ref()
                != Some(&trouble);
            if is_news {
                tracing::warn!("{trouble}");
            }
            is_news
        });
        self.refuse_all(error);
    }

    fn refuse_all(&mut self, error: &tmux::Error) {
        let new = self.new_requests.drain(..).map(|(_, done)| done);
        let pending = self.pending_requests.drain(..).map(|request| request.done);
        for done in new.chain(pending).chain(self.jobs.port_readers.drain(..)) {
            _ = done.send(Err(error.clone()));
        }
    }

    /// Refuses requests at once, and starts no other client, until tmux answers again.
    async fn wait_for_recovery(&mut self) {
        let tmux = self.tmux.clone();
        let mut recovery = std::pin::pin!(tmux.recovery());
        loop {
            tokio::select! {
                () = &mut recovery => break,
                request = self.inbox.recv() => match request {
                    Some(request) => self.accept(request),
                    None => break,
                },
            }
            self.refuse_all(&tmux::Error::Hung);
        }
        self.sweep = Sweep::new(Instant::now());
    }
}

impl Supervised for Engine {
    const NAME: &str = "the task that watches tmux";

    fn run(&mut self) -> impl Future<Output = ()> + Send {
        self.run_rounds()
    }

    /// Forgets every pane, and shows trouble until a listing has found them again.
    fn reset(&mut self) {
        self.panes.clear();
        (self.jobs, self.status_files) = Default::default();
        self.state.update(|state| {
            state.panes.retain(|id, _| id.scope() != self.scope);
            false
        });
        let cause = "Agent Monitor crashed while reading it, and is trying again; see its log";
        self.fail(&tmux::Error::Failed(cause.to_owned()));
    }
}
