//! The parts that the reader for each agent finds on a screen.

use model::Style;

use crate::{
    Dialog,
    page::{Row, is_faint},
    rules::Layout,
};

/// What an agent's screen is made of.
pub(super) enum View<'a> {
    Chat(Chat<'a>),
    /// A conversation under or beside a sheet that holds the keyboard and asks nothing.
    Covered(Vec<Row<'a>>),
    Dialog(Dialog),
    /// A window that holds the keyboard and has no readable options. The string is its title.
    Modal(String),
    /// A page of text that holds the keyboard and asks nothing. The string is its title.
    Page(String),
}

/// A conversation that no dialog or window covers.
#[derive(Default)]
pub(super) struct Chat<'a> {
    pub transcript: Vec<Row<'a>>,
    /// Missing in a view that only shows the transcript.
    pub input: Option<Input>,
    /// The agent's own words in the input box, or between the box and the transcript.
    pub label: String,
    pub footer: String,
}

#[derive(Default)]
pub(super) struct Input {
    pub draft: Option<String>,
    pub placeholder: String,
}

impl Input {
    /// Reads the rows of an input box whose text starts at character `from`.
    pub fn read(layout: &Layout, rows: &[Row], from: usize) -> Self {
        let text: Vec<_> = rows.iter().map(|row| row.after(from)).collect();
        let text = text.join("\n").trim().to_owned();
        let styles = || rows.iter().flat_map(|row| row.glyphs(from)).map(|(_, style)| style);
        // The cursor is drawn over a placeholder's first letter.
        let faint = styles().any(is_faint)
            && styles().all(|style| is_faint(style) || style.has(Style::REVERSE));
        let is_placeholder = faint || layout.placeholder.is_match(&text);
        let (typed, placeholder) = if is_placeholder { ("", &*text) } else { (&*text, "") };
        // In shell mode whatever is sent would run as a command, so even an empty box is a draft.
        let shell_mode = rows.first().is_some_and(|row| row.before(from).contains('!'));
        let draft = format!("{}{typed}", if shell_mode { "!" } else { "" });
        Self { draft: Some(draft).filter(|d| !d.is_empty()), placeholder: placeholder.to_owned() }
    }
}
