//! Finds the moment at which a pane's steady output pauses, by inotify.
//!
//! The writes wake no one. They are collected at intervals, from an inotify instance of their own.

use std::{collections::HashMap, time::Duration};

use inotify::{Inotify, WatchDescriptor};
use tokio::time::{Instant, sleep_until};

use super::tty_watcher::ONCE;

/// A pause is found one to two intervals after the last write.
const INTERVAL: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Pauses {
    inotify: Option<Inotify>,
    panes: HashMap<u32, Printing>,
    due: Option<Instant>,
}

struct Printing {
    tty: String,
    /// `None` if the terminal can't be watched, which then counts as a pause.
    watch: Option<WatchDescriptor>,
    /// Whether the pane has been watched for less than a whole interval.
    is_new: bool,
}

impl Pauses {
    pub fn add(&mut self, pane: u32, tty: &str) {
        if self.inotify.is_none() {
            self.inotify = Inotify::init().ok();
        }
        let (watch, is_new) = (watch(self.inotify.as_ref(), tty), !self.panes.is_empty());
        if !is_new {
            self.due = Some(Instant::now() + INTERVAL);
        }
        self.panes.insert(pane, Printing { tty: tty.to_owned(), watch, is_new });
    }

    pub fn remove(&mut self, pane: u32) {
        self.panes.remove(&pane);
    }

    /// Waits until some panes have paused, and forgets those panes.
    pub async fn next(&mut self) -> Vec<u32> {
        while let Some(due) = self.due.filter(|_| !self.panes.is_empty()) {
            sleep_until(due).await;
            self.due = Some(Instant::now() + INTERVAL);
            let written = self.written();
            let paused = self.panes.extract_if(|_, pane| {
                let was_new = std::mem::take(&mut pane.is_new);
                let has_printed = pane.watch.as_ref().is_some_and(|watch| written.contains(watch));
                if has_printed {
                    pane.watch = watch(self.inotify.as_ref(), &pane.tty);
                }
                !(has_printed || was_new)
            });
            let paused: Vec<u32> = paused.map(|(pane, _)| pane).collect();
            if !paused.is_empty() {
                return paused;
            }
        }
        std::future::pending().await
    }

    fn written(&mut self) -> Vec<WatchDescriptor> {
        let (mut buffer, mut written) = ([0; 1024], Vec::new());
        while let Some(Ok(events)) = self.inotify.as_mut().map(|own| own.read_events(&mut buffer)) {
            written.extend(events.map(|event| event.wd));
        }
        written
    }
}

fn watch(inotify: Option<&Inotify>, tty: &str) -> Option<WatchDescriptor> {
    inotify?.watches().add(tty, ONCE).ok()
}
