//! A diff or a file, which is loaded a part at a time as it is scrolled to.

use std::{cell::Cell, time::Duration};

use leptos::{ev::MouseEvent, html::Div, prelude::*, task::spawn_local};
use model::{
    code::{CodeLine, LineKind},
    readable,
    view::{Address, View},
};

use super::{lines::Lines, observers::on_approach, scroller::Scroller};
use crate::{
    api::{review::read_part, with_timeout},
    browser::sleep,
    components::Keyed,
    reactive::{live, memo},
    wire::{ApiError, LINES_PER_PART, Part},
};

/// How many unchanged lines surround a change after one tap, and after a second tap, which shows
/// the whole file.
const MORE_CONTEXT: [u32; 2] = [25, 1_000_000];

/// How near the screen a diff is when its start is loaded, and when its next part is. A later part
/// is not loaded from below, or a long diff above the reader would be loaded whole.
const FIRST_PART_MARGIN: &str = "1200px 0px";
const NEXT_PART_MARGIN: &str = "0px 0px 2000px";

/// Each request runs git, so only this many are under way at a time. A part that waits is not asked
/// for once it has been scrolled past.
const MOST_REQUESTS: u8 = 3;
const QUEUE_GAP: Duration = Duration::from_millis(40);
const RETRY_GAP: Duration = Duration::from_secs(3);

thread_local! {
    static REQUESTS: Cell<u8> = const { Cell::new(0) };
}

/// The parts of one diff or file that have been loaded.
#[derive(Clone, Copy)]
pub struct Source {
    pub address: Signal<Address>,
    /// The line to scroll to, until that has been done.
    pub wanted_line: StoredValue<Option<u64>>,
    parts: RwSignal<Vec<Part>>,
    /// Counts the times that the parts were replaced.
    edition: RwSignal<u32>,
    context: RwSignal<Option<u32>>,
    /// Whether the file has lines that the diff leaves out.
    has_context: bool,
    problem: RwSignal<Option<String>>,
}

impl Source {
    /// `context` and `line` are what `first` was loaded with.
    pub fn new(
        address: Signal<Address>,
        first: Option<Part>,
        has_context: bool,
        context: Option<u32>,
        line: Option<u64>,
    ) -> Self {
        Self {
            address,
            wanted_line: StoredValue::new(line),
            parts: RwSignal::new(first.into_iter().collect()),
            edition: RwSignal::new(0),
            context: RwSignal::new(context),
            has_context,
            problem: RwSignal::new(None),
        }
    }

    /// `None` until a part has been loaded.
    pub fn version(self) -> Option<String> {
        self.parts.read().first().map(|part| part.version.clone())
    }

    pub fn is_complete(self) -> bool {
        self.next().is_none()
    }

    pub fn has_no_lines(self) -> bool {
        self.parts.read().first().is_some_and(|part| part.lines.is_empty())
    }

    /// The number of the last line that is loaded.
    pub fn last_line(self) -> Option<u64> {
        self.parts.read().last()?.lines.iter().rev().find_map(|line| line.new)
    }

    /// A link that shows more unchanged lines around each change, and stays at `line`.
    pub fn context_link(self, line: Option<u64>) -> Option<AnyView> {
        let context = MORE_CONTEXT.into_iter().find(|lines| Some(*lines) > self.context.get());
        let words = if context? == MORE_CONTEXT[0] { "More context" } else { "Whole file" };
        let address = Address { context, line, ..self.address.get() };
        (self.has_context && line.is_some()).then(|| self.link(words, address))
    }

    /// A link that replaces the parts with the one at `address`. With the wasm, it does so in place.
    fn link(self, words: &'static str, address: Address) -> AnyView {
        let href = address.url();
        let restart = move |event: MouseEvent| {
            event.prevent_default();
            let address = address.clone();
            spawn_local(async move {
                let read = fetch(&address).await;
                let Some(part) = self.note_problem(read) else { return };
                self.wanted_line.set_value(address.line);
                self.context.set(address.context);
                self.parts.set(vec![part]);
                *self.edition.write() += 1;
            });
        };
        view! { <a href=href on:click=restart>{words}</a> }.into_any()
    }

    /// The `from` of the part that is loaded next.
    fn next(self) -> Option<usize> {
        self.parts.read().last().map_or(Some(0), |part| part.next)
    }

    fn address_of(self, from: usize) -> Address {
        Address { context: self.context.get(), ..self.address.read().page_at(from) }
    }

