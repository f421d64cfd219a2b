//! The keyboard shortcuts that move between panes, and the sheet that lists them all.

use leptos::{html::Aside, prelude::*};
use leptos_router::hooks::use_navigate;
use model::PaneId;

use crate::{
    browser::shortcuts::{Shortcut, use_shortcut},
    state::{AppState, Group, use_app_state},
};

pub const SHORTCUT_HELP_ID: &str = "shortcuts";

const PALETTE: Shortcut = Shortcut { key: "Ctrl-K or ⌘K", meaning: "Command palette" };

#[component]
pub fn Shortcuts() -> impl IntoView {
    let (state, help) = (use_app_state(), NodeRef::<Aside>::new());
    let go_to = |shortcut, page: fn(AppState) -> Option<String>| {
        let navigate = use_navigate();
        use_shortcut(shortcut, move || {
            untrack(|| page(state)).inspect(|page| navigate(page, Default::default()));
        });
    };
    go_to(Shortcut::NEXT_PANE, |state| Some(state.neighbour(true)?.page()));
    go_to(Shortcut::PREVIOUS_PANE, |state| Some(state.neighbour(false)?.page()));
    go_to(Shortcut::NEXT_IN_NEED, |state| Some(next_in_need(state)?.page()));
    go_to(Shortcut::NEXT_UNREAD, |state| Some(state.next_unread()?.0));
    go_to(Shortcut::LEAVE, |state| Some(state.filter.read().address()));
    use_shortcut(Shortcut::WRAP, move || state.text.wrap.update(|wrap| *wrap = !*wrap));
    use_shortcut(Shortcut::HELP, move || {
        _ = help.get_untracked().map(|sheet| sheet.show_popover())
    });

    let row = |Shortcut { key, meaning }| view! { <dt><kbd>{key}</kbd></dt><dd>{meaning}</dd> };
    view! {
        <aside node_ref=help id=SHORTCUT_HELP_ID class="sheet" popover="auto" aria-label="Keyboard shortcuts">
            <h2>"Keyboard shortcuts"</h2>
            <dl class="facts">{Shortcut::ALL.into_iter().chain([PALETTE]).map(row).collect_view()}</dl>
        </aside>
    }
    .into_any()
}

/// The first pane after the open pane that needs a person. The search wraps round at the end of the
/// list.
fn next_in_need(state: AppState) -> Option<PaneId> {
    let (listed, open) = (state.listed(), state.open_pane.get());
    let in_need =
        listed.iter().filter(|(group, _)| *group == Group::NeedsYou).map(|(_, entry)| &entry.id);
    let after_open = in_need.clone().skip_while(|id| Some(*id) != open.as_ref()).skip(1);
    after_open.chain(in_need).next().cloned()
}
