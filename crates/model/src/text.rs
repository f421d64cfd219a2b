use serde::{Deserialize, Serialize};

use crate::is_default;

/// One line of terminal output, as runs of one style each.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Line(pub Vec<Span>);

impl Line {
    /// A line with no styles.
    pub fn plain(text: &str) -> Self {
        let mut line = Self::default();
        text.chars().for_each(|c| line.push(c, Style::default()));
        line
    }

    /// Adds a character. The character joins the last span if that span has the same style.
    pub fn push(&mut self, c: char, style: Style) {
        match self.0.last_mut() {
            Some(span) if span.style == style => span.text.push(c),
            _ => self.0.push(Span { text: c.into(), style }),
        }
    }

    /// The line's text, without the styles.
    pub fn text(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    /// Joins lines as plain text, without trailing blank lines.
    pub fn join(lines: &[Self]) -> String {
        lines.iter().map(Self::text).collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }

    /// Each character with its style.
    pub fn chars(&self) -> impl Iterator<Item = (char, Style)> {
        self.0.iter().flat_map(|span| span.text.chars().map(|c| (c, span.style)))
    }

    /// Whether the line has nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.0.iter().all(|span| span.text.trim().is_empty())
    }

    /// The index of a lone reversed space after the line's text, which many programs draw as a
    /// cursor.
    pub fn trailing_caret(&self) -> Option<usize> {
        let text =
            self.0.iter().rposition(|span| !span.text.trim().is_empty()).map_or(0, |at| at + 1);
        let is_reversed = |span: &Span| span.style.has(Style::REVERSE);
        let at = text + self.0[text..].iter().position(is_reversed)?;
        (self.0[at].text == " ")
            .then(|| self.0[..at].iter().map(|span| span.text.chars().count()).sum())
    }

    /// Drops the spaces at the end of the line.
    pub fn trim_end(&mut self) {
        while let Some(span) = self.0.last_mut() {
            span.text.truncate(span.text.trim_end_matches(' ').len());
            if !span.text.is_empty() {
                break;
            }
            self.0.pop();
        }
    }
}

/// A run of text in one style.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    #[serde(rename = "t")]
    pub text: String,
    #[serde(rename = "s", default, skip_serializing_if = "is_default")]
    pub style: Style,
}

/// How text is drawn. A colour of `None` is the terminal's default colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style {
    #[serde(rename = "f", default, skip_serializing_if = "is_default")]
    pub fg: Option<Color>,
    #[serde(rename = "b", default, skip_serializing_if = "is_default")]
    pub bg: Option<Color>,
    /// A bit set of the constants such as [`Self::BOLD`].
    #[serde(rename = "a", default, skip_serializing_if = "is_default")]
    pub attributes: u8,
}

impl Style {
    pub const BOLD: u8 = 1;
    pub const DIM: u8 = 1 << 1;
    pub const ITALIC: u8 = 1 << 2;
    pub const UNDERLINE: u8 = 1 << 3;
    pub const REVERSE: u8 = 1 << 4;
    pub const HIDDEN: u8 = 1 << 5;
    pub const STRIKE: u8 = 1 << 6;

    /// Whether `attribute`, one of the constants, is set.
    pub fn has(self, attribute: u8) -> bool {
        self.attributes & attribute != 0
    }
}

/// A terminal colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Color {
    /// An entry of the 256-colour palette. The first 16 follow the theme.
    #[serde(rename = "i")]
    Indexed(u8),
    #[serde(rename = "c")]
    Rgb([u8; 3]),
}
