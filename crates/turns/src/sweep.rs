//! Deletes the snapshots that are too old, or that take too much room.

use std::{fs, path::PathBuf, time::Duration};

use model::{Refusal, Timestamp};
use tokio::{
    task::block_in_place,
    time::{Instant, sleep, timeout_at},
};
use watch::{Supervised, Watcher};

use crate::{
    Turns,
    checkout::{Checkout, Locked, folder_of_all, folders},
};

const SWEEP_GAP: Duration = Duration::from_secs(3600);

/// The pause after measuring the snapshots is this many times as long as the measuring took.
const MEASURE_GAP_FACTOR: u32 = 20;

/// The most turns that are kept for one checkout.
const MOST_TURNS: usize = 1000;

pub struct Sweep(pub Turns);

impl Supervised for Sweep {
    const NAME: &str = "the task that deletes old snapshots";

    async fn run(&mut self) {
        let Turns { watcher, has_grown, .. } = &self.0;
        let config = watcher.config();
        let Some(limits) = config.snapshots else {
            return block_in_place(|| _ = fs::remove_dir_all(folder_of_all(config)));
        };
        loop {
            let oldest =
                Timestamp(Timestamp::now().0.saturating_sub(limits.age.as_millis() as u64));
            for folder in folders(config) {
                warn_of(delete_older(watcher, folder, oldest).await);
            }
            let next = Instant::now() + SWEEP_GAP;
            while Instant::now() < next {
                let started = Instant::now();
                keep_within_size(watcher, limits.bytes).await;
                sleep(started.elapsed() * MEASURE_GAP_FACTOR).await;
                _ = timeout_at(next, has_grown.notified()).await;
            }
        }
    }
}

/// Deletes the turns that were used longest ago, until all snapshots fit within their limit.
async fn keep_within_size(watcher: &Watcher, limit: u64) {
    let config = watcher.config();
    let checkouts = || Checkout::all(config);
    let is_over = || {
        block_in_place(|| {
            checkouts().map(|checkout| checkout.snapshots.size()).sum::<u64>() > limit
        })
    };
    if !is_over() {
        return;
    }
    // First goes what no turn needs, then ever more of the oldest turns, and last of all the
    // snapshots that the next turns would start from.
    let times = |checkout: Checkout| {
        let records = checkout.records().unwrap_or_default();
        Vec::from_iter(
            records
                .ended
                .iter()
                .map(|ended| ended.used_at)
                .chain(records.recent.last().map(|last| last.at)),
        )
    };
    let mut times: Vec<Timestamp> = checkouts().flat_map(times).collect();
    times.sort();
    let mut deleted = 0;
    while deleted <= times.len() {
        let oldest = times.get(deleted).copied().unwrap_or_else(Timestamp::now);
        for folder in folders(config) {
            warn_of(delete_older(watcher, folder, oldest).await);
        }
        if !is_over() {
            return;
        }
        deleted += 1 + deleted.min(times.len().saturating_sub(deleted)) / 4;
    }
}

/// Deletes all in one checkout's `folder` that was last used before `oldest`.
async fn delete_older(
    watcher: &Watcher,
    folder: PathBuf,
    oldest: Timestamp,
) -> Result<(), Refusal> {
    let checkout = Checkout::in_folder(watcher.config(), folder)?.lock().await?;
    checkout.update(|records| {
        records.ended.retain(|ended| ended.used_at >= oldest);
        records.ended.drain(..records.ended.len().saturating_sub(MOST_TURNS));
        records.open.retain(|open| open.began.at >= oldest || watcher.has_pane(&open.began.pane));
        records.recent.retain(|taken| taken.at >= oldest);
    })?;
    prune(&checkout).await
}

async fn prune(checkout: &Locked) -> Result<(), Refusal> {
    let records = checkout.records()?;
    if records.ended.is_empty() && records.open.is_empty() && records.recent.is_empty() {
        return block_in_place(|| fs::remove_dir_all(&checkout.folder)).map_err(watch::unwritable);
    }
    for receipt in fs::read_dir(checkout.receipts_folder()).into_iter().flatten().flatten() {
        if !records.ended.iter().any(|ended| *ended.id == receipt.file_name()) {
            _ = fs::remove_dir_all(receipt.path());
        }
    }
    let taken: Vec<_> = records.starts().chain(&records.recent).collect();
    let turns: Vec<_> = records.ended.iter().flat_map(|ended| &ended.trees).collect();
    checkout.snapshots.prune(&taken, &turns).await
}

fn warn_of(result: Result<(), Refusal>) {
    if let Err(refusal) = result {
        tracing::warn!("can't delete old snapshots: {}", refusal.error);
    }
}
