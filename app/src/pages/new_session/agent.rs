//! Which agent starts, in which mode and with which model.

use leptos::{html::Select, prelude::*};
use model::{Launcher, StartMode};

use super::choices::Choices;
use crate::{
    api::{field, sessions::StartSession},
    components::no_autocorrect,
    reactive::live,
};

const MODELS_ID: &str = "used-models";

/// A launcher that is a command is listed only while it is chosen.
#[component]
pub fn AgentList(choices: Choices, list: NodeRef<Select>) -> impl IntoView {
    let option = move |Launcher { name, agent_name, .. }| {
        let (is_agent, selected) =
            (agent_name.is_some(), *choices.launcher.read_untracked() == name);
        let (value, label) = (name.clone(), agent_name.unwrap_or_else(|| name.clone()));
        let hidden = move || !is_agent && *choices.launcher.read() != name;
        view! { <option value=value selected=selected hidden=hidden>{label}</option> }
    };
    let launchers = choices.form.read_untracked().places.launchers.clone();
    view! {
        <span class="task-choice">
            <select node_ref=list name=field!(StartSession.launcher) aria-label="Agent">
                {launchers.into_iter().map(option).collect_view()}
            </select>
        </span>
    }
    .into_any()
}

/// The mode and the model of the chosen agent, as far as they can be chosen.
#[component]
pub fn AgentOptions(choices: Choices) -> impl IntoView {
    let Some(Launcher { modes, takes_model, .. }) = choices.launcher() else {
        return ().into_any();
    };
    let option = move |StartMode { name, .. }| {
        let (selected, value) = (*choices.mode.read_untracked() == name, name.clone());
        view! { <option value=value selected=selected>{name}</option> }
    };
    let mode = (!modes.is_empty()).then(|| {
        view! {
            <span class="task-choice">
                <select name=field!(StartSession.mode) aria-label="Mode">
                    <option value="">"Asks first"</option>
                    {modes.into_iter().map(option).collect_view()}
                </select>
            </span>
        }
    });
    let used = choices.last_used().used_models.into_iter();
    let model = takes_model.then(|| {
        view! {
            <input
                name=field!(StartSession.model)
                value=choices.model.get_untracked()
                list=MODELS_ID
                aria-label="Model"
                placeholder="Default model"
                size="13"
                autocapitalize="none"
                spellcheck="false"
                {..no_autocorrect()}
            />
            <datalist id=MODELS_ID>{used.map(|model| view! { <option value=model></option> }).collect_view()}</datalist>
        }
    });
    view! { {mode} {model} }.into_any()
}

/// Warns of a launcher or a mode in which the agent does not ask.
#[component]
pub fn PermissionsNote(choices: Choices) -> impl IntoView {
    let note = move || {
        let Launcher { skips_permissions, modes, .. } = choices.launcher()?;
        let skips = |mode: &StartMode| mode.skips_permissions && mode.name == *choices.mode.read();
        (skips_permissions || modes.iter().any(skips))
            .then_some("Skips permissions: it acts without asking.")
    };
    view! { <span class="risky">{live(note)}</span> }.into_any()
}
