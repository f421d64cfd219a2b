//! Keeps what an address shows up to date.

use std::{sync::Arc, time::Duration};

use leptos::{prelude::*, task::spawn_local};
use model::{ChangedFile, GitRun, RunState, Status, view::Address};

use super::{Reviewing, changed_file::identity, scroller::Scroller};
use crate::{
    api::{review::read_review, with_timeout},
    browser::{now, sleep},
    reactive::effect,
    state::{Connection, use_app_state},
    wire::{ApiError, ChangeList, Review, ReviewContent, ReviewPage},
};

/// The time between two runs of git, while the tab is open.
const REFETCH_GAP: Duration = Duration::from_secs(3);

/// The longer time between two runs, while the changes only stand beside an agent at rest.
const RESTING_GAP: Duration = Duration::from_secs(30);

/// The shorter time between two runs, while a commit or a push is running in another pane.
const RUN_GAP: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy)]
pub struct Loader {
    /// The address that the person opened. See [`Self::address`] for that of the page.
    pub asked: StoredValue<Address>,
    pub page: RwSignal<Option<Arc<ReviewPage>>>,
    /// A newer version of the page, which waits until the person asks to see it.
    pub newer: RwSignal<Option<Arc<ReviewPage>>>,
    pub run: RwSignal<Option<GitRun>>,
    pub problem: RwSignal<Option<String>>,
    /// The [`identity`] of each changed file whose diff is on screen.
    pub on_screen: StoredValue<Vec<String>>,
    reviewing: Reviewing,
    scroller: Scroller,
    /// The number of the latest request, and whether it is still under way.
    request: StoredValue<(u32, bool)>,
}

impl Loader {
    /// Starts from the `first` answer for the address that was `asked` for.
    pub fn provide(asked: Address, first: Result<Review, ApiError>) -> Self {
        let problem = RwSignal::new(first.as_ref().err().map(|error| error.message.clone()));
        let Review { page, run } = first.unwrap_or_default();
        let loader = Self {
            asked: StoredValue::new(asked),
            page: RwSignal::new(page),
            newer: RwSignal::new(None),
            run: RwSignal::new(run),
            problem,
            on_screen: StoredValue::new(Vec::new()),
            reviewing: expect_context(),
            scroller: expect_context(),
            request: StoredValue::new((0, false)),
        };
        // Files also change while the pane is still, as under an editor.
        let connection = use_app_state().connection;
        effect(move || {
            spawn_local(async move {
                let (mut fetched_at, mut known_change) = (now(), None);
                loop {
                    let is_running = untrack(|| loader.is_git_running());
                    sleep(if is_running { RUN_GAP } else { REFETCH_GAP }).await;
                    let Some((_, is_under_way)) = loader.request.try_get_value() else { return };
                    let (status, changed_at) =
                        loader.reviewing.pane.with_untracked(|pane| (pane.status, pane.since));
                    let is_due = is_running
                        || untrack(|| loader.is_being_read())
                        || status == Status::Running
                        || known_change != Some(changed_at)
                        || now() > fetched_at + RESTING_GAP.as_millis() as u64;
                    if is_due
                        && !is_under_way
                        && !document().hidden()
                        && connection.get_untracked() != Connection::Lost
                    {
                        (fetched_at, known_change) = (now(), Some(changed_at));
                        loader.fetch().await;
                    }
                }
            });
        });
        provide_context(loader);
        loader
    }

    /// The address of the page that is shown.
    pub fn address(self) -> Option<Address> {
        let page = self.page.try_get_untracked()??;
        Address::parse(self.asked.read_value().pane.clone(), &page.query)
    }

    /// The page, if it is a list of changes.
    pub fn list(self) -> Option<Arc<ChangeList>> {
        match &self.page.get()?.content {
            ReviewContent::List(list) => Some(list.clone()),
            _ => None,
        }
    }

    pub fn is_commit_form(self) -> bool {
        self.page.get().is_some_and(|page| matches!(page.content, ReviewContent::Commit(..)))
    }

    pub fn is_git_running(self) -> bool {
        self.run.try_get().flatten().is_some_and(|run| run.state == RunState::Running)
    }

    /// Fetches the page again. This is safe to call after the page has gone.
    pub fn reload(self) {
        spawn_local(async move { _ = self.fetch().await });
    }

    pub fn show_newer(self) {
        if let Some(newer) = self.newer.get_untracked() {
            self.show(newer);
        }
    }

    /// Whether the person has turned to the changes. Until then, those beside a conversation follow
    /// the agent's work.
    pub fn is_being_read(self) -> bool {
        let Reviewing { tabs, notes, .. } = self.reviewing;
        tabs.addressed.read().is_some()
            || self.scroller.top.get() > 0
            || notes.open.read().is_some()
    }

    fn show(self, page: Arc<ReviewPage>) {
        self.newer.set(None);
        self.page.set(Some(page));
        self.scroller.keep_place();
    }

    /// Whether `newer` would change what the person is reading, or is about to commit.
    fn would_disturb(self, shown: &ReviewPage, newer: &ReviewPage) -> bool {
        match (&shown.content, &newer.content) {
            (ReviewContent::File(..) | ReviewContent::Commit(..), _) => true,
            (ReviewContent::List(_), ReviewContent::List(list)) if self.is_being_read() => {
                let files: &[ChangedFile] = &list.changes.files;
                let stays = |read: &String| files.iter().any(|file| identity(file) == *read);
                !self.on_screen.read_value().iter().all(stays)
            }
            _ => false,
        }
    }

    async fn fetch(self) -> Option<()> {
        let (shown, asked) = (self.page.try_get_untracked()?, self.asked.get_value());
        // The scope that the server chose stays while the person reads.
        let settled = shown.as_ref().filter(|_| untrack(|| self.is_being_read()));
        let query = settled.map_or_else(|| asked.query(), |page| page.query.clone());
        let number = self.request.get_value().0 + 1;
        self.request.set_value((number, true));
        let known_hash = shown.map(|page| page.hash);
        let read = with_timeout(read_review(asked.pane, query, known_hash)).await;
        // The person may have left the page meanwhile.
        self.request.try_get_value().filter(|(latest, _)| *latest == number)?;
        self.request.set_value((number, false));
        self.problem.set(read.as_ref().err().map(|error| error.message.clone()));
        let Review { page, run } = read.ok()?;
        self.run.set(run);
        match (self.page.get_untracked(), page) {
            (Some(shown), Some(page)) if untrack(|| self.would_disturb(&shown, &page)) => {
                self.newer.set(Some(page));
            }
            (_, Some(page)) => self.show(page),
            (_, None) => self.newer.set(None),
        }
        Some(())
    }
}
