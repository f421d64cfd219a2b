//! The rows of one part of a diff or a file, with the comments on them.

use std::sync::Arc;

use leptos::{html::Div, prelude::*};
use model::code::{CodeLine, LineKind, number_width};

use super::{
    Reviewing, code::Source, comment_box::CommentBox, comments::Rows, observers::on_approach,
    scroller::Scroller,
};
use crate::{
    browser::{before_paint, has_selection},
    reactive::{live, memo},
    state::use_app_state,
};

/// A part that is further than this from the screen gives up its elements, and keeps its height.
const KEEP_MARGIN: &str = "4000px 0px";

/// Where the comments are, by the indexes of their rows.
#[derive(Clone, Default, PartialEq)]
struct Marks {
    /// The first and the last row of the comment that is being written.
    open: Option<(usize, usize)>,
    /// Each saved comment's last row, its index among the comments, and its text.
    saved: Vec<(usize, usize, String)>,
}

#[component]
pub fn Lines(source: Source, lines: Arc<[CodeLine]>) -> impl IntoView {
    let (element, is_wide) = (NodeRef::<Div>::new(), expect_context::<Reviewing>().is_wide);
    let far_height = RwSignal::new(None);
    on_approach(element, expect_context::<Scroller>().element, KEEP_MARGIN, move |is_near| {
        let far = element.try_get_untracked().flatten().filter(|_| !is_near);
        far_height.try_set(far.map(|element| element.get_bounding_client_rect().height()));
    });
    // A new or a deleted file has only one side.
    let has = |kind| lines.iter().any(|line| line.kind == kind);
    let is_diff = has(LineKind::Added) || has(LineKind::Removed) || has(LineKind::Hunk);
    let has_sides =
        is_diff && (has(LineKind::Same) || has(LineKind::Added) && has(LineKind::Removed));
    let is_split = memo(move || has_sides && is_wide.get());
    let is_far = memo(move || far_height.read().is_some());
    let digits = number_width(&lines);
    let style = move || match far_height.get() {
        Some(height) => format!("height:{height}px"),
        None => format!("--digits:{digits}"),
    };
    let path = source.address.read_untracked().file.clone().unwrap_or_default();
    let rows = StoredValue::new(Rows { path, lines });
    let content = move || {
        let is_split = is_split.get();
        (!is_far.get()).then(|| untrack(|| all_rows(source, rows, element, is_split)))
    };
    view! {
        <div node_ref=element class="code-lines" class:side-by-side=move || is_split.get() style=style>
            {live(content)}
        </div>
    }
    .into_any()
}

fn all_rows(
    source: Source,
    rows: StoredValue<Rows>,
    part: NodeRef<Div>,
    is_split: bool,
) -> AnyView {
    let (notes, scroller) = (expect_context::<Reviewing>().notes, expect_context::<Scroller>());
    let may_comment = use_app_state().may_act;
    let marks = memo(move || {
        let rows = rows.read_value();
        let saved = notes.saved.read();
        let saved = saved.iter().enumerate().filter_map(|(index, comment)| {
            Some((rows.find(comment)?.1, index, comment.text.clone()))
        });
        Marks {
            open: notes.open.read().as_ref().and_then(|open| rows.find(open)),
            saved: saved.collect(),
        }
    });
    let tap = move |index| {
        if may_comment && !part.get_untracked().is_some_and(|part| has_selection(&part)) {
            notes.write(|notes| rows.read_value().tap(notes, index));
        }
    };
    let lines = rows.read_value().lines.clone();
    let target = source.wanted_line.get_value().and_then(|wanted| {
        lines.iter().position(|line| line.kind != LineKind::Hunk && line.new == Some(wanted))
    });
    let target_element = NodeRef::<Div>::new();
    Effect::new(move |_| {
        let element = target_element.get()?;
        before_paint(move || {
            // The rows are built again if the view turns out to be wide.
            if element.is_connected() {
                source.wanted_line.try_set_value(None);
                scroller.reveal(target_element);
            }
        });
        Some(())
    });
    let row = |(index, (line, place)): (usize, (&CodeLine, usize))| {
        let in_row = |row: usize| is_split.then(|| format!("grid-row:{row}"));
        let (class, html, style) = (line.kind.as_str(), line.html.clone(), in_row(2 * place + 1));
        match line.kind {
            // Nothing is left out above the first line.
            LineKind::Hunk if line.old.max(line.new) <= Some(1) => return ().into_any(),
            LineKind::Hunk => {
                let link = source.context_link(line.new);
                return view! { <div class=class style=style>{link} <span inner_html=html></span></div> }
                    .into_any();
            }
            LineKind::Remark => {
                return view! { <div class=class style=style inner_html=html></div> }.into_any();
            }
            _ => {}
        }
        let old_side = (is_split && line.kind == LineKind::Same).then(|| {
            view! { <div class="old" aria-hidden="true" data-n=line.old style=style.clone() inner_html=html.clone() on:click=move |_| tap(index)></div> }
        });
        let is_selected =
            move || marks.read().open.is_some_and(|(first, last)| (first..=last).contains(&index));
        let below = in_row(2 * place + 2);
        let comments = move || {
            let marks = marks.read();
            let saved = marks.saved.iter().filter(|(row, ..)| *row == index);
            let saved = saved.map(|(_, number, text)| (*number, text.clone())).collect::<Vec<_>>();
            let is_open = marks.open.is_some_and(|(_, last)| last == index);
            (is_open || !saved.is_empty())
                .then(|| comments_below(class, below.clone(), saved, is_open))
        };
        let is_target = target == Some(index);
        let element = if is_target { target_element } else { NodeRef::new() };
        view! {
            {old_side}
            <div
                node_ref=element
                class=class
                style=style
                data-n=line.number()
                data-target=is_target
                data-selected=is_selected
                inner_html=html
                on:click=move |_| tap(index)
            ></div>
            {live(comments)}
        }
        .into_any()
    };
    lines.iter().zip(side_by_side(&lines)).enumerate().map(row).collect_view().into_any()
}

/// The `saved` comments that end at a row of this `class`, and the box if the open comment does.
fn comments_below(
    class: &'static str,
    style: Option<String>,
    saved: Vec<(usize, String)>,
    is_open: bool,
) -> AnyView {
    let notes = expect_context::<Reviewing>().notes;
    let comment = |(index, text): (usize, String)| {
        view! { <button class="comment" on:click=move |_| notes.write(|notes| notes.edit(index))>{text}</button> }
    };
    view! {
        <div class="comments" data-under=class style=style>
            {saved.into_iter().map(comment).collect_view()}
            {is_open.then(|| view! { <CommentBox /> })}
        </div>
    }
    .into_any()
}

/// The row of each line when the sides are next to each other: added lines stand beside the removed
/// lines that they follow.
fn side_by_side(lines: &[CodeLine]) -> Vec<usize> {
    let (mut left, mut right) = (0, 0);
    let place = |line: &CodeLine| {
        let row = match line.kind {
            LineKind::Removed => left,
            LineKind::Added => right,
            _ => left.max(right),
        };
        left = if line.kind == LineKind::Added { left } else { row + 1 };
        right = if line.kind == LineKind::Removed { right } else { row + 1 };
        row
    };
    lines.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_lines_stand_beside_the_lines_that_they_replace() {
        use LineKind::*;
        let line = |kind| CodeLine { kind, old: None, new: None, html: String::new() };
        let lines = [Same, Removed, Removed, Removed, Added, Same, Added, Same].map(line);
        assert_eq!(side_by_side(&lines), [0, 1, 2, 3, 1, 4, 5, 6]);
    }
}
