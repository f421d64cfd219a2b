//! The command palette: a few letters lead to any pane, page or filter. It sends nothing to a pane.

use leptos::{
    ev::KeyboardEvent,
    html::{Div, Input},
    prelude::*,
};
use leptos_router::hooks::use_navigate;
use model::Status;
use wasm_bindgen::JsCast;
use web_sys::{Element, ToggleEvent};

use crate::{
    browser::listen_while_mounted,
    components::{is_composing, no_autocorrect, program, status_word},
    display::Icon,
    reactive::{live, memo},
    state::{AppState, Filter, lower_case, use_app_state},
    urls::with_query,
};

pub const PALETTE_ID: &str = "palette";

/// More letters find what is not among this many.
const MAX_COMMANDS: usize = 50;

#[derive(Clone, PartialEq)]
struct Command {
    label: String,
    detail: String,
    /// The status of the pane, or the status that the list is narrowed to.
    status: Option<Status>,
    address: String,
}

#[component]
pub fn Palette() -> impl IntoView {
    let (state, navigate) = (use_app_state(), use_navigate());
    let (sheet, input) = (NodeRef::<Div>::new(), NodeRef::<Input>::new());
    let (typed, selected) = (RwSignal::new(None::<String>), RwSignal::new(0));
    // The list changes only with what is typed, so that Enter takes what the person saw.
    let found = memo(move || {
        typed.get().map(|typed| untrack(|| matching(state, &typed))).unwrap_or_default()
    });
    let run = Callback::new(move |index: usize| {
        let Some(command) = found.read_untracked().get(index).cloned() else { return };
        sheet.get_untracked().map(|sheet| sheet.hide_popover());
        if command.address.starts_with("/?") {
            state.filter.set(Filter { status: command.status, ..Filter::default() });
        }
        navigate(&command.address, Default::default());
    });
    listen_while_mounted("keydown", move |event| {
        let is_chord = |key: &KeyboardEvent| key.key() == "k" && key.ctrl_key() != key.meta_key();
        // Live keys take Ctrl-K for the pane.
        if event.dyn_ref().is_some_and(is_chord) && !event.default_prevented() {
            event.prevent_default();
            sheet.get_untracked().map(|sheet| sheet.toggle_popover());
        }
    });
    let on_toggle = move |event: ToggleEvent| {
        input.get_untracked().inspect(|input| input.set_value(""));
        selected.set(0);
        typed.set((event.new_state() == "open").then(String::new));
    };
    let on_key = move |event: KeyboardEvent| {
        let count = found.read_untracked().len().max(1);
        match event.key().as_str() {
            _ if is_composing(&event) => return,
            "ArrowDown" => selected.update(|index| *index = (*index + 1) % count),
            "ArrowUp" => selected.update(|index| *index = (*index + count - 1) % count),
            "Enter" => run.run(selected.get_untracked()),
            _ => return,
        }
        event.prevent_default();
        let option = document().get_element_by_id(&option_id(selected.get_untracked()));
        option.inspect(|option: &Element| option.scroll_into_view_with_bool(false));
    };
    let option = move |(index, Command { label, detail, status, .. }): (usize, Command)| {
        view! {
            <li
                id=option_id(index)
                role="option"
                data-status=status.map(Status::as_str)
                aria-selected=move || (selected.get() == index).to_string()
                on:click=move |_| run.run(index)
            >
                <Icon name=if status.is_some() { "status" } else { "forward" } />
                <bdi>{label}</bdi> " " <small>{detail}</small>
            </li>
        }
    };
    view! {
        <div node_ref=sheet id=PALETTE_ID class="sheet palette" popover="auto" role="dialog" aria-label="Command palette" on:beforetoggle=on_toggle>
            <input
                node_ref=input
                class="field"
                role="combobox"
                aria-label="Go to"
                aria-controls="commands"
                aria-expanded="true"
                aria-activedescendant=move || (!found.read().is_empty()).then(|| option_id(selected.get()))
                placeholder="Go to a pane or a page"
                autofocus
                autocomplete="off"
                {..no_autocorrect()}
                on:input=move |event| {
                    selected.set(0);
                    typed.set(Some(event_target_value(&event)));
                }
                on:keydown=on_key
            />
            <ul id="commands" role="listbox" aria-label="Commands" tabindex="0">
                {live(move || found.get().into_iter().enumerate().map(option).collect_view())}
            </ul>
        </div>
    }
    .into_any()
}

fn option_id(index: usize) -> String {
    format!("command-{index}")
}

/// The commands that have each word of `typed`.
fn matching(state: AppState, typed: &str) -> Vec<Command> {
    let typed = lower_case(typed);
    let matches = |command: &Command| {
        let text = lower_case(&format!("{} {}", command.label, command.detail));
        typed.split_whitespace().all(|word| text.contains(word))
    };
    commands(state).into_iter().filter(matches).take(MAX_COMMANDS).collect()
}

/// The panes that need a person, the pages, and then the other panes.
fn commands(state: AppState) -> Vec<Command> {
    let mut panes: Vec<_> =
        state.board.entries.get().iter().map(|entry| entry.pane.get()).collect();
    panes.sort_by_key(|pane| pane.status);
    let page = |label: &str, detail: &str, address: String| Command {
        label: label.into(),
        detail: detail.into(),
        status: None,
        address,
    };
    let mut pages = Vec::new();
    let open = panes.iter().find(|pane| Some(&pane.id) == state.open_pane.read().as_ref());
    if let Some(pane) = open.filter(|pane| pane.git.is_some()) {
        let views = [("Changes", "changes"), ("Files", "files")];
        pages.extend(views.map(|(label, view)| {
            page(label, pane.name(), with_query(&pane.id.page(), &[("view", view)]))
        }));
    }
    let acting = [("New task", "/new"), ("Resume", "/resume"), ("Tidy up", "/tidy")];
    let all = acting.into_iter().filter(|_| state.may_act).chain([("Settings", "/settings")]);
    pages.extend(all.map(|(label, address)| page(label, "", address.into())));

    let mut commands = Vec::from_iter(panes.iter().map(|pane| {
        let branch = pane.git.as_ref().map(|git| git.branch.as_str());
        let (status, program) = (status_word(pane.status), program(pane));
        let facts = [status, pane.place(), &program].into_iter().chain(branch);
        let detail = facts.collect::<Vec<_>>().join(" · ");
        Command { status: Some(pane.status), ..page(pane.name(), &detail, pane.id.page()) }
    }));
    let in_need = panes.partition_point(|pane| pane.status <= Status::Failed);
    commands.splice(in_need..in_need, pages);
    commands.extend(Status::ALL.map(|status| {
        let address = Filter { status: Some(status), ..Filter::default() }.address();
        Command { status: Some(status), ..page(&format!("Show {status} panes"), "", address) }
    }));
    commands
}
