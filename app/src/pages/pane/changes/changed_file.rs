//! One file of the continuous diff, under a header that sticks to the top.

use leptos::{html::Div, prelude::*};
use model::{
    Area, Change, ChangedFile, Direction, Scope,
    files::{Side, is_image, is_markdown},
    readable,
    view::Address,
};

use super::{
    Reviewing,
    code::{Code, Source},
    loader::Loader,
    observers::on_approach,
    parts::{image, label},
    scroller::{Place, Scroller},
};
use crate::{
    browser::before_paint,
    display::Icon,
    reactive::{effect, live, memo},
    state::use_app_state,
    wire::Part,
};

/// The unchanged lines that a diff is expected to have around its changes, and the lines that a
/// file is expected to have if they are not counted.
const USUAL_LINES: u32 = 6;

/// Differs between two lists if the file's diff does.
pub fn identity(file: &ChangedFile) -> String {
    let ChangedFile { version, added, removed, .. } = file;
    format!("{version} {} {} {}", added.unwrap_or(0), removed.unwrap_or(0), place_key(file))
}

/// Tells the file from the others in its list.
pub fn place_key(file: &ChangedFile) -> String {
    format!("{} {}", file.area.as_str(), file.path)
}

/// Says how far an uncommitted change is on its way to a commit, unless it is only changed.
pub fn area_remark(list: &Address, file: &ChangedFile) -> &'static str {
    match (list.comparison().scope, file.area) {
        (Scope::Uncommitted, Area::Staged) => "staged",
        (Scope::Uncommitted | Scope::Branch, Area::Untracked) => "untracked",
        _ => "",
    }
}

#[component]
pub fn ChangedFileView(
    list: Memo<Address>,
    file: ChangedFile,
    /// The start of the diff, if it came with the list.
    first: Option<Part>,
    /// Whether the page's address names this file.
    is_named: bool,
) -> impl IntoView {
    let (notes, loader) = (expect_context::<Reviewing>().notes, expect_context::<Loader>());
    let (scroller, section) = (expect_context::<Scroller>(), NodeRef::<Div>::new());
    let (header, title) =
        (label(&file, area_remark(&list.read_untracked(), &file)), readable(&file.path));
    let seen_key =
        format!("{} {}", list.read_untracked().comparison().scope.as_str(), place_key(&file));
    let expected_lines = file.added.unwrap_or(0) + file.removed.unwrap_or(0) + USUAL_LINES;
    let has_context = !matches!(file.change, Change::Added | Change::Deleted);
    let (file, seen_key) = (StoredValue::new(file), StoredValue::new(seen_key));
    let address = Signal::derive(move || list.read().of_change(&file.read_value()));
    let asked = loader.asked.get_value();
    let (context, line) = if is_named { (asked.context, asked.line) } else { (None, None) };
    let source = Source::new(address, first, has_context, context, line);

    let is_folded = RwSignal::new(false);
    // A diff that was loaded late may be newer than the list.
    let version = move || source.version().unwrap_or_else(|| file.read_value().version.clone());
    let is_seen = memo(move || notes.is_seen(&seen_key.read_value(), &version()));
    let set_seen = move |is_seen| notes.set_seen(seen_key.get_value(), untrack(version), is_seen);
    let fold = move |folds: bool| {
        // The header stays under the finger when the lines that it was stuck above go.
        scroller
            .measure(section)
            .filter(|_| folds)
            .and_then(|(top, ..)| scroller.scroll_by(top.min(0.0)));
        is_folded.set(folds);
    };
    let is_on_screen = follow_reader(section, file, is_named && line.is_none());
    let is_read =
        memo(move || is_on_screen.get() && !is_folded.get() && source.version().is_some());
    effect(move || {
        let own = identity(&file.read_value());
        is_read.get().then(|| {
            loader.on_screen.write_value().push(own.clone());
            on_cleanup(move || {
                _ = loader.on_screen.try_update_value(|all| all.retain(|one| *one != own))
            });
        });
    });
    // The file is ticked when its end has been on screen. That happens once, so that a person can
    // take the tick away.
    let was_ticked = StoredValue::new(false);
    let tick_at_end = move || {
        let (_, bottom, height) = scroller.measure(section)?;
        (bottom <= height + 1.0 && !was_ticked.get_value()).then(|| {
            was_ticked.set_value(true);
            set_seen(true);
        })
    };
    effect(move || {
        if is_read.get()
            && source.is_complete()
            && !was_ticked.get_value()
            && loader.is_being_read()
        {
            scroller.top.track();
            before_paint(move || _ = tick_at_end());
        }
    });
    let toggle_seen = move |_| {
        let is_seen = !is_seen.get_untracked();
        was_ticked.set_value(true);
        set_seen(is_seen);
        fold(is_seen);
    };
    view! {
        <div node_ref=section class="changed-file" role="group" aria-label=title.clone()>
            <header>
                // Without the wasm, the focus is what scrolls to the file that the address names.
                <button
                    class="file"
                    autofocus=is_named && cfg!(feature = "ssr")
                    aria-expanded=move || (!is_folded.get()).to_string()
                    on:click=move |_| fold(!is_folded.get_untracked())
                >
                    <Icon name="down" /> {header}
                </button>
                <button
                    class="tool seen"
                    aria-label=format!("Seen: {title}")
                    aria-pressed=move || is_seen.get().to_string()
                    on:click=toggle_seen
                >
                    "Seen" <Icon name="done" />
                </button>
            </header>
            <div hidden=move || is_folded.get()>
                <Code source expected_lines />
                {live(move || source.has_no_lines().then(|| images(&address.read(), &file.read_value())))}
                <FileLinks file address source />
            </div>
        </div>
    }
    .into_any()
}

