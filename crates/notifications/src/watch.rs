//! The task that feeds events to the policy, and sends the notifications that the policy decides
//! on. The task sleeps while nothing happens.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::Duration,
};

use futures_util::future::join_all;
use model::{Caller, DeskUse, Pane, PaneId, Query, QueryResult, Rights, Timestamp};
use monitor::{EventKind, Events, Monitor, Supervised};
use tokio::time::{sleep, timeout};

use crate::{
    Audience, Kind, Notifier,
    files::{NotificationSettings, Notified},
    policy::{Context, Policy},
};

/// If tmux takes longer than this to say which panes are in use, notifications are sent as if no
/// one were at the desk.
const DESK_TIMEOUT: Duration = Duration::from_secs(2);

/// The task. After a crash it starts from what is stored, as it does after a restart.
pub struct Watcher(pub Notifier);

impl Supervised for Watcher {
    const NAME: &str = "the task that sends notifications";

    fn run(&mut self) -> impl Future<Output = ()> + Send {
        run(self.0.clone())
    }
}

async fn run(notifier: Notifier) {
    let retrying = notifier.0.notified.read().unwrap_or_default().retrying.clone();
    if !retrying.is_empty() {
        notifier.update_notified(Notified::forget_undelivered).await;
    }
    // The policy itself finds the prompts that are still open.
    for retry in retrying.into_iter().filter(|retry| retry.kind != Kind::Waiting) {
        tokio::spawn(notifier.clone().resume(retry));
    }
    let sent = notifier.0.notified.read().unwrap_or_default().panes.clone();
    let mut policy = Policy::new(notifier.0.config.timing, sent, Timestamp::now());
    let (mut events, mut viewers) = (notifier.0.monitor.events(), notifier.0.viewers.changes());
    loop {
        policy.apply(&events.take(), Timestamp::now());
        notifier.mark_muted_panes();
        let now = Timestamp::now();
        let due = policy.due(now);
        let mut notifications = Vec::new();
        if policy.next_due().is_some_and(|due| due <= now) {
            let context = LiveContext::look(&notifier, due).await;
            policy.apply(&events.take(), Timestamp::now());
            notifications = policy.decide(&context, now);
        }
        // The notified prompts are stored before anything is sent, so that a crash in between can't
        // cause a duplicate.
        store_sent(&notifier, &mut policy).await;
        for (audience, alerts) in notifications {
            tracing::debug!(to = audience.id(), alerts = alerts.len(), "sending a notification");
            tokio::spawn(notifier.clone().deliver(audience, alerts));
        }

        let wait = policy.next_due().map(|due| due.since(Timestamp::now()));
        tokio::select! {
            () = apply_until_news(&mut policy, &mut events) => {}
            _ = viewers.changed() => policy.viewers_changed(Timestamp::now()),
            () = sleep(wait.unwrap_or_default()), if wait.is_some() => {}
        }
    }
}

/// Gives the policy each event, and returns after an event that is more than a change to a screen.
async fn apply_until_news(policy: &mut Policy, events: &mut Events) {
    loop {
        let batch = events.next().await;
        policy.apply(&batch, Timestamp::now());
        if batch.iter().any(|event| event.kind != EventKind::ScreenChanged) {
            return;
        }
    }
}

async fn store_sent(notifier: &Notifier, policy: &mut Policy) {
    let changes = policy.take_changes();
    if changes.is_empty() {
        return;
    }
    let apply = |file: &mut Notified| {
        for (uid, sent) in changes {
            match sent {
                Some(sent) => file.panes.insert(uid, sent),
                None => file.panes.remove(&uid),
            };
        }
    };
    notifier.update_notified(apply).await;
}

impl Notifier {
    pub(crate) async fn update_notified(
        &self,
        change: impl FnOnce(&mut Notified) + Send + 'static,
    ) {
        let notifier = self.clone();
        let written = tokio::task::spawn_blocking(move || notifier.0.notified.update(change)).await;
        if let Ok(Err(error)) = written {
            tracing::warn!("a restart may repeat or lose notifications: {error}");
        }
    }
}

/// What the policy needs to know at the moment of a decision.
struct LiveContext<'a> {
    notifier: &'a Notifier,
    audiences: Vec<Audience>,
    settings: Arc<NotificationSettings>,
    keys: HashMap<PaneId, Timestamp>,
}

impl<'a> LiveContext<'a> {
    async fn look(notifier: &'a Notifier, due: Vec<PaneId>) -> Self {
        let (monitor, audiences) = (&notifier.0.monitor, notifier.audiences());
        // Each tmux server is asked once, and none is asked if there is no one to notify.
        let asked = due.iter().filter(|_| !audiences.is_empty());
        let servers: BTreeMap<&str, &PaneId> = asked.map(|pane| (pane.scope(), pane)).collect();
        let questions: Vec<_> =
            servers.into_values().map(|pane| last_keys(monitor, pane)).collect();
        Self {
            keys: join_all(questions).await.into_iter().flatten().collect(),
            settings: notifier.0.settings.read().unwrap_or_default(),

            audiences,
            notifier,
        }
    }
}

/// The time of the last key press in each pane that is active at the desk, on the tmux server of
/// `pane`.
async fn last_keys(monitor: &Monitor, pane: &PaneId) -> Vec<(PaneId, Timestamp)> {
    let caller = Caller { name: "notifier".into(), device: None, rights: Rights::ReadOnly };
    let answer = timeout(DESK_TIMEOUT, monitor.query(&caller, Query::DeskUse(pane.clone()))).await;
    let Ok(Ok(QueryResult::DeskUse(DeskUse(uses)))) = answer else { return Vec::new() };
    let now = Timestamp::now().0;
    let key =
        |(number, idle)| (PaneId::new(pane.scope(), number), Timestamp(now.saturating_sub(idle)));
    uses.into_iter().map(key).collect()
}

impl Context for LiveContext<'_> {
    fn audiences(&self) -> Vec<Audience> {
        self.audiences.clone()
    }

    fn wants(&self, audience: &Audience, kind: Kind, pane: &Pane) -> bool {
        self.settings.wants(audience, kind, pane)
    }

    fn is_viewing(&self, audience: &Audience, pane: &Pane) -> bool {
        self.notifier.0.viewers.has(audience, &pane.id)
    }

    fn last_key(&self, pane: &Pane) -> Option<Timestamp> {
        self.keys.get(&pane.id).copied()
    }

    fn last_input(&self, pane: &Pane) -> Option<Timestamp> {
        self.notifier.0.monitor.last_input(&pane.id)
    }
}
