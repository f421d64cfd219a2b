//! The page that asks before an undo or a redo, and the form that confirms it.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;
use model::{Change, Direction, UndoPreview, counted, view::Address};

use super::{
    Reviewing,
    commit::in_place,
    foot::News,
    loader::Loader,
    parts::{buttons, name, note, sentence, title_bar, titled, warning},
};
use crate::{
    api::{Target, field, review::UndoTurn},
    components::{FormAction, Keyed, ServerForm, reply::ReplyField},
    reactive::{live, memo},
    wire::ReviewContent,
};

fn verb(direction: Direction) -> &'static str {
    match direction {
        Direction::Undo => "Undo",
        Direction::Redo => "Redo",
    }
}

#[component]
pub fn UndoPreviewView(
    address: Address,
    direction: Direction,
    preview: UndoPreview,
) -> impl IntoView {
    let what = match (&address.file, preview.turns) {
        (Some(_), _) => "this file".to_owned(),
        (None, ..2) => "this turn".to_owned(),
        (None, turns) => counted(turns, "turn"),
    };
    let effect = |change| match change {
        Change::Added => "comes back",
        Change::Deleted => "is deleted",
        _ if direction == Direction::Undo => "goes back to how it was before",
        _ => "goes back to how the turn left it",
    };
    let (opposite, offer, done_heading) = match direction {
        Direction::Undo => (Direction::Redo, "Redo…", "Already undone"),
        Direction::Redo => (Direction::Undo, "Undo…", "Already as the turn left them"),
    };
    let UndoPreview { files, total, done, left, notes, not_covered, obstacle, .. } = &preview;
    let opposite = Address { direction: Some(opposite), ..address.clone() };
    let opposite = (*total == 0 && !done.is_empty()).then_some(opposite);
    let question = titled(&format!("{} {what}?", verb(direction)), "");
    let doubts =
        (!notes.is_empty()).then(|| warning(&format!("Not known exactly. {}", notes.join(" "))));
    let changing = files.iter().map(|file| (&*file.path, effect(file.change))).collect();
    vec![
        title_bar("All changed files", address.list().url(), question),
        obstacle.as_ref().map(|obstacle| warning(&sentence(obstacle))).into_any(),
        doubts.into_any(),
        (*total == 0).then(|| note("No file would change.")).into_any(),
        group("Will change", *total, changing),
        group(
            "Left alone",
            left.len(),
            left.iter().map(|file| (&*file.path, &*file.reason)).collect(),
        ),
        group(done_heading, done.len(), done.iter().map(|path| (&**path, "")).collect()),
        note(not_covered),
        buttons(&[(offer, opposite)]),
    ]
    .into_any()
}

/// Some of `total` files, each with a remark.
fn group(heading: &str, total: usize, files: Vec<(&str, &str)>) -> AnyView {
    let unlisted = total.saturating_sub(files.len());
    let names = files.iter().map(|(path, remark)| name(path, &[remark]));
    let names = names.chain((unlisted > 0).then(|| titled(&format!("and {unlisted} more"), "")));
    let rows = names.map(|name| view! { <p class="file">{name}</p> }).collect_view();
    let heading = format!("{heading} · {total}");
    (!files.is_empty())
        .then(|| view! { <h4>{heading}</h4> <div class="files">{rows}</div> })
        .into_any()
}

#[component]
pub fn UndoForm() -> impl IntoView {
    let (Reviewing { pane, news, .. }, loader) = (expect_context(), expect_context::<Loader>());
    let (reply, navigate) = (expect_context::<ReplyField>(), use_navigate());
    let undo = FormAction::on_result::<UndoTurn>(move |sent, result| {
        let Ok((list, message)) = result else { return loader.reload() };
        // A shell would run the line.
        if pane.try_with_untracked(|pane| {
            pane.agent.is_some() && pane.job.as_str() == sent.get("target[job]")
        }) == Some(true)
        {
            reply.append(&message);
            news.try_set(reply.element().map(|_| News::ReplyDrafted));
        }
        if loader.address().is_some() {
            navigate(&list, in_place());
        }
    });
    let (undo, target) = (StoredValue::new(undo), Signal::derive(move || Target::of(&pane.read())));
    let offer = memo(move || match &loader.page.get()?.content {
        ReviewContent::Undo(direction, preview)
            if preview.total > 0 && preview.obstacle.is_none() =>
        {
            let words = format!("{} {}", verb(*direction), counted(preview.total, "file"));
            Some((preview.version.clone(), words))
        }
        _ => None,
    });
    // Another preview gets a new button, which the tap guard sees appear.
    let key = memo(move || offer.get().map(|(version, _)| version));
    view! {
        <Keyed key>
            <ServerForm action=undo.get_value() target>
                <input type="hidden" name=field!(UndoTurn.version) value=key.get_untracked() />
                <input type="hidden" name=field!(UndoTurn.query) value=loader.asked.read_value().query() />
                <button class="button main">{live(move || offer.get().map(|(_, words)| words))}</button>
            </ServerForm>
        </Keyed>
    }
    .into_any()
}
