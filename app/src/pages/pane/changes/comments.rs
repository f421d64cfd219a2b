//! Comments on lines of a diff or a file, which become one draft reply.

use leptos::{html::Textarea, prelude::*};
use model::{Pane, counted};
use web_sys::{Element, Event};

use super::{
    elements::{attribute, fill, select_all},
    notes::{Comment, Notes, ReviewNotes},
};
use crate::{
    browser::{before_paint, closest, copy_on_click, has_selection},
    components::reply::ReplyField,
};

const ROW: &str = ".diff[data-path] > [data-n]:not([data-n=''])";

/// How much of a range is quoted. The agent can read the rest by the line numbers.
const QUOTED_ROWS: usize = 20;
const QUOTED_CHARS: usize = 300;

/// The numbered rows of the diff or file that is shown.
struct Rows {
    path: String,
    elements: Vec<Element>,
    /// The number of each row, written as in [`Comment::first`].
    numbers: Vec<String>,
}

impl Rows {
    fn of(root: &Element) -> Option<Self> {
        let elements = select_all(root, ROW);
        let path = attribute(&elements.first()?.parent_element()?, "data-path");
        let number = |row: &Element| {
            format!("{}{}", if sign(row) == '-' { "-" } else { "" }, attribute(row, "data-n"))
        };
        Some(Self { path, numbers: elements.iter().map(number).collect(), elements })
    }

    fn comment(&self, first: usize, last: usize, text: String) -> Comment {
        let (rows, numbers) = (&self.elements[first..=last], &self.numbers[first..=last]);
        let quoted = |row: &Element| {
            let line = row.text_content().unwrap_or_default();
            let end = if line.chars().count() > QUOTED_CHARS { "…\n" } else { "\n" };
            [sign(row)]
                .into_iter()
                .chain(line.chars().take(QUOTED_CHARS))
                .chain(end.chars())
                .collect::<String>()
        };
        let mut quote: String = rows.iter().take(QUOTED_ROWS).map(quoted).collect();
        quote += if rows.len() > QUOTED_ROWS { "…\n" } else { "" };
        let (path, place) = (self.path.clone(), place(&self.path, numbers));
        Comment {
            path,
            first: numbers[0].clone(),
            last: self.numbers[last].clone(),
            place,
            quote,
            text,
        }
    }

    /// The indexes of a comment's first and last row, if those rows are shown and their text is
    /// unchanged.
    fn find(&self, comment: &Comment) -> Option<(usize, usize)> {
        let index = |number: &String| self.numbers.iter().position(|other| other == number);
        let (first, last) = (index(&comment.first)?, index(&comment.last)?);
        let is_same = comment.path == self.path
            && first <= last
            && self.comment(first, last, String::new()).quote == comment.quote;
        is_same.then_some((first, last))
    }
}

fn sign(row: &Element) -> char {
    match row.class_name().as_str() {
        "added" => '+',
        "removed" => '-',
        _ => ' ',
    }
}

/// Names a range of lines, such as `cart.js:12-14`. It uses the numbers in the new file, unless all
/// the lines were removed.
fn place(path: &str, numbers: &[String]) -> String {
    let kept: Vec<&str> =
        numbers.iter().map(String::as_str).filter(|number| !number.starts_with('-')).collect();
    let (lines, remark) = match kept.is_empty() {
        true => (
            numbers.iter().map(|number| number.trim_start_matches('-')).collect(),
            " (removed, numbered as before)",
        ),
        false => (kept, ""),
    };
    match lines[..] {
        [first, .., last] => format!("{path}:{first}-{last}{remark}"),
        _ => format!("{path}:{}{remark}", lines.concat()),
    }
}

/// A tap on a row begins a comment, or extends the open comment to that row. A tap on a saved
/// comment opens it.
pub fn on_click(event: &Event, root: &Element, notes: ReviewNotes) -> Option<()> {
    if let Some(shown) = closest(event, "[data-comment]") {
        edit(notes, attribute(&shown, "data-comment").parse().ok()?);
        return Some(());
    }
    let row = closest(event, ROW).filter(|_| !has_selection(root))?;
    let rows = Rows::of(root)?;
    let tapped = rows.elements.iter().position(|element| *element == *row)?;
    notes.change(|notes| {
        let open =
            notes.writing.as_ref().and_then(|open| Some((rows.find(open)?, open.text.clone())));
        notes.writing = match open {
            Some((range, text)) if range == (tapped, tapped) && text.is_empty() => None,
            Some(((first, last), text)) if tapped < first => Some(rows.comment(tapped, last, text)),
            Some(((first, _), text)) => Some(rows.comment(first, tapped, text)),
            None => {
                notes.finish_comment();
                Some(rows.comment(tapped, tapped, String::new()))
            }
        };
    });
    // The box that opens may cover the row.
    before_paint(move || {
        let options = web_sys::ScrollIntoViewOptions::new();
        options.set_block(web_sys::ScrollLogicalPosition::Nearest);
        row.scroll_into_view_with_scroll_into_view_options(&options);
    });
    Some(())
}

