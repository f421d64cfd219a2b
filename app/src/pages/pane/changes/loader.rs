//! Fetches what the address asks for, and keeps it up to date.

use std::time::Duration;

use leptos::{html::Div, prelude::*, task::spawn_local};
use leptos_router::hooks::use_location;
use model::{GitRun, Pane, RunState};
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::{
    api::{review::read_review, with_timeout},
    browser::{before_paint, sleep},
    pages::pane::tabs::Tabs,
    state::{Connection, use_app_state},
    urls::QueryString,
    wire::{Review, ReviewPage},
};

/// The time between two runs of git, while the tab is open.
const REFETCH_GAP: Duration = Duration::from_secs(3);

/// The shorter time between two runs, while a commit or a push is running in another pane.
const RUN_GAP: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy)]
pub struct Loader {
    pub page: RwSignal<ReviewPage>,
    /// A newer version of the page, which waits until the person asks to see it.
    pub newer: RwSignal<Option<ReviewPage>>,
    pub run: RwSignal<Option<GitRun>>,
    pub problem: RwSignal<Option<String>>,
    pane: RwSignal<Pane>,
    scroller: NodeRef<Div>,
    /// The address's query, while the Changes or Files tab is open.
    wanted: Memo<Option<String>>,
    /// The query that `page` answers.
    shown: RwSignal<Option<String>>,
    /// The number of the latest request, and whether it is still under way.
    request: StoredValue<(u32, bool)>,
    /// How far each earlier address was scrolled, for going back to it.
    places: StoredValue<Vec<(String, i32)>>,
}

impl Loader {
    pub fn new(pane: RwSignal<Pane>, tabs: Tabs, scroller: NodeRef<Div>) -> Self {
        let search = use_location().search;
        let wanted = Memo::new(move |_| tabs.addressed.get().map(|_| search.get()));
        let Review { page, run } =
            use_app_state().initial_review.write_value().take().unwrap_or_default();
        let loader = Self {
            shown: RwSignal::new(wanted.get_untracked().filter(|_| page.is_some())),
            page: RwSignal::new(page.unwrap_or_default()),
            newer: RwSignal::new(None),
            run: RwSignal::new(run),
            problem: RwSignal::new(None),
            pane,
            scroller,
            wanted,
            request: StoredValue::new((0, false)),
            places: StoredValue::new(Vec::new()),
        };
        Effect::new(move |before: Option<()>| match wanted.get() {
            None => loader.clear(),
            Some(query) if before.is_none() && loader.shown.get_untracked().is_some() => {
                before_paint(move || _ = loader.scroll_for(&query));
            }
            Some(_) => loader.reload(),
        });
        // Files also change while the pane is still, as under an editor.
        let connection = use_app_state().connection;
        Effect::new(move || {
            spawn_local(async move {
                loop {
                    let is_running = untrack(|| loader.is_git_running());
                    sleep(if is_running { RUN_GAP } else { REFETCH_GAP }).await;
                    let Some((_, is_under_way)) = loader.request.try_get_value() else { return };
                    if !is_under_way
                        && !document().hidden()
                        && connection.get_untracked() != Connection::Lost
                    {
                        loader.fetch().await;
                    }
                }
            });
        });
        loader
    }

    pub fn is_loading(self) -> bool {
        self.wanted.get() != self.shown.get() && self.problem.read().is_none()
    }

    pub fn is_git_running(self) -> bool {
        self.run.try_get().flatten().is_some_and(|run| run.state == RunState::Running)
    }

    /// Fetches the page again. This is safe to call after the page has gone.
    pub fn reload(self) {
        spawn_local(async move { _ = self.fetch().await });
    }

    pub fn show_newer(self) {
        if let Some(newer) = self.newer.write().take() {
            self.page.set(newer);
        }
    }

    fn clear(self) {
        self.shown.set(None);
        self.page.set(ReviewPage::default());
        self.newer.set(None);
        self.run.set(None);
    }

    async fn fetch(self) -> Option<()> {
        let wanted = self.wanted.try_get_untracked()??;
        let is_shown = self.shown.get_untracked().as_ref() == Some(&wanted);
        let (query, known_hash) = match is_shown {
            true => self.page.with_untracked(|page| (page.query.clone(), Some(page.hash))),
            false => (wanted.clone(), None),
        };
        let (number, pane) =
            (self.request.get_value().0 + 1, self.pane.read_untracked().id.clone());
        self.request.set_value((number, true));
        let read = with_timeout(read_review(pane, query, known_hash)).await;
        // The person may have opened something else meanwhile, or left the page.
        self.request.try_get_value().filter(|(latest, _)| *latest == number)?;
        self.request.set_value((number, false));
        self.wanted.get_untracked().filter(|now| *now == wanted)?;
        self.problem.set(read.as_ref().err().map(|error| error.message.clone()));
        let Review { page, run } = read.ok()?;
        self.run.set(run);
        if is_shown && !self.page.read_untracked().follows {
            self.newer.set(page);
            return None;
        }
        if !is_shown {
            let left = self.shown.get_untracked().zip(self.scroller.get_untracked());
            self.places
                .write_value()
                .extend(left.map(|(query, scroller)| (query, scroller.scroll_top())));
            self.shown.set(Some(wanted.clone()));
            before_paint(move || _ = self.scroll_for(&wanted));
        }
        self.newer.set(None);
        self.page.set(page?);
        Some(())
    }

    /// Scrolls to the line that the address names, or else to where this page was left.
    fn scroll_for(self, query: &str) -> Option<()> {
        let scroller = self.scroller.try_get_untracked()??;
        let place =
            self.places.read_value().iter().rfind(|place| place.0 == query).map(|place| place.1);
        scroller.set_scroll_top(place.unwrap_or(0));
        let line: u32 = QueryString::parse(query).get("line")?.parse().ok()?;
        let row = scroller.query_selector(&format!("[data-n='{line}']:not(.removed)")).ok()??;
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Center);
        row.scroll_into_view_with_scroll_into_view_options(&options);
        row.set_attribute("data-target", "").ok()
    }
}
