//! The task that watches scheduled replies and sends them. With none, it sleeps.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use model::{
    Action, ActionKind, Caller, DueReply, Pane, PaneUid, Preconditions, Query, Rights, Status,
    Timestamp,
};
use tokio::time::{Instant, sleep};

use super::{
    Hooks, LONGEST_WAIT, REMINDER_INTERVAL,
    decide::{Decision, Observation, PaneCondition, decide, failure_of, not_sent},
    file::{Progress, Recipient, Record},
    first, masked, records,
};
use crate::{Monitor, State, Supervised, sessions};

/// Timers stand still while a machine sleeps, so the clock is read this often while a reply waits.
const TICK: Duration = Duration::from_millis(500);

/// The least time between two looks at a pane whose first message waits.
const STARTING_GAP: Duration = Duration::from_millis(50);

/// How often the replies that have failed are looked at, to show them and to delete old ones.
const SLOW_TICK: Duration = Duration::from_secs(5);

pub struct Task {
    monitor: Monitor,
    hooks: Arc<dyn Hooks>,
    /// By a reply's id, what has been seen of its pane, and when that last changed.
    observations: HashMap<String, (Observation, Instant)>,
    /// The panes that were last shown with replies.
    shown: HashSet<PaneUid>,
    /// By a member's name, when it was last reminded of a reply.
    reminded: HashMap<String, Instant>,
    /// The last problem with the file, so that it is logged once.
    problem: Option<String>,
}

impl Supervised for Task {
    const NAME: &str = "the task that sends scheduled replies";

    async fn run(&mut self) {
        let (mut written, mut state) =
            (self.monitor.0.scheduler.changes(), self.monitor.subscribe());
        loop {
            written.mark_unchanged();
            state.mark_unchanged();
            let records = records(&self.monitor);
            let problem = records.as_ref().err().map(|refusal| refusal.error.clone());
            if let Some(problem) = problem.as_ref().filter(|_| problem != self.problem) {
                tracing::warn!("no scheduled reply can be sent: {problem}");
            }
            self.problem = problem;
            let records = records.unwrap_or_default();
            self.advance(&records);
            self.delete_old();
            self.show();
            let tick = if records.iter().any(Record::is_open) { TICK } else { SLOW_TICK };
            // An agent that fails to start is there for less than a tick.
            let is_starting = records.iter().any(|it| it.first.is_some() && it.is_open());
            tokio::select! {
                _ = written.changed() => {}
                _ = async { tokio::join!(state.changed(), sleep(STARTING_GAP)) }, if is_starting => {}
                () = sleep(tick), if !records.is_empty() || self.problem.is_some() => {}
            }
        }
    }
}

impl Task {
    pub fn new(monitor: Monitor, hooks: Arc<dyn Hooks>) -> Self {
        let (observations, shown, reminded) = Default::default();
        Self { monitor, hooks, observations, shown, reminded, problem: None }
    }

    /// Lays the replies over their panes, and takes away those that are gone.
    pub fn show(&mut self) {
        let records = records(&self.monitor).unwrap_or_default();
        let uids: HashSet<PaneUid> = records.into_iter().map(|it| it.recipient.uid).collect();
        let state = self.monitor.0.state.borrow().clone();
        let wanted = |pane: &&Pane| uids.contains(&pane.uid) || self.shown.contains(&pane.uid);
        state.all().filter(wanted).for_each(|pane| show(&self.monitor, pane));
        self.shown = uids;
    }

