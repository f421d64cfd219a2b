//! Notices changes where there is no inotify, as on macOS, by polling tmux.
//!
//! Three queries run side by side, each on a client of its own and only while it is needed. None of
//! them reads a pane for the engine: they only say what to capture or list.

use std::{collections::HashMap, time::Duration};

use tmux::{PollQuery, Sample, Tmux};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{Change, sweep};

/// While a page is open, a card changes within this time.
const ACTIVITY_INTERVAL: Duration = Duration::from_millis(180);

/// For one viewed pane. Several share it, as on a team's page, up to [`SLOWEST_SCREENS`].
const SCREEN_INTERVAL: Duration = Duration::from_millis(20);
const SLOWEST_SCREENS: Duration = Duration::from_millis(100);

/// How long one client runs. A new one costs tmux about as much as ten queries.
const CLIENT_TIME: Duration = Duration::from_secs(9);

/// The same for screens. It is short, since a client can't be told that other panes are viewed now.
const SCREEN_CLIENT_TIME: Duration = Duration::from_secs(1);

/// The least time between two clients of one query, which matters when they fail at once.
const RESTART_GAP: Duration = Duration::from_millis(900);

/// What is worth polling for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interest {
    pub has_panes: bool,
    pub has_audience: bool,
    pub viewed: Vec<u32>,
}

/// A query, the time between two of them, and how long one client goes on asking.
type Plan = (PollQuery, Duration, Duration);

impl Interest {
    fn listing(&self) -> Option<Plan> {
        self.has_panes.then_some((PollQuery::Listing, sweep::INTERVAL, CLIENT_TIME))
    }

    fn activity(&self) -> Option<Plan> {
        (self.has_panes && self.has_audience).then_some((
            PollQuery::Activity,
            ACTIVITY_INTERVAL,
            CLIENT_TIME,
        ))
    }

    fn screens(&self) -> Option<Plan> {
        let interval = (SCREEN_INTERVAL * self.viewed.len() as u32).min(SLOWEST_SCREENS);
        (!self.viewed.is_empty())
            .then(|| (PollQuery::Screens(self.viewed.clone()), interval, SCREEN_CLIENT_TIME))
    }
}

pub struct Poller {
    interest: watch::Sender<Interest>,
    changes: mpsc::UnboundedReceiver<Change>,
}

impl Poller {
    pub fn start(tmux: &Tmux) -> Self {
        let (interest, (sender, changes)) = (watch::Sender::default(), mpsc::unbounded_channel());
        for plan in [Interest::listing, Interest::activity, Interest::screens] {
            tokio::spawn(poll(tmux.clone(), plan, interest.subscribe(), sender.clone()));
        }
        Self { interest, changes }
    }

    pub fn set_interest(&self, new: Interest) {
        self.interest.send_if_modified(|old| std::mem::replace(old, new) != *old);
    }

    pub async fn next(&mut self) -> Change {
        match self.changes.recv().await {
            Some(change) => change,
            None => std::future::pending().await,
        }
    }
}

/// Runs one client after another for as long as there is a plan, until the poller is dropped.
async fn poll(
    tmux: Tmux,
    plan: fn(&Interest) -> Option<Plan>,
    mut interest: watch::Receiver<Interest>,
    changes: mpsc::UnboundedSender<Change>,
) -> Option<()> {
    let mut hashes = HashMap::new();
    // A command that only looks once has ended by then, and so leaves no client behind.
    let mut next_start = Instant::now() + RESTART_GAP;
    while !changes.is_closed() {
        sleep_until(next_start).await;
        let (query, interval, time) =
            plan(&*interest.wait_for(|it| plan(it).is_some()).await.ok()?)?;
        next_start = Instant::now() + RESTART_GAP;
        // Only what this client reports is kept, so that closed panes are forgotten.
        let earlier = std::mem::take(&mut hashes);
        let on_sample = |Sample { pane, hash }| {
            let last = hashes.insert(pane, hash).or_else(|| earlier.get(&pane).copied());
            if let Some(change) = compare(&query, pane, last, hash) {
                _ = changes.send(change);
            }
        };
        // After a failure the sweep is not put off, and so it finds the cause.
        _ = tmux.poll(&query, interval, time.div_duration_f32(interval) as usize, on_sample).await;
    }
    None
}

fn compare(query: &PollQuery, pane: Option<u32>, last: Option<u64>, hash: u64) -> Option<Change> {
    let has_changed = last != Some(hash);
    match pane {
        None => Some(Change::Listing { has_changed }),
        // Otherwise every pane would be captured when a page opens. The listing covers the gap.
        Some(_) if *query == PollQuery::Activity && last.is_none() => None,
        Some(pane) => has_changed.then_some(Change::Polled(pane)),
    }
}
