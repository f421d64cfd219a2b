//! The machines of a fleet: a filter, and word of those that are offline. One machine has none of it.

use leptos::{ev::Event, prelude::*};
use model::Machine;

use crate::{
    parts::{age, icon},
    state::State,
};

#[component]
pub fn Machines() -> impl IntoView {
    let State { board, filter, .. } = State::get();
    let choose = move |event: Event| {
        filter.write().machine = Some(event_target_value(&event)).filter(|name| !name.is_empty());
    };
    let option = move |machine: &Machine| {
        let name = machine.name.clone();
        let label = if machine.online { name.clone() } else { format!("{name} (offline)") };
        let chosen = filter.read().machine.as_ref() == Some(&name);
        view! { <option value=name selected=chosen prop:selected=chosen>{label}</option> }
    };
    let absence = move |machine: &Machine| {
        let seen = match machine.seen_at.map(|then| age(board.now.get(), then)) {
            None => "not seen yet".to_owned(),
            Some(age) if age == "now" => "last seen just now".to_owned(),
            Some(age) => format!("last seen {age} ago"),
        };
        view! { <li>{icon("warning")} <b>{machine.name.clone()}</b> {format!(" offline, {seen}")}</li> }
    };
    let options = move || board.machines.read().iter().map(option).collect_view();
    let absences =
        move || board.machines.read().iter().filter(|it| !it.online).map(absence).collect_view();
    let several = Memo::new(move |_| !board.machines.read().is_empty());
    let bar = move || {
        view! {
            <div class="machines">
                <select form="filter" name="machine" aria-label="Machine" on:change=choose>
                    <option value="" prop:selected=move || filter.read().machine.is_none()>
                        "All machines"
                    </option>
                    {options}
                </select>
                <ul aria-label="Offline machines" tabindex="0">{absences}</ul>
            </div>
        }
    };
    (move || several.get().then(bar)).into_any()
}