    /// Returns the part, unless the request has failed or the page has gone.
    fn note_problem(self, read: Result<Part, ApiError>) -> Option<Part> {
        let problem = read.as_ref().err().map(|error| error.message.clone());
        self.problem.try_update(|shown| *shown = problem).and(read.ok())
    }

    fn append(self, mut part: Part) {
        let mut parts = self.parts.write();
        if let Some(last) = parts.last_mut() {
            if last.version != part.version {
                last.next = None;
                let words = "This file has changed since you opened it, so the rest is not shown.";
                return self.problem.set(Some(words.into()));
            }
            if part.lines.first().is_some_and(|heading| continues(&last.lines, heading)) {
                part.lines = part.lines[1..].into();
            }
        }
        parts.push(part);
    }
}

/// Whether `heading` stands in the middle of the hunk that `lines` end with.
fn continues(lines: &[CodeLine], heading: &CodeLine) -> bool {
    let follows = |number: fn(&CodeLine) -> Option<u64>| {
        lines.iter().rev().find_map(number).is_some_and(|last| number(heading) == Some(last + 1))
    };
    heading.kind == LineKind::Hunk && (follows(|line| line.old) || follows(|line| line.new))
}

async fn fetch(address: &Address) -> Result<Part, ApiError> {
    REQUESTS.set(REQUESTS.get() + 1);
    let part = with_timeout(read_part(address.pane.clone(), address.query())).await;
    REQUESTS.set(REQUESTS.get() - 1);
    part
}

#[component]
pub fn Code(
    source: Source,
    /// About how many lines there are, to keep room for those that are not loaded yet.
    expected_lines: u32,
) -> impl IntoView {
    let Source { parts, edition, problem, .. } = source;
    let start = move || {
        let (notes, from) =
            parts.with(|parts| parts.first().map(|part| (part.notes.join(" "), part.from)))?;
        let earlier = source.address_of(from).page_before(from, LINES_PER_PART);
        Some(view! {
            {(!notes.is_empty()).then(|| view! { <p class="about-lines">{readable(&notes)}</p> })}
            {earlier.map(|to| view! { <p class="more-lines">{source.link("Earlier lines", to)}</p> })}
        })
    };
    let each = move || {
        let edition = edition.get();
        parts.get().into_iter().map(move |part| (edition, part))
    };
    let key = memo(move || source.next().map(|from| format!("{} {from}", edition.get())));
    view! {
        {live(start)}
        <For each key=|(edition, part)| (*edition, part.from) let:part>
            <Lines source lines=part.1.lines />
        </For>
        <p class="refusal">{live(move || problem.get())}</p>
        <Keyed key><Unloaded source expected_lines /></Keyed>
    }
    .into_any()
}

/// Stands for the next part, and loads it once it is near the screen.
#[component]
fn Unloaded(source: Source, expected_lines: u32) -> impl IntoView {
    let (element, from) = (NodeRef::<Div>::new(), source.next().unwrap_or_default());
    let (is_near, is_loading) = (StoredValue::new(false), StoredValue::new(false));
    let load = move || async move {
        while is_near.try_get_value() == Some(true) {
            if REQUESTS.get() >= MOST_REQUESTS {
                sleep(QUEUE_GAP).await;
                continue;
            }
            let read = fetch(&untrack(|| source.address_of(from))).await;
            // The parts may have been replaced meanwhile.
            match is_near.try_get_value().and_then(|_| source.note_problem(read)) {
                Some(part) => return source.append(part),
                None => sleep(RETRY_GAP).await,
            }
        }
        is_loading.try_set_value(false);
    };
    let margin = if from == 0 { FIRST_PART_MARGIN } else { NEXT_PART_MARGIN };
    on_approach(element, expect_context::<Scroller>().element, margin, move |near| {
        is_near.try_set_value(near);
        if near && is_loading.try_get_value() == Some(false) {
            is_loading.set_value(true);
            spawn_local(load());
        }
    });
    let room = (expected_lines as usize).saturating_sub(from).min(LINES_PER_PART);
    let is_diff = source.address.read().view == View::Changes;
    let words = if from == 0 && is_diff { "Show the changes" } else { "More lines" };
    view! {
        <div node_ref=element class="more-lines" style=format!("--lines:{room}")>
            <a href=source.address_of(from).url()>{words}</a>
        </div>
    }
    .into_any()
}