fn edit(notes: ReviewNotes, index: usize) {
    notes.change(|notes| {
        if index < notes.comments.len() {
            let comment = notes.comments.remove(index);
            notes.finish_comment();
            notes.writing = Some(comment);
        }
    });
}

/// Marks the rows of the open comment, and shows each saved comment under its last row.
pub fn draw(root: &Element, notes: &Notes) -> Option<()> {
    select_all(root, "[data-comment]").iter().for_each(Element::remove);
    let rows = Rows::of(root)?;
    let open = notes.writing.as_ref().and_then(|comment| rows.find(comment));
    for (index, row) in rows.elements.iter().enumerate() {
        let is_selected = open.is_some_and(|(first, last)| (first..=last).contains(&index));
        _ = row.toggle_attribute_with_force("data-selected", is_selected);
    }
    for (index, comment) in notes.comments.iter().enumerate() {
        if let Some((_, last)) = rows.find(comment) {
            let shown = document().create_element("button").ok()?;
            shown.set_attribute("data-comment", &index.to_string()).ok()?;
            shown.set_text_content(Some(&comment.text));
            rows.elements[last].after_with_node_1(&shown).ok()?;
        }
    }
    Some(())
}

/// Shows, below the diff or file, the box of the open comment or else the list of saved comments.
#[component]
pub fn Comments(pane: RwSignal<Pane>, notes: ReviewNotes) -> impl IntoView {
    let (field, area) = (expect_context::<ReplyField>(), NodeRef::<Textarea>::new());
    let open = Memo::new(move |_| notes.with(|notes| Some(notes.writing.as_ref()?.place.clone())));
    let count = Memo::new(move |_| notes.with(|notes| notes.comments.len()));
    Effect::new(move || {
        let text = notes.with(|notes| notes.writing.as_ref().map(|comment| comment.text.clone()));
        area.get().inspect(|area| fill(area, &text.unwrap_or_default()));
    });
    let on_input = move |event: Event| {
        notes.change(|notes| {
            _ = notes.writing.as_mut().map(|comment| comment.text = event_target_value(&event))
        });
    };
    let listed = move || {
        let row = |(index, comment): (usize, Comment)| {
            view! { <button on:click=move |_| edit(notes, index)><bdi>{comment.place}</bdi> " " {comment.text}</button> }
        };
        notes.with(|notes| notes.comments.clone()).into_iter().enumerate().map(row).collect_view()
    };
    let add_to_reply = move |_| {
        notes.change(|notes| {
            field.append(&notes.reply());
            notes.comments.clear();
        });
    };
    // A shell would run the quoted lines.
    let takes_reply = move || pane.with(|pane| pane.agent.is_some() && !pane.read_only);
    view! {
        <div class="writing" hidden=move || open.read().is_none()>
            <p><bdi>{move || open.get()}</bdi> " " <small>"Tap another line for a range"</small></p>
            <textarea node_ref=area class="field" rows="2" aria-label="Comment" placeholder="Comment" on:input=on_input></textarea>
            <button class="button" on:click=move |_| notes.change(|notes| notes.writing = None)>"Discard"</button>
            <button class="button main" on:click=move |_| notes.change(Notes::finish_comment)>"Save comment"</button>
        </div>
        <div class="gathered" hidden=move || count.get() == 0 || open.read().is_some()>
            <details>
                <summary>{move || counted(count.get(), "comment")}</summary>
                {listed}
            </details>
            <button
                class="copy"
                aria-label="Copy comments"
                hidden=takes_reply
                data-text=move || notes.with(Notes::reply)
                on:click=|event| _ = copy_on_click(&event)
            ></button>
            <button class="button main" data-acts hidden=move || !takes_reply() on:click=add_to_reply>"Add to reply"</button>
        </div>
    }
    .into_any()
}
