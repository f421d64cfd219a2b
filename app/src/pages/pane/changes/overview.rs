//! What stands above the diffs: which changes these are, their commits, and what can be undone.

use std::sync::Arc;

use leptos::{ev::MouseEvent, html::Details, prelude::*};
use model::{
    Accuracy, Area, ChangedFile, Changes, Commit, Direction, Scope, Timestamp, TurnHeading, Undone,
    ago, counted, readable, view::Address,
};

use super::{
    Reviewing,
    changed_file::{area_remark, place_key},
    parts::{buttons, counts, label, note, scopes, titled, warning},
    scroller::{Place, Scroller},
};
use crate::{
    components::no_autocorrect,
    reactive::{live, memo},
    state::use_app_state,
    wire::ChangeList,
};

/// A list of up to this many commits starts open.
const FEW_COMMITS: usize = 3;

#[component]
pub fn Overview(address: StoredValue<Address>, list: Signal<Arc<ChangeList>>) -> impl IntoView {
    let (state, pane) = (use_app_state(), expect_context::<Reviewing>().pane);
    let may_act = memo(move || state.may_act_on(&pane.read()));
    let now = state.board.now;
    let links = move || {
        let address = address.read_value();
        // No scope is marked for an earlier turn, so that "Last turn" leads back.
        let scope = address.scope.filter(|_| !is_earlier_turn(&address, &list.read().changes));
        scopes(&Address { scope, ..address.list() })
    };
    let details = move || {
        let (list, address, now) = (list.get(), address.get_value(), now.get_untracked());
        let (changes, is_branch) = (&list.changes, address.scope == Some(Scope::Branch));
        let no_commit = |why| warning(&format!("Nothing can be committed from here: {why}."));
        let no_push = changes.push_obstacle.as_ref().filter(|_| is_branch);
        view! {
            {is_branch.then(|| base(&address, changes))}
            {commits(changes)}
            {other_turns(&address, changes, now)}
            {changes.commit_obstacle.as_ref().map(no_commit)}
            {no_push.map(|why| warning(&format!("{why}.")))}
            {about_turn(&address, changes, now)}
            {may_act.get().then(|| undo_links(&address, changes))}
        }
    };
    view! { {live(links)} <FileIndex address list /> {live(details)} }.into_any()
}

/// The totals, which open to a link to each file's diff.
#[component]
fn FileIndex(address: StoredValue<Address>, list: Signal<Arc<ChangeList>>) -> impl IntoView {
    let (scroller, details) = (expect_context::<Scroller>(), NodeRef::<Details>::new());
    let is_open = RwSignal::new(false);
    let totals = move || {
        let (list, from) = (list.get(), address.read_value().from);
        let Changes { files, total, branch, .. } = &list.changes;
        let words = match files.len() {
            listed if listed == *total => counted(listed, "file"),
            listed => format!("Files {} to {} of {total}", from + 1, from + listed),
        };
        // The lines of an untracked file are not counted, so a sum would be too small.
        let is_counted = |file: &ChangedFile| file.added.is_some() || file.area != Area::Untracked;
        let sum = |count: fn(&ChangedFile) -> Option<u32>| {
            files.iter().all(is_counted).then(|| files.iter().filter_map(count).sum())
        };
        view! {
            <b>{words}</b>
            {counts(sum(|file| file.added), sum(|file| file.removed))}
            " " <bdi>{readable(branch.as_deref().unwrap_or("No branch"))}</bdi>
        }
    };
    let link = move |file: &ChangedFile| {
        let (address, key) = (address.read_value(), place_key(file));
        let jump = move |event: MouseEvent| {
            event.prevent_default();
            scroller.wanted.set(Some(Place { file: Some(key.clone()), offset: 0.0 }));
        };
        let (href, name) =
            (address.of_change(file).url(), label(file, area_remark(&address, file)));
        view! { <a class="file" href=href on:click=jump>{name}</a> }
    };
    let links =
        move || is_open.get().then(|| list.read().changes.files.iter().map(link).collect_view());
    let note_toggle = move || is_open.set(details.get().is_some_and(|details| details.open()));
    Effect::new(note_toggle);
    view! {
        <details node_ref=details class="overview" on:toggle=move |_| untrack(note_toggle)>
            <summary>{live(totals)}</summary>
            <p class="root">{live(move || list.read().changes.root.as_deref().map(readable))}</p>
            <div class="files">{live(links)}</div>
        </details>
    }
    .into_any()
}

fn is_earlier_turn(address: &Address, changes: &Changes) -> bool {
    address.turn.is_some() && changes.turn.as_ref().is_some_and(|turn| turn.later_turns > 0)
}

