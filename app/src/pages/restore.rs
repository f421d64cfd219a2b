//! The agents that were lost with their tmux server, each with the command that restores it.
//!
//! The list does not follow the live socket. What is started must be what the person has read.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::{
    api::{
        self, field,
        sessions::{RestoreAgents, list_restorable},
    },
    components::{FormAction, Loaded, Section, ServerForm, SubPage},
    display::Icon,
    reactive::live,
    state::use_app_state,
};

/// The dashboard's link to the page, while there is anything to restore.
#[component]
pub fn RestoreOffer() -> impl IntoView {
    let state = use_app_state();
    let offer = move || {
        let label = match state.board.restorable.get() {
            0 => return None,
            1 => "Restore 1 agent".to_owned(),
            count => format!("Restore {count} agents"),
        };
        state.may_act.then(|| view! { <a class="button restore-offer" href="/restore"><Icon name="clock" /> {label}</a> })
    };
    live(offer)
}

#[component]
pub fn RestorePage() -> impl IntoView {
    let changed = Trigger::new();
    let resource = api::resource(|| (), |()| list_restorable());
    Effect::watch(move || changed.track(), move |_, _, _| resource.refetch(), false);
    let content = move |(rows, buttons): (String, String)| match rows.is_empty() {
        true => view! { <p class="hint">"There are no agents to restore."</p> }.into_any(),
        false => view! { <RestoreForm rows buttons changed /> }.into_any(),
    };
    view! {
        <SubPage title="Restore agents" back="/".to_owned() class="settings sessions">
            <Loaded resource view=content />
        </SubPage>
    }
    .into_any()
}

#[component]
fn RestoreForm(rows: String, buttons: String, changed: Trigger) -> impl IntoView {
    let (navigate, on_page) = (use_navigate(), StoredValue::new(()));
    let action = FormAction::on_result::<RestoreAgents>(move |_, result| match result {
        _ if on_page.is_disposed() => {}
        Ok(()) => navigate("/", Default::default()),
        // The person may try again, under the same request id.
        Err(error) if error.is_no_answer() => {}
        Err(_) => changed.notify(),
    });
    let force = action.clone();
    view! {
        <ServerForm action>
            <Section title="Lost when tmux ended"><div inner_html=rows></div></Section>
            <p class="hint">"Dismiss only stops offering the ticked ones. Their conversations stay on disk."</p>
            // Enter presses a form's first button, so Restore comes first and the style swaps them.
            <div class="form-actions reversed">
                <button class="button main">"Restore"</button>
                <button class="button" name=field!(RestoreAgents.dismiss) value="true">"Dismiss"</button>
            </div>
        </ServerForm>
        <ServerForm action=force>
            <input type="hidden" name=field!(RestoreAgents.force) value="true" />
            <div class="anyway" inner_html=buttons></div>
        </ServerForm>
    }
    .into_any()
}
