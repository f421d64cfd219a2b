//! The machines of a fleet: a filter, and a list of those that are offline. A single machine has
//! neither.

use leptos::{ev::Event, prelude::*};
use model::{Machine, ago};

use super::filters::FILTER_FORM_ID;
use crate::{
    display::Icon,
    reactive::{effect, live, memo},
    state::{AppState, use_app_state},
};

#[component]
pub fn Machines() -> impl IntoView {
    let AppState { board, filter, .. } = use_app_state();
    // A filter on a machine that was revoked would hide every pane, with no control to end it.
    let drop_unknown_machine = move || {
        let is_known =
            |name: &String| board.machines.read().iter().any(|machine| machine.name == *name);
        if !filter.with(|filter| filter.machine.as_ref().is_none_or(is_known)) {
            filter.write().machine = None;
        }
    };
    untrack(drop_unknown_machine);
    effect(drop_unknown_machine);
    let choose = move |event: Event| {
        filter.write().machine = Some(event_target_value(&event)).filter(|name| !name.is_empty());
    };
    let option = move |machine: &Machine| {
        let name = machine.name.clone();
        let label = if machine.online { name.clone() } else { format!("{name} (offline)") };
        let chosen = filter.read().machine.as_ref() == Some(&name);
        view! { <option value=name selected=chosen prop:selected=chosen>{label}</option> }
    };
    let offline_row = move |machine: &Machine| {
        let seen = match machine.seen_at {
            None => "not seen yet".to_owned(),
            Some(then) => format!("last seen {}", ago(board.now.get(), then)),
        };
        view! { <li><Icon name="warning" /> <b>{machine.name.clone()}</b> {format!(" offline, {seen}")}</li> }
    };
    let options = move || board.machines.read().iter().map(option).collect_view();
    let offline_rows = move || {
        board
            .machines
            .read()
            .iter()
            .filter(|machine| !machine.online)
            .map(offline_row)
            .collect_view()
    };
    let several = memo(move || !board.machines.read().is_empty());
    let bar = move || {
        view! {
            <div class="machines">
                <select form=FILTER_FORM_ID name="machine" aria-label="Machine" on:change=choose>
                    <option value="" prop:selected=move || filter.read().machine.is_none()>
                        "All machines"
                    </option>
                    {live(options)}
                </select>
                <ul aria-label="Offline machines" tabindex="0">{live(offline_rows)}</ul>
            </div>
        }
    };
    live(move || several.get().then(bar))
}
