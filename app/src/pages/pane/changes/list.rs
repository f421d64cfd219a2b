//! The changed files, as one continuous diff.

use leptos::prelude::*;
use model::{Accuracy, ChangedFile, Changes, FILES_PER_PAGE, Scope, view::Address};

use super::{
    changed_file::{ChangedFileView, identity},
    loader::Loader,
    overview::Overview,
    parts::{buttons, note},
};
use crate::reactive::{When, live, memo};

const NOT_KNOWN: &str = "No changed file is known of the agent's last turn.";

#[component]
pub fn ChangeListView(address: Address) -> impl IntoView {
    let loader = expect_context::<Loader>();
    let list = Signal::derive(move || loader.list().unwrap_or_default());
    let address = StoredValue::new(address);
    let pinned = memo(move || list.read().changes.pinned(&address.read_value()));
    // The address's file is scrolled to once, and not again when a newer version replaces it.
    let named = loader.asked.with_value(|asked| {
        let list = list.read_untracked();
        list.changes.position_of(asked).map(|index| identity(&list.changes.files[index]))
    });
    let show = move |file: ChangedFile| {
        let list = list.read_untracked();
        let first =
            list.diffs.iter().find(|(path, area, _)| (path, *area) == (&file.path, file.area));
        let (first, is_named) = (first.map(|diff| diff.2.clone()), named == Some(identity(&file)));
        view! { <ChangedFileView list=pinned file first is_named /> }
    };
    let ending = move || {
        let (list, address) = (list.get(), address.get_value());
        let Changes { files, more, dirty_submodules, .. } = &list.changes;
        let submodule = |path: &String| {
            note(&format!(
                "The submodule {path} has uncommitted changes. A pane in that folder lists them."
            ))
        };
        view! {
            {files.is_empty().then(|| note(why_empty(&address, &list.changes)))}
            {dirty_submodules.iter().map(submodule).collect_view()}
            {buttons(&[
                ("Earlier files", address.page_before(address.from, FILES_PER_PAGE)),
                ("More files", more.then(|| address.page_at(address.from + files.len()))),
                ("Other uncommitted files", list.lacks_uncommitted.then(|| address.in_scope(Scope::Uncommitted))),
            ])}
        }
    };
    view! {
        <When is=move || list.read().changes.root.is_some()><Overview address list /></When>
        <For each=move || list.read().changes.files.clone() key=identity children=show />
        {live(ending)}
    }
    .into_any()
}

fn why_empty(address: &Address, changes: &Changes) -> &'static str {
    match address.comparison().scope {
        _ if changes.root.is_none() => "This pane's folder is not in a git repository.",
        Scope::Turn => match &changes.turn {
            Some(turn) if turn.accuracy != Accuracy::Exact || !turn.notes.is_empty() => NOT_KNOWN,
            Some(turn) if turn.is_under_way => "The turn has changed no file yet.",
            Some(_) => "The turn changed no file.",
            None => NOT_KNOWN,
        },
        Scope::Branch if changes.base.is_some() => "Nothing differs from the base.",
        _ if !changes.dirty_submodules.is_empty() => "No file of its own has changed.",
        _ => "Nothing has changed since the last commit.",
    }
}
