//! Keeps rows from jumping under a finger: while the list is in use it keeps its order, and the
//! rows above a touched row keep their heights. While a field merely has the focus, its row
//! stays still, but panes that come to need a person are still added.

use std::time::Duration;

use leptos::{html::Div, prelude::*};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, Node, PointerEvent};

use crate::{
    browser::{after, focus, listen_while_mounted, now},
    reactive::memo,
    state::{Entry, Group, repository_heading, use_app_state},
};

/// How long the list stays frozen after its last use. It is long enough for the second tap of two,
/// and short enough to pass for live.
const FREEZE_TIME: Duration = Duration::from_millis(1000);

#[derive(Clone, Copy)]
pub struct OrderFreeze {
    /// The listed panes, as they were when the list came into use.
    pub listed: Memo<Vec<(Group, Entry)>>,
    /// The element whose children are the rows.
    rows: NodeRef<Div>,
    frozen: RwSignal<bool>,
    /// The key of the entry whose field has the focus, if nothing else is keeping the list frozen.
    focused: RwSignal<Option<usize>>,
    pressed: StoredValue<bool>,
    used_at: StoredValue<u64>,
}

impl OrderFreeze {
    pub fn new(rows: NodeRef<Div>) -> Self {
        let (state, frozen) = (use_app_state(), RwSignal::new(false));
        let (focused, sorted) = (RwSignal::new(None), memo(move || state.listed()));
        // A new filter is the person's own doing, and shows at once.
        let shown = Memo::new(move |before: Option<&(_, Vec<_>)>| {
            let (filter, is_frozen) = (state.filter.get(), frozen.get());
            match before {
                Some(before) if is_frozen && before.0 == filter && !before.1.is_empty() => {
                    match focused.get() {
                        Some(key) => {
                            let live = sorted.read();
                            let listed = let_in(&before.1, &live, key, filter.by_repository);
                            (filter, listed)
                        }
                        None => before.clone(),
                    }
                }
                _ => (filter, sorted.get()),
            }
        });
        let listed = memo(move || shown.read().1.clone());
        let (pressed, used_at) = (StoredValue::new(false), StoredValue::new(0));
        let freeze = Self { listed, rows, frozen, focused, pressed, used_at };
        for name in ["pointerup", "pointercancel", "blur"] {
            listen_while_mounted(name, move |_| freeze.release());
        }
        freeze
    }

    pub fn press(self, event: &PointerEvent) {
        self.pressed.set_value(true);
        self.extend();
        let (rows, target) = (self.rows(), event_target::<Node>(event));
        let touched = rows.iter().position(|row| row.contains(Some(&target)));
        let above = &rows[..touched.unwrap_or(0)];
        // All heights are measured before any is set, so that the page is laid out once.
        let heights: Vec<_> = above.iter().map(HtmlElement::offset_height).collect();
        for (row, height) in above.iter().zip(heights) {
            _ = row.set_attribute("style", &format!("height:{height}px"));
        }
    }

    /// Notes that the list is in use.
    pub fn extend(self) {
        self.used_at.set_value(now());
        self.set_focused(None);
        if !self.frozen.get_untracked() {
            self.frozen.set(true);
            self.thaw_when_unused();
        }
    }

    fn release(self) {
        if self.pressed.get_value() {
            self.pressed.set_value(false);
            self.extend();
        }
    }

    fn thaw_when_unused(self) {
        // The person may have gone to a page that has no list.
        let Some(used_at) = self.used_at.try_get_value() else { return };
        let unused = Duration::from_millis(now().saturating_sub(used_at));
        // Moving a row in the DOM would take the focus from a field in it.
        let focused = self.focused_entry();
        let is_used = unused < FREEZE_TIME || self.pressed.get_value();
        self.set_focused(focused.filter(|_| !is_used));
        if is_used || focused.is_some() {
            after(FREEZE_TIME / 4, move || self.thaw_when_unused());
            return;
        }
        for row in self.rows() {
            _ = row.remove_attribute("style");
        }
        self.frozen.set(false);
    }

    fn set_focused(self, key: Option<usize>) {
        if self.focused.get_untracked() != key {
            self.focused.set(key);
        }
    }

    /// The key of the entry whose row has the focus in a text field.
    fn focused_entry(self) -> Option<usize> {
        let mut rows = self.rows().into_iter().filter(|row| row.tag_name() == "ARTICLE");
        let index = rows.position(|row| focus::is_typing_in(&row))?;
        self.listed.read_untracked().get(index).map(|(_, entry)| entry.key)
    }

    fn rows(self) -> Vec<HtmlElement> {
        let first = self.rows.get_untracked().and_then(|rows| rows.first_element_child());
        let rows = std::iter::successors(first, Element::next_element_sibling);
        rows.map(JsCast::unchecked_into).collect()
    }
}

/// Returns `shown`, with each pane that newly needs a person moved to the end of the panes under
/// its heading. The entry with the key `held` is not moved.
fn let_in(
    shown: &[(Group, Entry)],
    live: &[(Group, Entry)],
    held: usize,
    by_repository: bool,
) -> Vec<(Group, Entry)> {
    let heading = |(group, entry): &(Group, Entry)| match by_repository {
        true => repository_heading(&entry.pane.read_untracked()).to_owned(),
        false => group.heading().to_owned(),
    };
    let is_new = |item: &&(Group, Entry)| {
        item.0 == Group::NeedsYou && item.1.key != held && !shown.contains(item)
    };
    let mut listed = shown.to_vec();
    for new in live.iter().filter(is_new) {
        listed.retain(|(_, entry)| *entry != new.1);
        let last = listed.iter().rposition(|item| heading(item) == heading(new));
        listed.insert(last.map_or(listed.len(), |last| last + 1), new.clone());
    }
    listed
}
