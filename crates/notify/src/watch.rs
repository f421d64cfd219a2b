//! The task that feeds the policy, and sends what it decides. It sleeps while nothing happens.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use futures_util::future::join_all;
use model::{Caller, DeskUse, Finding, LoggedAction, Pane, PaneId, Query, Rights, Timestamp};
use monitor::{Monitor, State};
use tokio::time::{sleep, timeout};

use crate::{
    Audience, Kind, Notifier,
    files::Wishes,
    policy::{Policy, Scene},
};

/// The words of the action log for what changes a pane's card and sends it no input.
const NOTES: [&str; 2] = ["notify", "tag pane"];

/// A tmux that takes longer to say who is at the desk holds up nothing.
const DESK_PATIENCE: Duration = Duration::from_secs(2);

pub async fn run(notifier: Notifier, mut policy: Policy) {
    let (mut state, mut viewers) = (notifier.0.monitor.subscribe(), notifier.0.viewers.changes());
    let mut copies = HashMap::new();
    loop {
        let mut observe =
            |policy: &mut Policy| show(policy, &state.borrow_and_update(), &mut copies);
        observe(&mut policy);
        let now = Timestamp::now();
        let due = policy.due(now);
        let mut notifications = Vec::new();
        if policy.next_due().is_some_and(|due| due <= now) {
            let scene = Present::look(&notifier, due).await;
            observe(&mut policy);
            notifications = policy.decide(&scene, now);
        }
        // Stored before it is sent: a crash in between must not tell it twice.
        remember(&notifier, &mut policy).await;
        for (audience, alerts) in notifications {
            tokio::spawn(notifier.clone().deliver(audience, alerts));
        }

        let wait = policy.next_due().map(|due| due.since(Timestamp::now()));
        tokio::select! {
            _ = state.changed() => {}
            _ = viewers.changed() => policy.viewers_changed(Timestamp::now()),
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
        }
    }
}

/// `copies` is what [`State::copies`] gave last time.
fn show(policy: &mut Policy, state: &State, copies: &mut HashMap<String, u64>) {
    let (panes, now) = (Vec::from_iter(state.all()), Timestamp::now());
    let is_new = |(name, copy): &(&String, u64)| copies.get(*name) != Some(copy);
    let restarted: HashMap<_, _> = state.copies().filter(is_new).collect();
    // A machine may restart faster than it is seen to go offline. Its panes were away all the same.
    if !restarted.is_empty() {
        let stayed = panes.iter().copied().filter(|pane| !restarted.contains_key(&pane.machine));
        policy.observe(&Vec::from_iter(stayed), now);
        copies.extend(restarted.into_iter().map(|(name, copy)| (name.clone(), copy)));
    }
    policy.observe(&panes, now);
}

async fn remember(notifier: &Notifier, policy: &mut Policy) {
    let (changes, notifier) = (policy.take_changes(), notifier.clone());
    if changes.is_empty() {
        return;
    }
    let write = move || {
        let written = notifier.0.notified.update(|file| {
            for (uid, told) in changes {
                match told {
                    Some(told) => file.panes.insert(uid, told),
                    None => file.panes.remove(&uid),
                };
            }
        });
        if let Err(error) = written {
            tracing::warn!("a restart may repeat notifications: {error}");
        }
    };
    _ = tokio::task::spawn_blocking(write).await;
}

/// The world at the moment of a decision.
struct Present<'a> {
    notifier: &'a Notifier,
    audiences: Vec<Audience>,
    wishes: Arc<Wishes>,
    keys: HashMap<PaneId, Timestamp>,
    actions: Vec<LoggedAction>,
}

impl<'a> Present<'a> {
    async fn look(notifier: &'a Notifier, due: Vec<PaneId>) -> Self {
        let (monitor, audiences) = (&notifier.0.monitor, notifier.audiences());
        // One question for each tmux server, and none if there is no one to tell.
        let asked = due.iter().filter(|_| !audiences.is_empty());
        let servers: BTreeMap<&str, &PaneId> = asked.map(|pane| (pane.scope(), pane)).collect();
        let questions: Vec<_> =
            servers.into_values().map(|pane| last_keys(monitor, pane)).collect();
        Self {
            keys: join_all(questions).await.into_iter().flatten().collect(),
            wishes: notifier.0.wishes.read().unwrap_or_default(),
            actions: monitor.recent_actions(),
            audiences,
            notifier,
        }
    }
}

/// The last key in each pane that is in front at the desk, on the tmux server that has `pane`.
async fn last_keys(monitor: &Monitor, pane: &PaneId) -> Vec<(PaneId, Timestamp)> {
    let caller = Caller { name: "notifier".into(), device: None, rights: Rights::ReadOnly };
    let answer = timeout(DESK_PATIENCE, monitor.query(&caller, Query::DeskUse(pane.clone()))).await;
    let Ok(Ok(Finding::DeskUse(DeskUse(uses)))) = answer else { return Vec::new() };
    let now = Timestamp::now().0;
    let key =
        |(number, idle)| (PaneId::new(pane.scope(), number), Timestamp(now.saturating_sub(idle)));
    uses.into_iter().map(key).collect()
}

impl Scene for Present<'_> {
    fn audiences(&self) -> Vec<Audience> {
        self.audiences.clone()
    }

    fn wants(&self, audience: &Audience, kind: Kind, pane: &Pane) -> bool {
        let preferences = match audience {
            Audience::Device(id) => self.wishes.preferences.get(id),
            Audience::Ntfy | Audience::Webhook => None,
        };
        !self.wishes.is_muted(pane) && preferences.is_none_or(|it| !it.off.contains(&kind))
    }

    fn is_viewing(&self, audience: &Audience, pane: &Pane) -> bool {
        self.notifier.0.viewers.has(audience, &pane.id)
    }

    fn last_key(&self, pane: &Pane) -> Option<Timestamp> {
        self.keys.get(&pane.id).copied()
    }

    fn last_input(&self, pane: &Pane) -> Option<Timestamp> {
        let target = match pane.id.split_machine() {
            Some((machine, _)) if pane.machine != self.notifier.0.config.machine => {
                format!("{} on {machine}", pane.target)
            }
            _ => pane.target.clone(),
        };
        let is_input = |it: &&LoggedAction| {
            it.target == target && it.refused.is_none() && !NOTES.contains(&it.what.as_str())
        };
        self.actions.iter().find(is_input).map(|action| action.at)
    }
}
