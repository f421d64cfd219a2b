//! What a page knows. The socket writes it, and components read it.

mod board;
mod initial;
mod order;
mod output;
mod scrollback;
mod search;

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use model::{Output, PaneId};

pub use self::{
    board::{Entry, LiveBoard},
    initial::{InitialState, ThisDevice},
    order::{Filter, Group, repository_heading},
    output::{OutputView, TextSettings},
    scrollback::{Row, Scrollback},
    search::lower_case,
};
use crate::{
    browser::installation::Installation,
    reactive::{effect, memo},
    urls::{pane_at, use_query_string},
    wire::{Flash, RenderedConversation},
};

/// The state of the live socket.
#[derive(Clone, Copy, PartialEq)]
pub enum Connection {
    /// The first socket, or a new one after the page was hidden, has not received the server's
    /// `Hello` yet.
    Connecting,
    Live,
    Lost,
}

impl Connection {
    /// The state's name in the style sheets.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Live => "live",
            Self::Lost => "lost",
        }
    }
}

/// The state that all pages share. Get it with [`use_app_state`].
#[derive(Clone, Copy)]
pub struct AppState {
    /// Identifies the build that rendered the page.
    pub build: StoredValue<String>,
    /// False on a read-only device.
    pub may_act: bool,
    pub connection: RwSignal<Connection>,
    pub board: LiveBoard,
    pub filter: RwSignal<Filter>,
    /// The pane whose page is open.
    pub open_pane: Memo<Option<PaneId>>,
    /// The terminals on screen, which the socket keeps up to date.
    pub outputs: RwSignal<Vec<OutputView>>,
    pub text: TextSettings,
    pub installation: Installation,
    /// `None` for a caller that uses the token, and so is not a paired device.
    pub device: RwSignal<Option<ThisDevice>>,
    /// Whether a pane opens on its terminal, and not on its conversation.
    pub prefers_terminal: StoredValue<bool>,
    /// Why the last action was refused.
    pub notice: RwSignal<Option<String>>,
    /// Fires when something other than a reply box has changed a stored draft.
    pub draft_stored: Trigger,
    /// See [`InitialState::request_id`].
    pub request_id: StoredValue<String>,
    /// What a plain form left for the first page to show.
    pub flash: StoredValue<Flash>,
    /// The two `initial_` values are preloaded data, which the first page takes if it is a pane's
    /// page.
    pub initial_output: StoredValue<Option<Output>>,
    pub initial_conversation: StoredValue<Option<RenderedConversation>>,
}

pub fn use_app_state() -> AppState {
    expect_context()
}

impl AppState {
    /// Makes the state of this request or this browser tab, and provides it as context.
    pub fn provide() -> Self {
        let (initial, path) = (InitialState::shared(), use_location().pathname);
        let board = LiveBoard::new(initial.board, !initial.is_partial);
        let filter = RwSignal::new(Filter::from_query(&use_query_string().read_untracked()));
        let state = Self {
            build: StoredValue::new(initial.build),
            may_act: initial.may_act,
            connection: RwSignal::new(Connection::Connecting),
            board,
            filter,
            open_pane: memo(move || pane_at(&path.read())),
            outputs: RwSignal::default(),
            text: TextSettings::new(),
            installation: Installation::default(),
            device: RwSignal::new(initial.device),
            prefers_terminal: StoredValue::new(initial.prefers_terminal),
            notice: RwSignal::new(initial.flash.error.clone()),
            draft_stored: Trigger::new(),
            request_id: StoredValue::new(initial.request_id),
            flash: StoredValue::new(initial.flash),
            initial_output: StoredValue::new(initial.output),
            initial_conversation: StoredValue::new(initial.conversation),
        };
        Effect::watch(move || path.track(), move |_, _, _| state.leave_page(), false);
        provide_context(state);
        state
    }

    /// Provides a pane's [`OutputView`] as context. The socket keeps that view up to date until the
    /// calling component is removed.
    pub fn provide_output(self, pane: PaneId, initial: Output) {
        let (view, outputs) = (OutputView::new(pane, initial), self.outputs);
        effect(move || {
            outputs.write().push(view);
            on_cleanup(move || outputs.write().retain(|other| other.scrollback != view.scrollback));
        });
        provide_context(view);
    }

    /// Whether both this device and the pane's machine allow actions.
    pub fn may_act_on(self, pane: &model::Pane) -> bool {
        self.may_act && !pane.read_only
    }

    /// Applies `test` to this device. The result is false for a caller that uses the token.
    pub fn device_is(self, test: fn(&ThisDevice) -> bool) -> bool {
        self.device.read().as_ref().is_some_and(test)
    }

    pub fn update_device(self, change: impl FnOnce(&mut ThisDevice)) {
        self.device.update(|device| _ = device.as_mut().map(change));
    }

    /// Clears the notice and the preloaded data, which were meant only for the page that is being
    /// left.
    fn leave_page(self) {
        self.notice.set(None);
        self.flash.set_value(Flash::default());
        self.initial_output.set_value(None);
        self.initial_conversation.set_value(None);
    }

    /// The page of the pane that has been unread the longest, and how many panes have an unread
    /// turn. The open pane does not count.
    pub fn next_unread(self) -> Option<(String, usize)> {
        self.board.recount.track();
        let open = self.open_pane.get();
        let unread = |entry: &Entry| {
            let pane = entry.pane.read_untracked();
            (pane.unread && Some(&pane.id) != open.as_ref()).then(|| (pane.since, pane.id.clone()))
        };
        let all: Vec<_> = self.board.entries.read_untracked().iter().filter_map(unread).collect();
        Some((all.iter().min()?.1.page(), all.len()))
    }

    /// The panes that pass the filter, in the order of the list.
    pub fn listed(self) -> Vec<(Group, Entry)> {
        order::list(self.board, &self.filter.read())
    }

    /// The pane that is listed after the open pane, or before it. The search wraps round at the
    /// ends of the list.
    pub fn neighbour(self, forward: bool) -> Option<PaneId> {
        let (open, listed) = (self.open_pane.get(), self.listed());
        let here = listed.iter().position(|(_, entry)| Some(&entry.id) == open.as_ref());
        let step = if forward { 1 } else { listed.len().checked_sub(1)? };
        let (_, entry) = listed.get(here.map_or(0, |here| (here + step) % listed.len()))?;
        Some(entry.id.clone()).filter(|id| Some(id) != open.as_ref())
    }
}