    fn advance(&mut self, records: &[Record]) {
        let (state, now) = (self.monitor.0.state.borrow().clone(), Timestamp::now());
        let open = || records.iter().filter(|record| record.is_open());
        // A pane takes one reply at a time, and the next waits for the turn that this one starts.
        let sending = open().filter(|record| record.progress != Progress::Waiting);
        let mut busy: HashSet<&PaneUid> = sending.map(|record| &record.recipient.uid).collect();
        self.observations.retain(|id, _| open().any(|record| record.id == *id));

        let mut by_time: Vec<&Record> = open().collect();
        by_time.sort_by_key(|record| record.at.unwrap_or(now));
        for record in by_time {
            let uid = &record.recipient.uid;
            let pane = state.all().find(|pane| pane.uid == *uid);
            let readdressed = match pane {
                Some(pane) => first::with_agent(record, pane),
                None => for_restored_agent(record, &state),
            };
            if let Some(new) = readdressed.filter(|_| record.progress == Progress::Waiting)
                && replace(&self.monitor, record, new).is_some()
            {
                continue;
            }
            let condition = condition_of(&self.monitor, &state, record, pane);
            let pane = pane.filter(|_| condition != PaneCondition::Unreachable);
            if let Some(pane) = pane.filter(|_| record.recipient.socket.is_none()) {
                self.remind(record, pane);
            }
            let seen = self.note(record, condition, busy.contains(uid), now);
            let decision = decide(record, pane, seen, now);
            // While the credentials can't be read, nothing is sent and nothing is given up.
            let is_allowed = self
                .hooks
                .credential(&caller(record))
                .ok()
                .map(|credential| credential.as_ref() == Some(&record.sender.credential));
            match (decision, pane) {
                (Decision::Fail(reason), _) => fail(&self.monitor, record, reason),
                _ if is_allowed == Some(false) && record.progress == Progress::Waiting => {
                    let reason = match record.sender.device {
                        Some(_) => "the device that scheduled it was revoked or signed out",
                        None => "the token that scheduled it was replaced",
                    };
                    fail(&self.monitor, record, not_sent(reason));
                }
                (Decision::Pause, _) => _ = busy.insert(uid),
                (Decision::Send, Some(pane)) if is_allowed == Some(true) && busy.insert(uid) => {
                    let sending = Progress::Sending { since: now };
                    if let Some(record) = set_progress(&self.monitor, record, sending) {
                        self.note(&record, condition, true, now);
                        tokio::spawn(send(self.monitor.clone(), record, pane.clone()));
                    }
                }
                _ => {}
            }
        }
    }

    fn remind(&mut self, record: &Record, pane: &Pane) {
        self.reminded.retain(|_, at| at.elapsed() < REMINDER_INTERVAL);
        self.reminded.entry(record.recipient.machine.clone()).or_insert_with(|| {
            let (monitor, caller) = (self.monitor.clone(), caller(record));
            let query = Query::ReplyExpected(pane.id.clone());
            tokio::spawn(async move { monitor.query(&caller, query).await });
            Instant::now()
        });
    }

    /// Takes in one look at a reply's pane. It `is_busy` while any reply is on its way to it.
    fn note(
        &mut self,
        record: &Record,
        condition: PaneCondition,
        is_busy: bool,
        now: Timestamp,
    ) -> Observation {
        let first = Observation {
            condition,
            lasted: Duration::ZERO,
            active_at: None,
            was_refused: false,
            was_lost: false,
        };
        let (seen, since) =
            self.observations.entry(record.id.clone()).or_insert((first, Instant::now()));
        if is_busy || seen.condition != condition {
            *since = Instant::now();
        }
        let has_tried = record.progress != Progress::Waiting;
        if condition == PaneCondition::Working || is_busy && !has_tried {
            seen.active_at = Some(now);
        }
        seen.was_refused |= has_tried;
        seen.was_lost |= condition == PaneCondition::Lost;
        (seen.condition, seen.lasted) = (condition, since.elapsed());
        *seen
    }

    /// No text is kept for ever, even if no one dismisses it or its server is never started again.
    fn delete_old(&self) {
        let (scheduler, now) = (&self.monitor.0.scheduler, Timestamp::now());
        let is_old = |record: &Record| match record.progress {
            Progress::Failed { at, .. } => now.since(at) > LONGEST_WAIT,
            _ => now.since(record.scheduled_at) > 2 * LONGEST_WAIT,
        };
        if scheduler.store.read().is_ok_and(|file| file.replies.iter().any(is_old)) {
            _ = scheduler.update(|records| records.retain(|record| !is_old(record)));
        }
    }
}

/// Lays a pane's replies over it, as the file has them now.
pub fn show(monitor: &Monitor, pane: &Pane) {
    // Without it, an older reading of the file could be shown after a newer one.
    static IN_ORDER: Mutex<()> = Mutex::new(());
    let _in_order = IN_ORDER.lock().unwrap_or_else(PoisonError::into_inner);
    let records = records(monitor).unwrap_or_default();
    let own = records.iter().filter(|it| it.recipient.uid == pane.uid && it.first.is_none());
    let replies: Vec<_> = own.map(|record| masked(monitor, record).reply).collect();
    monitor.annotate(pane, |annotations| annotations.scheduled = replies);
}

