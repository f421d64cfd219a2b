//! The Changes and Files tabs, and a subagent's conversation. The page's address says what they
//! show.

mod changed_file;
mod code;
mod comment_box;
mod comments;
mod commit;
mod files;
mod foot;
mod git_run;
mod lines;
mod list;
mod loader;
mod notes;
mod observers;
mod overview;
mod parts;
mod scroller;
mod subagent;
mod undo;

use leptos::{html::Div, prelude::*};
use leptos_router::hooks::use_location;
use model::{
    Pane,
    view::{Address, View},
};

use self::{
    commit::CommitForm,
    files::{FileView, FolderView, NothingView},
    foot::{Foot, News},
    list::ChangeListView,
    loader::Loader,
    notes::ReviewNotes,
    scroller::Scroller,
    subagent::SubagentView,
    undo::UndoPreviewView,
};
use super::tabs::Tabs;
use crate::{
    api::{resource, review::read_review},
    browser::copy_on_click,
    components::Keyed,
    reactive::memo,
    state::{Connection, use_app_state},
    wire::{ApiError, Review, ReviewContent},
};

/// From this width in pixels, a diff has its two sides next to each other.
const SIDE_BY_SIDE_WIDTH: i32 = 900;

/// What lasts while the person goes from one address to the next.
#[derive(Clone, Copy)]
struct Reviewing {
    pane: RwSignal<Pane>,
    tabs: Tabs,
    notes: ReviewNotes,
    is_wide: Memo<bool>,
    news: RwSignal<Option<News>>,
}

#[component]
pub fn Changes(pane: RwSignal<Pane>, tabs: Tabs) -> impl IntoView {
    let (root, width) = (NodeRef::<Div>::new(), RwSignal::new(0));
    let (id, search) = (pane.read_untracked().id.clone(), use_location().search);
    let asked = memo(move || {
        Address::parse(id.clone(), &search.read())
            .unwrap_or_else(|| Address::new(id.clone(), View::Changes))
    });
    observers::on_resize(root, move |root| _ = width.try_set(root.client_width()));
    let is_wide = memo(move || width.get() >= SIDE_BY_SIDE_WIDTH);
    let (notes, news) = (ReviewNotes::new(pane), RwSignal::new(None));
    provide_context(Reviewing { pane, tabs, notes, is_wide, news });

    let opened =
        resource(move || asked.get(), |asked| read_review(asked.pane.clone(), asked.query(), None));
    let is_loading = RwSignal::new(false);
    let screen = move || {
        Suspend::new(async move {
            let first = opened.await;
            let asked = asked.get_untracked();
            // Returning a closure gives each address new elements, so the tap guard sees them appear.
            move || untrack(|| view! { <Screen asked=asked.clone() first=first.clone() /> })
        })
    };
    let loading = || view! { <p class="note">"Loading…"</p> };
    // The server sends a page only once it has loaded.
    let is_busy = move || (!cfg!(feature = "ssr") && is_loading.get()).then_some("true");
    view! {
        <div node_ref=root class="changes" aria-busy=is_busy>
            <Transition fallback=loading set_pending=is_loading>{screen}</Transition>
        </div>
    }
    .into_any()
}

/// What one address shows: a part that scrolls, above the bars at the foot.
#[component]
fn Screen(asked: Address, first: Result<Review, ApiError>) -> impl IntoView {
    let label = match asked.view {
        View::Changes | View::Commit => "Changes",
        View::Files => "Files",
        View::Subagent => "Subagent",
    };
    let scroller = Scroller::provide(&asked);
    let loader = Loader::provide(asked, first);
    // A list and a conversation take a newer version in place, and anything else is built afresh.
    let key = memo(move || {
        let page = loader.page.get()?;
        Some(match page.content {
            ReviewContent::List(_) | ReviewContent::Subagent(_) => page.query.clone(),
            _ => page.hash.to_string(),
        })
    });
    let content = move || {
        let (page, address) = (loader.page.get_untracked()?, loader.address()?);
        Some(match &page.content {
            ReviewContent::List(_) => view! { <ChangeListView address /> }.into_any(),
            ReviewContent::Commit(changes, of_last_turn) => {
                let (changes, of_last_turn) = (changes.clone(), of_last_turn.clone());
                view! { <CommitForm address changes of_last_turn /> }.into_any()
            }
            ReviewContent::Undo(direction, preview) => {
                let (direction, preview) = (*direction, preview.clone());
                view! { <UndoPreviewView address direction preview /> }.into_any()
            }
            ReviewContent::Folder(folder) => {
                view! { <FolderView address folder=folder.clone() /> }.into_any()
            }
            ReviewContent::File(path, content) => {
                view! { <FileView address path=path.clone() content=content.clone() /> }.into_any()
            }
            ReviewContent::Subagent(_) => view! { <SubagentView address /> }.into_any(),
            ReviewContent::Nothing(why) => {
                view! { <NothingView address why=why.clone() /> }.into_any()
            }
        })
    };
    let connection = use_app_state().connection;
    let problem = move || {
        // A banner says so already when the server is out of reach.
        let is_lost = connection.get() == Connection::Lost;
        loader.problem.get().filter(|_| !is_lost || loader.page.read().is_none())
    };
    view! {
        <div
            node_ref=scroller.element
            class="view"
            role="region"
            aria-label=label
            tabindex="0"
            on:scroll=move |_| scroller.note_scroll()
            on:click=|event| _ = copy_on_click(&event)
        >
            <p class="refusal">{problem}</p>
            <Keyed key>{content()}</Keyed>
        </div>
        <Foot />
    }
    .into_any()
}
