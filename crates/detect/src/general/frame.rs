//! Takes borders, scroll bars and sidebars away from the text that they stand around.

use crate::page::{Row, dedented};

/// The sides of a box, and the bars that programs put left of a message or a panel.
pub(super) const BARS: &str = "│┃║▌▎▏⎢⎣";

/// The characters that a horizontal border is drawn with.
const STROKES: &str = "─━═╌┄▀▄▔▁╭╮╰╯┌┐└┘╔╗╚╝┏┓┗┛├┤╹╻";

/// A box narrower than this is a button or a picture.
const NARROWEST_BOX: usize = 16;

/// Whether the row is a horizontal border. A border may carry a label.
pub(super) fn is_border(row: &Row) -> bool {
    row.is_rule(STROKES)
}

/// The row with spaces in place of the sides of up to two boxes. A horizontal border becomes a
/// blank row.
pub(super) fn inside<'a>(row: &Row<'a>) -> Row<'a> {
    let mut row = row.clone();
    for _ in 0..2 {
        let bar = row.trimmed().chars().next().filter(|c| BARS.contains(*c));
        row = bar.map_or(row.clone(), |bar| row.unframed(bar));
    }
    let only_strokes = row.text.chars().all(|c| c == ' ' || STROKES.contains(c));
    if only_strokes { row.cropped(0) } else { row }
}

/// The row without what stands apart at the right of the screen: a sidebar, a time, a scroll bar.
pub(super) fn main_column<'a>(row: &Row<'a>, width: usize) -> Row<'a> {
    let from = row.before(width * 3 / 5).chars().count();
    let rest = row.after(from);
    match rest.find("  ") {
        Some(at) => row.shortened(from + rest[..at].chars().count()),
        None => without_scroll_bar(row, width),
    }
}

/// A scroll bar is up to two columns wide, and may have a margin at its right.
pub(super) fn without_scroll_bar<'a>(row: &Row<'a>, width: usize) -> Row<'a> {
    let rest = row.text.trim_end_matches(|c| "┃█▐▋▁▂▃▄▅▆▇".contains(c));
    let is_bar = (1..=2).contains(&row.text[rest.len()..].chars().count()) && rest.ends_with(' ');
    let margin = if row.text.ends_with(['┃', '█']) { 0 } else { 2 };
    match is_bar && row.width() + margin >= width {
        true => row.shortened(rest.chars().count()),
        false => row.clone(),
    }
}

/// The rows as text, with each run of blank lines cut down to one line.
pub(super) fn text(rows: &[Row]) -> Option<String> {
    let mut rows = rows.to_vec();
    rows.dedup_by(|a, b| a.is_blank() && b.is_blank());
    dedented(&rows)
}

/// The inside of one box, which may lie over other text.
pub(super) struct Panel<'a> {
    pub rows: Vec<Row<'a>>,
    /// Whether the box's top is off the screen.
    pub is_cut: bool,
}

/// The boxes on the screen, the lowest first.
pub(super) fn panels<'a>(rows: &[Row<'a>]) -> impl Iterator<Item = Panel<'a>> {
    (0..rows.len()).rev().filter_map(|bottom| {
        let left = rows[bottom].column_of(|c| "╰└╚┗".contains(c))?;
        let right = rows[bottom].column_of(|c| "╯┘╝┛".contains(c))?;
        let has = |row: &Row, marks: &str| row.at(left).is_some_and(|c| marks.contains(c));
        let sides = rows[..bottom].iter().rev().take_while(|row| has(row, "│┃║├")).count();
        let top = (bottom - sides).checked_sub(1).filter(|top| has(&rows[*top], "╭┌╔┏"));
        // A title may stand in the top border.
        let within = |row: &Row<'a>| {
            let is_top = top == Some(row.number);
            inside(
                &row.within(left + 1..right)
                    .mapped(|c| if is_top && STROKES.contains(c) { ' ' } else { c }),
            )
        };
        (right >= left + NARROWEST_BOX && sides > 0).then(|| Panel {
            rows: rows[top.unwrap_or(bottom - sides)..bottom].iter().map(within).collect(),
            is_cut: top.is_none(),
        })
    })
}
