//! The ticks in the server's HTML: files that were seen, and files that are chosen for a commit.

use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement};

use super::{
    elements::{attribute, select_all},
    notes::{Notes, ReviewNotes},
};
use crate::browser::closest;

/// How many seen files are remembered for one pane.
const REMEMBERED: usize = 2000;

const FILE_BOXES: &str = ".file [name=files]";

fn identity(element: &Element) -> (String, String) {
    (attribute(element, "data-file"), attribute(element, "data-version"))
}

fn set_seen(notes: ReviewNotes, file: (String, String), is_seen: bool) {
    notes.change(|Notes { seen, .. }| {
        seen.retain(|(key, _)| *key != file.0);
        seen.extend(is_seen.then_some(file));
        seen.drain(..seen.len().saturating_sub(REMEMBERED));
    });
}

/// Marks a file as seen when its diff is opened.
pub fn note_shown(root: &Element, notes: ReviewNotes) {
    for bar in select_all(root, ".file-bar[data-file]") {
        set_seen(notes, identity(&bar), true);
    }
}

pub fn on_click(event: &Event, notes: ReviewNotes) {
    if let Some(button) = closest(event, ".seen") {
        set_seen(notes, identity(&button), attribute(&button, "aria-pressed") != "true");
    }
    if let Some(input) = closest(event, ".file input") {
        let is_ticked = input.unchecked_ref::<HtmlInputElement>().checked();
        let inputs = match closest(event, ".all").and_then(|all| all.parent_element()) {
            Some(list) => select_all(&list, FILE_BOXES),
            None => vec![input.into()],
        };
        notes.change(|Notes { chosen, .. }| {
            // Select all replaces every earlier choice.
            if inputs.len() > 1 {
                chosen.clear();
            }
            for input in &inputs {
                let (version, path) = version_and_path(input.unchecked_ref());
                chosen.retain(|(earlier, _)| inputs.len() > 1 || *earlier != path);
                chosen.push((path, is_ticked.then_some(version)));
            }
        });
    }
}

fn version_and_path(input: &HtmlInputElement) -> (String, String) {
    input.value().split_once(':').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap_or_default()
}

pub fn draw(root: &Element, notes: &Notes) {
    for button in select_all(root, ".seen") {
        _ = button
            .set_attribute("aria-pressed", &notes.seen.contains(&identity(&button)).to_string());
    }
    for (input, flag) in
        select_all(root, FILE_BOXES).into_iter().zip(select_all(root, "label.file .question"))
    {
        let input: HtmlInputElement = input.unchecked_into();
        let (version, path) = version_and_path(&input);
        let is_of_file = |(key, _): &&(String, String)| key.splitn(3, ' ').nth(2) == Some(&path);
        // A file that has changed since it was last seen is committed only if it is ticked by hand.
        let has_changed =
            notes.seen.iter().rfind(is_of_file).is_some_and(|(_, seen)| *seen != version);
        let by_hand =
            notes.chosen.iter().find(|(chosen, _)| *chosen == path).map(|(_, ticked)| ticked);
        let has_changed = has_changed || matches!(by_hand, Some(Some(then)) if *then != version);
        _ = flag.toggle_attribute_with_force("hidden", !has_changed);
        match by_hand {
            Some(ticked) => input.set_checked(*ticked == Some(version)),
            None if has_changed => input.set_checked(false),
            None => {}
        }
    }
    for all in select_all(root, ".all input") {
        let is_whole = select_all(root, "[name=files]:not(:checked)").is_empty();
        all.unchecked_into::<HtmlInputElement>().set_checked(is_whole);
    }
}
