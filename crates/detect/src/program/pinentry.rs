//! Reads GnuPG's dialog for a passphrase. `gpg-agent` has the dialog drawn on the terminal from
//! outside the pane's job, so the screen is the only evidence.

use model::PromptKind;

use crate::{
    Rules, Verdict,
    dialog::{Controls, Dialog},
    page::{Page, Row, gist},
};

/// The characters for the side of the dialog's box. `x` is the vertical line in a terminal's own
/// set of line characters.
const SIDES: [char; 3] = ['│', 'x', '|'];

pub(crate) fn read(rules: &Rules, page: &Page) -> Option<Verdict> {
    let (above, rest) = page.rows.split_at(page.cursor.row);
    let (field, below) = rest.split_first().filter(|_| page.cursor.visible)?;
    if !field.text.contains("__") && !field.text.contains("**") {
        return None;
    }
    let column = field.indent();
    let side = field.at(column).filter(|side| SIDES.contains(side))?;
    let inside = |row: &Row| {
        let text = row.text.trim_start().strip_prefix(side)?.strip_suffix(side)?;
        (row.indent() == column).then(|| text.trim().to_owned())
    };
    let line = inside(field)?;
    let label = line.trim_end_matches(['_', '*']);
    let typed = line[label.len()..].trim_end_matches('_');
    let has_buttons =
        below.iter().map_while(inside).any(|text| text.starts_with('<') && text.ends_with('>'));
    let is_field =
        label.len() < line.len() && (label.ends_with(' ') || rules.program.secret.is_match(label));
    if !has_buttons || !is_field {
        return None;
    }
    let mut description: Vec<String> = above.iter().rev().map_while(inside).collect();
    description.reverse();
    let mut dialog = Dialog::new(PromptKind::Secret, Controls::Line, Vec::new());
    dialog.question = label.trim().to_owned();
    dialog.detail =
        Some(description.join("\n").trim().to_owned()).filter(|detail| !detail.is_empty());
    (dialog.typed, dialog.context) = (typed.to_owned(), gist(above));
    let draft = Some(dialog.typed.clone()).filter(|typed| !typed.is_empty());
    Some(Verdict { draft, ..Verdict::asking(dialog, "program.secret") })
}