/// Says which turn is listed, and how well it is known.
fn about_turn(address: &Address, changes: &Changes, now: Timestamp) -> Option<AnyView> {
    let turn = changes.turn.as_ref()?;
    let heading = changes.turns.iter().find(|one| Some(&one.id) == turn.id.as_ref());
    let earlier = heading
        .filter(|_| is_earlier_turn(address, changes))
        .map(|one| note(&format!("An earlier turn, {}: {}", ago(now, one.ended_at), one.title)));
    let notes = turn.notes.join(" ");
    let accuracy = match turn.accuracy {
        Accuracy::Inexact => Some(warning(&format!("Not known exactly. {notes}"))),
        Accuracy::Partial => Some(note(&format!("Partial. {notes}"))),
        Accuracy::Exact => (!notes.is_empty()).then(|| note(&notes)),
    };
    let undone = turn.undone.map(|undone| {
        let words = if undone == Undone::Wholly { "Undone." } else { "Partly undone." };
        view! { <p class="note" role="status"><b>{words}</b></p> }
    });
    let under_way = turn.is_under_way.then(|| note("The turn is under way."));
    Some(
        view! { <div class="about-turn">{earlier} {under_way} {accuracy} {undone}</div> }
            .into_any(),
    )
}

fn undo_links(address: &Address, changes: &Changes) -> Option<AnyView> {
    let turn = changes.turn.as_ref()?;
    let list = Address::of_turn(&address.pane, Some(turn.id.as_ref()?));
    let ask = |is_offered: bool, direction, later| {
        is_offered.then(|| Address { direction: Some(direction), later, ..list.clone() })
    };
    // The preview also explains why nothing can be undone.
    let offers_undo = turn.can_undo || !turn.can_redo && changes.total > 0;
    let has_later = turn.later_turns > 0;
    let links = buttons(&[
        ("Undo…", ask(offers_undo, Direction::Undo, false)),
        ("Redo…", ask(turn.can_redo, Direction::Redo, false)),
        ("Go back to before this turn…", ask(has_later, Direction::Undo, true)),
        ("Redo this and the later turns…", ask(has_later && turn.can_redo, Direction::Redo, true)),
    ]);
    Some(view! { <div class="undo-links">{links}</div> }.into_any())
}

/// Links to the pane's other turns that changed a file.
fn other_turns(address: &Address, changes: &Changes, now: Timestamp) -> Option<AnyView> {
    let shown = changes.turn.as_ref().and_then(|turn| turn.id.as_ref());
    let link = |one: &TurnHeading| {
        let name = titled(&one.title, &format!("{} · {}", ago(now, one.ended_at), one.summary));
        view! { <a class="file" href=Address::of_turn(&address.pane, Some(&one.id)).url()>{name}</a> }
            .into_any()
    };
    let rows = changes.turns.iter().filter(|one| Some(&one.id) != shown).map(link).collect();
    folded("Other turns · ", rows, false)
}

fn commits(changes: &Changes) -> Option<AnyView> {
    let row = |commit: &Commit| {
        let is_unpushed = changes.push.is_some() && !commit.pushed;
        view! {
            <p class="file">
                {titled(&commit.subject, &format!("{} · {}", commit.id, commit.author))} " "
                {is_unpushed.then(|| view! { <b class="tag">"Not pushed"</b> })}
            </p>
        }
        .into_any()
    };
    let heading = if changes.more_commits { "Commits · the latest " } else { "Commits · " };
    folded(heading, changes.commits.iter().map(row).collect(), changes.commits.len() <= FEW_COMMITS)
}

/// Any `rows`, under a heading that ends with their count.
fn folded(heading: &str, rows: Vec<AnyView>, open: bool) -> Option<AnyView> {
    let heading = (!rows.is_empty()).then(|| format!("{heading}{}", rows.len()))?;
    let list = view! {
        <details class="overview" open=open>
            <summary>{heading}</summary>
            <div class="files">{rows}</div>
        </details>
    };
    Some(list.into_any())
}

/// Names the base that the branch is compared with, and opens to offer other bases.
fn base(address: &Address, changes: &Changes) -> AnyView {
    let link = |name: &String| {
        let list = Address { base: Some(name.clone()), ..address.list() };
        view! { <a class="file" href=list.url()>{titled(name, "")}</a> }
    };
    let words = match &changes.base {
        Some(base) => format!("Compared with {}", readable(base)),
        None => "No base was found for this branch".to_owned(),
    };
    view! {
        <details class="overview">
            <summary><span>{words}</span> " " <u>"Change"</u></summary>
            <form action=address.pane.page()>
                <input type="hidden" name="view" value="changes" />
                <input type="hidden" name="scope" value="branch" />
                <input
                    class="field"
                    name="base"
                    aria-label="Base"
                    placeholder="Branch, tag or HEAD~3"
                    autocapitalize="none"
                    required
                    {..no_autocorrect()}
                />
                <button class="button">"Compare"</button>
            </form>
            <div class="files">{changes.bases.iter().map(link).collect_view()}</div>
        </details>
    }
    .into_any()
}
