//! The machine and the folder that a task is to run in.

use leptos::{html::Select, prelude::*};
use leptos_router::components::Form;
use model::{Machine, Places, distinct};

use super::{choices::Choices, picked::Picked};
use crate::{
    api::{
        field,
        sessions::{ANOTHER_FOLDER, StartSession},
    },
    components::{Section, no_autocorrect},
    display::Icon,
    state::use_app_state,
    urls::with_query,
};

/// The machines of a fleet that are online. The first is the hub itself.
#[component]
pub fn MachinePicker(current: Option<String>) -> impl IntoView {
    let machines = use_app_state().board.machines.get_untracked();
    let link = |(index, Machine { name, .. })| {
        let is_current = current.as_ref().map_or(index == 0, |current| *current == name);
        let href = with_query("/new", &[("machine", &name)]);
        view! { <a class="button" href=href aria-current=is_current.then_some("true")>{name}</a> }
    };
    let links: Vec<_> =
        machines.into_iter().filter(|machine| machine.online).enumerate().map(link).collect();
    (!links.is_empty())
        .then(|| view! { <nav class="machine-choices" aria-label="Machine">{links}</nav> })
        .into_any()
}

/// The last part of a path that has `~` for the home folder.
pub fn folder_name(path: &str) -> &str {
    match path.rsplit('/').next() {
        Some("~") => "Home",
        Some("") | None => path,
        Some(name) => name,
    }
}

/// The chosen folder and the recent folders.
#[component]
pub fn FolderList(choices: Choices, list: NodeRef<Select>) -> impl IntoView {
    let Places { folder, recent, .. } = choices.form.read_untracked().places.clone();
    let paths = distinct([folder].into_iter().chain(recent));
    let option = |path: &String| {
        let is_namesake = |other: &String| other != path && folder_name(other) == folder_name(path);
        let label = if paths.iter().any(is_namesake) { path } else { folder_name(path) };
        view! { <option value=path.clone()>{label.to_owned()}</option> }
    };
    let options = paths.iter().map(option).collect_view();
    view! {
        <span class="task-choice">
            <select node_ref=list name=field!(StartSession.path) aria-label="Folder">
                {options}
                <option value=ANOTHER_FOLDER>"Another folder…"</option>
            </select>
        </span>
    }
    .into_any()
}

#[component]
pub fn FolderBrowser(picked: Picked, places: Places) -> impl IntoView {
    let Places { recent, folder, folders, more, .. } = places;
    let recent_link = |path: &String| {
        let name = folder_name(path);
        view! { <FolderLink href=picked.link("path", path) icon="clock" name note=path.clone() /> }
    };
    let recent: Vec<_> =
        recent.iter().filter(|_| picked.browse.is_none()).map(recent_link).collect();
    let here = picked.link("path", &folder);
    let up = folder.rsplit_once('/').map(|(above, _)| picked.link("browse", above));
    let inner_link = |name: String| {
        let href = picked.link("browse", &format!("{folder}/{name}"));
        view! { <FolderLink href icon="folder" name /> }
    };
    let note = if folder == "~" { "Your home folder".to_owned() } else { folder.clone() };
    let inside = folders.into_iter().map(inner_link).collect_view();
    let hidden = |(name, value): (&'static str, &str)| view! { <input type="hidden" name=name value=value.to_owned() /> };
    let kept = picked.kept().map(hidden).into_iter().collect_view();
    view! {
        {(!recent.is_empty()).then(|| view! { <Section title="Recent folders">{recent}</Section> })}
        <Form action="/new" attr:class="find">
            {kept}
            <input
                class="field"
                name="path"
                value=picked.path
                aria-label="Folder"
                placeholder="Type a path, such as ~/shop"
                required
                autocapitalize="none"
                autocomplete="off"
                spellcheck="false"
                {..no_autocorrect()}
            />
            <button class="button">"Next"</button>
        </Form>
        <Section title="Browse">
            <FolderLink href=here icon="plus" name="Start here" note />
            {up.map(|href| view! { <FolderLink href icon="up" name="Up" /> })}
            {inside}
            {more.then(|| view! { <p class="setting hint">"It has more folders. Type a path above."</p> })}
        </Section>
    }
    .into_any()
}

#[component]
fn FolderLink(
    href: String,
    icon: &'static str,
    #[prop(into)] name: String,
    #[prop(optional)] note: Option<String>,
) -> impl IntoView {
    view! {
        <a class="setting" href=href>
            <Icon name=icon />
            <span><bdi>{name}</bdi> " " <small>{note}</small></span>
        </a>
    }
    .into_any()
}
