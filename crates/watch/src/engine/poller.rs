//! Notices changes where there is no inotify, as on macOS, by polling tmux.
//!
//! Three queries run side by side, each on its own tmux client and only while the query is needed.
//! The queries do not read panes for the engine. They only tell the engine what to capture or list.

use std::{collections::HashMap, time::Duration};

use tmux::{PollQuery, Sample, Tmux};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep_until},
};

use super::{Change, sweep};

/// How often panes are checked for activity while a page is open, so that the dashboard's rows change this soon.
const ACTIVITY_INTERVAL: Duration = Duration::from_millis(180);

/// A pane's output has paused once the pane has been the same in one check for activity.
const PAUSE: Duration = Duration::from_millis(230);

/// How often the screen of a single viewed pane is polled. With several viewed panes, as on a
/// team's page, the interval is multiplied by their number, up to [`SLOWEST_SCREENS`].
const SCREEN_INTERVAL: Duration = Duration::from_millis(20);
const SLOWEST_SCREENS: Duration = Duration::from_millis(100);

/// How long one polling client runs. Starting a client costs tmux about as much as ten queries.
const CLIENT_TIME: Duration = Duration::from_secs(9);

/// How long the client that polls screens runs. The time is short, since a running client can't be
/// told that other panes are viewed now.
const SCREEN_CLIENT_TIME: Duration = Duration::from_secs(1);

/// The least time between starting two clients for one query, which matters when clients fail at
/// once.
const RESTART_GAP: Duration = Duration::from_millis(900);

/// What is worth polling for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interest {
    pub has_panes: bool,
    pub has_audience: bool,
    pub viewed: Vec<u32>,
}

/// A query, the interval at which the query is repeated, and how long one client repeats it.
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
    /// The panes whose pause is awaited, each with the time from which it counts as paused.
    printing: HashMap<u32, Instant>,
}

impl Poller {
    pub fn start(tmux: &Tmux) -> Self {
        let (interest, (sender, changes)) = (watch::Sender::default(), mpsc::unbounded_channel());
        for plan in [Interest::listing, Interest::activity, Interest::screens] {
            tokio::spawn(poll(tmux.clone(), plan, interest.subscribe(), sender.clone()));
        }
        Self { interest, changes, printing: HashMap::new() }
    }

    pub fn set_interest(&self, new: Interest) {
        self.interest.send_if_modified(|old| std::mem::replace(old, new) != *old);
    }

    pub fn await_output(&mut self, pane: u32) {
        self.printing.remove(&pane);
    }

    pub fn await_pause(&mut self, pane: u32) {
        self.printing.insert(pane, Instant::now() + PAUSE);
    }

    pub async fn next(&mut self) -> Change {
        loop {
            let pause = self.printing.values().min().copied();
            tokio::select! {
                biased;
                Some(change) = self.changes.recv() => match change {
                    Change::Polled(pane) if self.printing.contains_key(&pane) => self.await_pause(pane),
                    change => return change,
                },
                () = sleep_until(pause.unwrap_or_else(Instant::now)), if pause.is_some() => {
                    let now = Instant::now();
                    let paused = self.printing.extract_if(|_, pause| *pause <= now);
                    return Change::Paused(paused.map(|(pane, _)| pane).collect());
                }
                else => std::future::pending().await,
            }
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
    // The first client starts late, so that a command which only reads the panes once has ended by
    // then, and leaves no client behind.
    let mut next_start = Instant::now() + RESTART_GAP;
    while !changes.is_closed() {
        sleep_until(next_start).await;
        let (query, interval, time) =
            plan(&*interest.wait_for(|interest| plan(interest).is_some()).await.ok()?)?;
        next_start = Instant::now() + RESTART_GAP;
        // Only what this client reports is kept, so that closed panes are forgotten.
        let earlier = std::mem::take(&mut hashes);
        let on_sample = |Sample { pane, hash }| {
            let last = hashes.insert(pane, hash).or_else(|| earlier.get(&pane).copied());
            if let Some(change) = compare(pane, last, hash) {
                _ = changes.send(change);
            }
        };
        // A failure is ignored here. Without listings the sweep is no longer put off, and the sweep
        // finds the cause.
        _ = tmux.poll(&query, interval, time.div_duration_f32(interval) as usize, on_sample).await;
    }
    None
}

fn compare(pane: Option<u32>, last: Option<u64>, hash: u64) -> Option<Change> {
    let has_changed = last != Some(hash);
    match pane {
        None => Some(Change::Listing { has_changed }),
        Some(pane) => has_changed.then_some(Change::Polled(pane)),
    }
}
