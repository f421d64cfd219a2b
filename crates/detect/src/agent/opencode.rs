//! Reads OpenCode's screen. The input box and the dialogs have a bar on the left, and colour shows
//! the selection.

use model::{ChoiceRole, Color, NamedKey, PromptKind, Style};

use super::{
    question,
    view::{Chat, Input, View},
};
use crate::{
    Rules,
    dialog::{Controls, Dialog, Item, TextEntry},
    general, menu,
    page::{Page, Row, gist, trim_end, words},
    rules::Layout,
};

const BAR: char = '┃';

/// The number of columns from the bar to the text beside the bar.
const PADDING: usize = 3;

/// A request's panel grows to this height. OpenCode then cuts the text without showing that it has.
const PANEL_ROWS: usize = 15;

/// The number of empty rows above the buttons of a panel that is full.
const PANEL_GAP: usize = 2;

/// A wide window has a sidebar, which ends with the program's name.
const SIDEBAR_END: &str = "• OpenCode ";

pub(super) fn view<'a>(rules: &Rules, layout: &Layout, page: &Page<'a>) -> Option<View<'a>> {
    let rows = page.content();
    if let Some(dialog) = general::reason_field(rules, page) {
        return Some(View::Dialog(dialog));
    }
    if let Some(title) = overlay(layout, page) {
        return Some(View::Modal(title));
    }
    if !rows.iter().any(|row| row.trimmed().starts_with(BAR)) {
        return None;
    }
    let sidebar = rows
        .iter()
        .rev()
        .take(3)
        .find_map(|row| Some(row.text[..row.text.find(SIDEBAR_END)?].chars().count()));
    let rows: Vec<_> = rows.iter().map(|row| row.cropped(sidebar.unwrap_or(page.width))).collect();
    let rows = trim_end(&rows);
    let end = rows.iter().rposition(|row| row.trimmed().starts_with(BAR))? + 1;
    let start = rows[..end].iter().rposition(|row| !row.trimmed().starts_with(BAR));
    let start = start.map_or(0, |at| at + 1);
    let panel: Vec<_> = rows[start..end].iter().map(|row| row.unframed(BAR)).collect();

    if rows.get(end).is_some_and(|row| layout.input.is_match(&row.text)) {
        // A window such as `/help` has no field, and hides the cursor.
        let is_title = |row: &Row| layout.opening.is_match(&row.text);
        if let Some(title) = rows.iter().position(is_title).filter(|_| !page.cursor.visible) {
            return Some(View::Covered(rows[..title.min(start)].to_vec()));
        }
        // The panel's last row names the mode and the model.
        let (text, label) = panel.split_at(panel.len() - 1);
        // A list of completions stands on top of the box, with a bar on each side.
        let listed = rows[start..end - 1].iter().take_while(|row| is_completion(row)).count();
        let input = Input::read(layout, &text[listed..], rows[start].indent() + PADDING);
        let (transcript, footer) = (rows[..start].to_vec(), words(&rows[end + 1..]));
        return Some(View::Chat(Chat {
            transcript,
            input: Some(input),
            label: words(label),
            footer,
        }));
    }
    if end < rows.len() {
        return None;
    }
    let Some(hint) = menu::hint_start(&rules.menu, &panel) else {
        // In a low pane, a request loses its last rows.
        let title = panel.iter().find(|row| !row.is_blank())?.trimmed().strip_prefix("△ ")?;
        return Some(View::Modal(title.to_owned()));
    };
    let mut dialog = match words(&panel[hint..]).contains("⇆ se") || words(&panel).starts_with('△')
    {
        true => buttons(rules, layout, &panel, hint)?,
        false => list(rules, layout, page, &panel)
            .unwrap_or_else(|| review(rules, layout, &panel[..hint])),
    };
    dialog.context = gist(&rows[..start]);
    Some(View::Dialog(dialog))
}

fn is_completion(row: &Row) -> bool {
    row.trimmed().len() > BAR.len_utf8() && row.trimmed().ends_with(BAR)
}

/// The title of a window that lies over the conversation. Such a window takes the cursor from the
/// input box.
fn overlay(layout: &Layout, page: &Page) -> Option<String> {
    let (above, below) = page.rows.split_at(page.cursor.row);
    let beside_the_bar = below.iter().take_while(|row| row.trimmed().starts_with(BAR)).count();
    let in_the_box = beside_the_bar > 0
        && below.get(beside_the_bar).is_some_and(|row| layout.input.is_match(&row.text));
    let title = above.iter().rev().find_map(|row| layout.opening.captures(&row.text)?.get(1))?;
    (page.cursor.visible && !in_the_box).then(|| title.as_str().to_owned())
}

