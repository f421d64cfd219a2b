//! What a page knows. The socket writes it, and components read it.

mod board;
mod order;
mod scrollback;

use leptos::prelude::*;
use model::{PaneId, Rights};

pub use self::{
    board::{Entry, LiveBoard},
    order::{Filter, Group},
    scrollback::{Row, Scrollback},
};
use crate::{
    first::{Draft, FirstView},
    pane::{chat::Chat, settings::DEFAULT_TEXT_SIZE},
    route::Route,
};

/// How the page stands with the server.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// The first connection, or a new one after the page was hidden, has yet to speak.
    Connecting,
    Live,
    Lost,
}

impl Link {
    /// Its name in the style sheets.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Live => "live",
            Self::Lost => "lost",
        }
    }
}

/// One of the outputs on a team's page.
#[derive(Clone)]
pub struct Split {
    pub id: PaneId,
    pub scrollback: RwSignal<Scrollback>,
    pub following: RwSignal<bool>,
}

/// Handles to all of it, found in context.
#[derive(Clone, Copy)]
pub struct State {
    pub build: StoredValue<String>,
    pub may_act: bool,
    /// `None` at an address that names no page.
    pub route: RwSignal<Option<Route>>,
    pub link: RwSignal<Link>,
    /// False on the server, and while the browser takes over its HTML.
    pub hydrated: RwSignal<bool>,
    pub board: LiveBoard,
    pub filter: RwSignal<Filter>,
    /// The panes that pass the filter, in the order of the list.
    pub listed: Memo<Vec<(Group, Entry)>>,
    /// The output of the open pane.
    pub scrollback: RwSignal<Scrollback>,
    /// Whether the output is scrolled to its end.
    pub following: RwSignal<bool>,
    /// On a team's page, these take the place of the last two.
    pub splits: RwSignal<Vec<Split>>,
    /// Whether long lines wrap, or keep the terminal's grid.
    pub wrap: RwSignal<bool>,
    /// Of the output, in pixels.
    pub text_size: RwSignal<u8>,
    pub notice: RwSignal<Option<String>>,
    /// See [`FirstView::request`].
    pub request: StoredValue<String>,
    /// A refused reply, until the reply box takes it back.
    pub returned: StoredValue<Option<Draft>>,
    /// The first pane's conversation, until its page takes it.
    pub chat: StoredValue<Option<Chat>>,
}

impl State {
    pub fn new(first: FirstView) -> Self {
        let board = LiveBoard::new(first.board);
        let filter = RwSignal::new(first.filter);
        let (notice, returned) = first.refused.map(|it| (it.error, it.draft)).unzip();
        Self {
            build: StoredValue::new(first.build),
            may_act: first.rights == Rights::Full,
            route: RwSignal::new(Route::at(&first.path)),
            link: RwSignal::new(Link::Connecting),
            hydrated: RwSignal::new(false),
            board,
            filter,
            listed: Memo::new(move |_| filter.with(|filter| order::list(board, filter))),
            scrollback: RwSignal::new(first.output.map(Scrollback::new).unwrap_or_default()),
            following: RwSignal::new(true),
            splits: RwSignal::default(),
            wrap: RwSignal::new(true),
            text_size: RwSignal::new(DEFAULT_TEXT_SIZE),
            notice: RwSignal::new(notice),
            request: StoredValue::new(first.request),
            returned: StoredValue::new(returned.flatten()),
            chat: StoredValue::new(first.chat),
        }
    }

    /// The state of the page that the calling component is on.
    pub fn get() -> Self {
        expect_context()
    }

    /// The pane whose page is open.
    pub fn open_pane(self) -> Option<PaneId> {
        match self.route.get() {
            Some(Route::Pane(id)) => Some(id),
            _ => None,
        }
    }

    /// The listed pane after the open one, or before it, round the ends of the list.
    pub fn neighbour(self, forward: bool) -> Option<PaneId> {
        let open = self.open_pane();
        self.listed.with(|listed| {
            let here = listed.iter().position(|(_, entry)| Some(&entry.id) == open.as_ref());
            let step = if forward { 1 } else { listed.len().checked_sub(1)? };
            let (_, entry) = listed.get(here.map_or(0, |here| (here + step) % listed.len()))?;
            Some(entry.id.clone()).filter(|id| Some(id) != open.as_ref())
        })
    }
}
