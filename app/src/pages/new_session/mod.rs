//! New session: first a folder, and then a launcher and a first message.

mod folders;
mod launch;
mod picked;
mod place;

use leptos::prelude::*;

use self::{
    folders::{FolderPicker, MachinePicker},
    launch::{LaunchForm, RefusedMessage},
    picked::Picked,
};
use crate::{
    api::{
        self,
        sessions::{FolderListing, list_folder},
    },
    components::{Loaded, SubPage},
    urls::use_query_string,
};

#[component]
pub fn NewSessionPage() -> impl IntoView {
    let query = use_query_string();
    let picked = Memo::new(move |_| {
        let [machine, browse, path, launcher, name, worktree] =
            ["machine", "browse", "path", "launcher", "name", "worktree"]
                .map(|name| query.read().get(name));
        Picked {
            machine,
            browse,
            path: path.map(|path| path.trim().to_owned()),
            launcher,
            name,
            worktree,
        }
    });
    let listing = api::resource(
        move || picked.get(),
        |picked| list_folder(picked.machine, picked.path.or(picked.browse)),
    );
    let back = move || {
        picked.with(|picked| picked.path.as_ref().map_or("/".into(), |_| picked.link("", "")))
    };
    let content = move |FolderListing { places, problem }| match (picked.get(), problem) {
        (picked, None) if picked.path.is_some() => {
            view! { <LaunchForm picked places /> }.into_any()
        }
        (picked, problem) => view! {
            {problem.map(|text: String| view! { <p class="refusal" role="alert">{text}</p> })}
            <RefusedMessage />
            <MachinePicker current=picked.machine.clone() />
            <FolderPicker picked places />
        }
        .into_any(),
    };
    let on_error = move || {
        view! { <RefusedMessage /> <MachinePicker current=picked.get_untracked().machine /> }
    };
    view! {
        <SubPage title="New session" back=Signal::derive(back) class="settings sessions">
            <Loaded resource=listing view=content on_error />
        </SubPage>
    }
    .into_any()
}