fn condition_of(
    monitor: &Monitor,
    state: &State,
    record: &Record,
    pane: Option<&Pane>,
) -> PaneCondition {
    let recipient = &record.recipient;
    let is_reachable = match &recipient.socket {
        Some(name) => monitor.0.config.scoped_sockets().iter().any(|(scope, socket)| {
            super::socket_name(socket) == *name && !state.trouble.contains_key(scope)
        }),
        None => state.remotes.get(&recipient.machine).is_some_and(|remote| remote.machine.online),
    };
    match pane {
        _ if !is_reachable => PaneCondition::Unreachable,
        Some(pane) if let Some(target) = record.first => first::condition(target, record, pane),
        Some(pane) if pane.job != recipient.job => PaneCondition::Replaced,
        Some(pane) if matches!(pane.status, Status::Running | Status::Waiting) => {
            PaneCondition::Working
        }
        Some(_) => PaneCondition::Resting,
        // Only in the same conversation can a restored agent be sent the reply.
        None if recipient.conversation.0.is_none() => PaneCondition::Missing,
        None => match recipient.uid.split_machine() {
            Some((machine, id)) => {
                let member = state.remotes.get(machine);
                let is_offered = member.is_some_and(|it| it.restorable.contains_key(id.as_str()));
                if is_offered { PaneCondition::Lost } else { PaneCondition::Missing }
            }
            None => {
                let agents = sessions::records::read(monitor).unwrap_or_default();
                match agents.iter().find(|agent| agent.id == recipient.uid) {
                    Some(agent) if agent.lost_at.is_some() => PaneCondition::Lost,
                    // It is not known yet whether its pane was closed or its tmux has gone.
                    Some(_) => PaneCondition::Unreachable,
                    None => PaneCondition::Missing,
                }
            }
        },
    }
}

/// For a reply whose pane is gone: the same, to the agent that has its conversation now.
fn for_restored_agent(record: &Record, state: &State) -> Option<Record> {
    let Recipient { machine, conversation, .. } = &record.recipient;
    let has_it = |pane: &&Pane| pane.machine == *machine && pane.conversation == conversation.0;
    let pane =
        state.all().filter(|pane| pane.conversation.is_some() && pane.accepts_text).find(has_it)?;
    let (id, uid, job, session) =
        (pane.id.clone(), pane.uid.clone(), pane.job.clone(), pane.session.clone());
    let recipient = Recipient { pane: id, uid, job, session, ..record.recipient.clone() };
    Some(Record { recipient, ..record.clone() })
}

fn caller(record: &Record) -> Caller {
    let (name, device) = (record.sender.name.clone(), record.sender.device.clone());
    Caller { name, device, rights: Rights::Full }
}

/// Changes a record, unless it was cancelled or changed by another server since it was read. It
/// gives the changed record only once that is on disk.
fn replace(monitor: &Monitor, record: &Record, new: Record) -> Option<Record> {
    let changed = monitor.0.scheduler.update(|records| {
        records.iter_mut().find(|stored| *stored == record)?.clone_from(&new);
        Some(new)
    });
    changed.inspect_err(|error| tracing::warn!("a scheduled reply is held up: {error}")).ok()?
}

fn set_progress(monitor: &Monitor, record: &Record, progress: Progress) -> Option<Record> {
    replace(monitor, record, Record { progress, ..record.clone() })
}

fn fail(monitor: &Monitor, record: &Record, reason: String) {
    let failed = Progress::Failed { at: Timestamp::now(), reason: reason.clone() };
    if let Some(record) = set_progress(monitor, record, failed) {
        tracing::warn!(on = ?record.recipient.session, "a scheduled reply failed. {reason}");
        monitor.0.scheduler.hooks.get().inspect(|it| it.report_failure(masked(monitor, &record)));
    }
}

async fn send(monitor: Monitor, record: Record, pane: Pane) {
    let Recipient { uid, job, conversation, .. } = record.recipient.clone();
    let action = Action {
        kind: ActionKind::SendScheduled(
            pane.id.clone(),
            DueReply { text: record.text.clone(), conversation },
        ),
        preconditions: Preconditions { uid: Some(uid), job: Some(job), ..Preconditions::default() },
        request_id: None,
    };
    let sent = match record.first {
        Some(_) => first::send(&monitor, &caller(&record), &record, &pane).await,
        None => monitor.act(&caller(&record), action).await.map(drop),
    };
    match sent.map_err(|refusal| failure_of(&refusal)) {
        Ok(()) => {
            let sent = |records: &mut Vec<Record>| records.retain(|it| it.id != record.id);
            if let Err(error) = monitor.0.scheduler.update(sent) {
                tracing::warn!("a scheduled reply was sent, but that can't be recorded: {error}");
            }
        }
        Err(Some(reason)) => fail(&monitor, &record, reason),
        Err(None) => _ = set_progress(&monitor, &record, Progress::Waiting),
    }
}