/// Keeps the reader's place in the file, and scrolls to that place when it is wanted. Returns
/// whether the file is on screen.
fn follow_reader(
    section: NodeRef<Div>,
    file: StoredValue<ChangedFile>,
    starts_here: bool,
) -> RwSignal<bool> {
    let (scroller, is_on_screen) = (expect_context::<Scroller>(), RwSignal::new(false));
    let key = move || Some(place_key(&file.read_value()));
    let measure = move || scroller.measure(section);
    scroller.anchor_below(section);
    on_approach(section, scroller.element, "-2px 0px", move |is| _ = is_on_screen.try_set(is));
    Effect::new(move |_| {
        let (top, bottom, _) =
            is_on_screen.get().then(|| scroller.top.track()).and_then(|()| measure())?;
        (top <= 1.0 && bottom > 1.0).then(|| scroller.remember(Place { file: key(), offset: -top }))
    });
    Effect::new(move |ran: Option<()>| {
        let wanted = scroller.wanted.get().filter(|place| place.file == key());
        let start = (starts_here && ran.is_none()).then_some(0.0);
        if let Some(offset) = wanted.map(|place| place.offset).or(start) {
            before_paint(move || {
                // The lines that the place was in may not be loaded now.
                measure()
                    .map(|(top, bottom, _)| scroller.scroll_by((top + offset).min(bottom - 1.0)));
            });
        }
    });
    is_on_screen
}

#[component]
fn FileLinks(
    file: StoredValue<ChangedFile>,
    address: Signal<Address>,
    source: Source,
) -> impl IntoView {
    let may_act = use_app_state().may_act_on(&expect_context::<Reviewing>().pane.read_untracked());
    let open = file.with_value(|file| {
        let words = if is_markdown(&file.path) { "Read it rendered" } else { "Open file" };
        let href = Address::of_file(&address.read_untracked().pane, &file.path).url();
        (file.change != Change::Deleted).then(|| view! { <a href=href>{words}</a> })
    });
    let undo = move || {
        let address = Address { direction: Some(Direction::Undo), area: None, ..address.get() };
        let is_offered = may_act && address.comparison().turn.is_some();
        is_offered.then(|| view! { <a href=address.url()>"Undo this file…"</a> })
    };
    view! { <footer>{live(move || source.context_link(source.last_line()))} {open} {live(undo)}</footer> }
        .into_any()
}

/// An image before and after the change. A read-only device gets no version of an untracked file,
/// and may not load it.
fn images(address: &Address, file: &ChangedFile) -> Option<AnyView> {
    let sides = [(Side::Before, "Before", Change::Added), (Side::After, "After", Change::Deleted)];
    let figure = |(side, name, absent_if): (Side, &'static str, Change)| {
        (file.change != absent_if).then(|| {
            view! {
                <figure>
                    <figcaption>{name}</figcaption>
                    {image(address.image_url(Some(side)), name.into())}
                </figure>
            }
        })
    };
    let figures = sides.into_iter().filter_map(figure);
    (is_image(&file.path) && !file.version.is_empty())
        .then(|| view! { <div class="sides">{figures.collect_view()}</div> }.into_any())
}
