//! The choices that few tasks need: names, the base of a new branch, and launchers that are commands.

use leptos::prelude::*;
use model::Launcher;

use super::choices::Choices;
use crate::{
    api::{
        field,
        sessions::{StartSession, place::EXISTING_BRANCH},
    },
    components::{Keyed, Section, no_autocorrect},
    display::Icon,
    reactive::memo,
};

#[component]
pub fn Advanced(choices: Choices, folder: Memo<Option<String>>) -> impl IntoView {
    let name = choices.picked.read_value().name.clone();
    let needs_branch = memo(move || *choices.place.read() == EXISTING_BRANCH);
    let command = move |Launcher { name, command, skips_permissions, .. }| {
        let command = if command.is_empty() { "Only your shell".to_owned() } else { command };
        let (checked, value) = (*choices.launcher.read_untracked() == name, name.clone());
        let warning =
            skips_permissions.then(|| view! { <em class="risky">"Skips permissions"</em> });
        view! {
            <label class="setting">
                <input type="radio" name=field!(StartSession.command) value=value checked=checked />
                <span>{name} " " {warning} " " <small><code>{command}</code></small></span>
            </label>
        }
    };
    let launchers = choices.form.read_untracked().places.launchers.clone();
    let commands =
        launchers.into_iter().filter(|launcher| !launcher.asks).map(command).collect_view();
    view! {
        <details class="advanced" open=needs_branch>
            <summary>"Advanced" <Icon name="down" /></summary>
            <div class="rows">
                <TextRow label="Session name" name=field!(StartSession.name) value=name placeholder="Automatic" />
                <Keyed key=folder><BranchRows choices /></Keyed>
                <a class="setting link" href=move || choices.browse_link()>
                    <Icon name="folder" /> <span>"Browse for a folder"</span>
                </a>
            </div>
            <Section title="Run a command instead">{commands}</Section>
        </details>
    }
    .into_any()
}

#[component]
fn BranchRows(choices: Choices) -> impl IntoView {
    let repository = choices.form.read_untracked().places.repository.clone();
    let rows = repository.map(|repository| {
        let branch = choices.picked.read_value().worktree.clone().or(Some(repository.free_branch));
        let base = Some(choices.base.get_untracked());
        view! {
            <TextRow label="Worktree branch" name=field!(StartSession.branch) value=branch placeholder="" />
            <TextRow label="Starts from" name=field!(StartSession.base) value=base placeholder="HEAD" />
        }
    });
    rows.into_any()
}

#[component]
fn TextRow(
    label: &'static str,
    name: &'static str,
    value: Option<String>,
    placeholder: &'static str,
) -> impl IntoView {
    view! {
        <label class="setting">
            <span>{label}</span>
            <input class="field" name=name value=value placeholder=placeholder autocapitalize="none" spellcheck="false" {..no_autocorrect()} />
        </label>
    }
    .into_any()
}
