//! New task: a text box and Start, with the choices of the last task.

mod advanced;
mod agent;
mod choices;
mod folders;
mod form;
mod message;
mod picked;
mod place;

use leptos::prelude::*;

use self::{
    folders::{FolderBrowser, MachinePicker},
    form::NewTask,
    message::RefusedMessage,
    picked::Picked,
};
use crate::{
    api::{
        self,
        sessions::{TaskForm, read_task_form},
    },
    components::{Loaded, SubPage},
    reactive::memo,
    urls::use_query_string,
};

#[component]
pub fn NewSessionPage() -> impl IntoView {
    let query = use_query_string();
    let picked = memo(move || Picked::read(&query.read()));
    let form = api::resource(
        move || picked.get(),
        |picked| {
            let is_browsing = picked.is_browsing();
            read_task_form(picked.machine, picked.path.or(picked.browse), is_browsing)
        },
    );
    let is_browsing = move || picked.read().is_browsing();
    let title = move || if is_browsing() { "Choose a folder" } else { "New task" };
    let back = move || if is_browsing() { picked.read().link("", "") } else { "/".to_owned() };
    let content = move |form: TaskForm| {
        let picked = Picked { machine: form.machine.clone(), ..picked.get() };
        let machines = view! { <MachinePicker current=form.machine.clone() /> };
        if form.problem.is_none() && !picked.is_browsing() {
            return view! { {machines} <NewTask picked form /> }.into_any();
        }
        view! {
            {form.problem.map(|text| view! { <p class="refusal" role="alert">{text}</p> })}
            <RefusedMessage />
            {machines}
            <FolderBrowser picked places=form.places />
        }
        .into_any()
    };
    let on_error = move || {
        view! { <RefusedMessage /> <MachinePicker current=picked.get_untracked().machine /> }
    };
    view! {
        <SubPage title=Signal::derive(title) back=Signal::derive(back) class="settings sessions">
            <Loaded resource=form view=content on_error />
        </SubPage>
    }
    .into_any()
}