/// The index of the only background that differs from the panel's `plain` background.
fn highlighted(backgrounds: &[Option<Color>], plain: Option<Color>) -> Option<usize> {
    let mut odd = (0..backgrounds.len()).filter(|index| backgrounds[*index] != plain);
    odd.next().filter(|_| odd.next().is_none())
}

fn background(row: &Row, from: usize) -> Option<Color> {
    row.glyphs(from).next().and_then(|(_, style)| style.bg)
}

/// Reads options that stand side by side. The hint shares their row, unless the pane is narrow.
fn buttons(rules: &Rules, layout: &Layout, panel: &[Row], hint: usize) -> Option<Dialog> {
    let is_hint = |text: &str| text.starts_with(|c: char| !c.is_uppercase());
    let at = panel[..=hint].iter().rposition(|row| !row.is_blank() && !is_hint(row.trimmed()))?;
    let row = &panel[at];
    let labels = row.text.split("  ").map(str::trim).filter(|label| !label.is_empty());
    let labels: Vec<_> = labels.take_while(|label| !is_hint(label)).collect();
    let column = |label: &str| row.text.find(label).map_or(0, |at| row.text[..at].chars().count());
    let style = |label: &&str| row.glyphs(column(label)).next().map(|(_, style)| style);
    let styles: Vec<Style> = labels.iter().filter_map(style).collect();
    let backgrounds: Vec<_> = styles.iter().map(|style| style.bg).collect();
    let items = labels.iter().map(|label| Item::new(&rules.menu, label, "")).collect();
    let mut dialog = Dialog::new(PromptKind::Choice, Controls::LeftRight, items);
    dialog.selected =
        highlighted(&backgrounds, background(&panel[hint], column_of_hint(&panel[hint])))
            .or_else(|| general::selected(&styles));
    question::describe(rules, layout, &mut dialog, &panel[..at]);
    dialog.truncated |= panel.len() >= PANEL_ROWS && at - trim_end(&panel[..at]).len() <= PANEL_GAP;
    dialog.question =
        dialog.question.trim_start_matches("△ ").replacen(" # ", ": ", 1).replacen(" → ", ": ", 1);
    let is_permanent = rules.menu.always.is_match(&dialog.question);
    for item in &mut dialog.items {
        if is_permanent && item.choice.role == ChoiceRole::Plain {
            item.choice.role = ChoiceRole::Always;
        } else if item.choice.label == "Reject" {
            item.text = Some(TextEntry::NextMessage);
        }
    }
    Some(dialog)
}

fn column_of_hint(row: &Row) -> usize {
    row.text.chars().position(|c| c == '⇆').unwrap_or(0)
}

fn list(rules: &Rules, layout: &Layout, page: &Page, panel: &[Row]) -> Option<Dialog> {
    let menu = menu::find(&rules.menu, page, panel).filter(|menu| menu.numbered)?;
    let (head, rows) = (&panel[..menu.start], &panel[menu.start..menu.end]);
    let firsts = rows.iter().filter(|row| row.indent() == rows[0].indent());
    let backgrounds: Vec<_> = firsts.map(|row| background(row, 0)).collect();
    let mut dialog = question::dialog(rules, layout, menu, head);
    dialog.selected = highlighted(&backgrounds, background(trim_end(panel).last()?, 0));
    dialog.editing = page.cursor.visible;
    for item in dialog.items.iter_mut().filter(|item| item.text.is_some()) {
        item.text = Some(TextEntry::Opened(NamedKey::Enter));
        let typed = item.choice.description.take().filter(|text| *text != item.choice.label);
        dialog.typed = typed.unwrap_or_default();
    }
    Some(dialog)
}

/// Reads the review page that follows several questions. Only Enter leaves that page.
fn review(rules: &Rules, layout: &Layout, head: &[Row]) -> Dialog {
    let submit = Item::new(&rules.menu, "Submit", "");
    let mut dialog = Dialog::new(PromptKind::Choice, Controls::UpDown, vec![submit]);
    dialog.selected = Some(0);
    question::describe(rules, layout, &mut dialog, head);
    dialog
}
