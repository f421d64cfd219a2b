//! One line of output as DOM text, laid out so that it still reads well when it wraps.
//!
//! Rules, box borders and padding are drawn for the desk's width. They are marked as filler, which
//! the style sheet clips to the room that the rest of the line leaves. No text is dropped, so a
//! copy is exact.

use leptos::prelude::*;
use model::{Line, Style};

use super::colour::css;

/// A run of one character counts as filler from this length on. A shorter run may mean something.
const FILLER_RUN: usize = 6;
/// A row keeps this much of a run of filler, which is enough to show that the run was there.
const CONDENSED_RUN: usize = 4;
/// Up to this many leading spaces are indentation. More spaces centre or right-align something.
const DEEPEST_INDENT: usize = 24;
/// Wrapped text hangs under its line's start, but leaves most of a phone's width to the text.
const DEEPEST_HANG: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Text,
    Filler,
    Cursor,
}

/// A run of characters that are drawn alike.
#[derive(Debug)]
struct Piece {
    text: String,
    style: Style,
    kind: Kind,
    columns: usize,
}

pub fn view(line: &Line, cursor: Option<usize>) -> AnyView {
    let pieces = pieces(line, cursor);
    let columns = |filler: bool| -> usize {
        pieces
            .iter()
            .filter(|piece| (piece.kind == Kind::Filler) == filler)
            .map(|piece| piece.columns)
            .sum()
    };
    let layout = match (columns(true), hang(line)) {
        (0, 0) => None,
        (0, hang) => Some(format!("--hang:{hang}")),
        (filler, hang) => {
            Some(format!("--hang:{hang};--text:{};--filler:{filler}", columns(false)))
        }
    };
    let span = |piece: Piece| {
        let mut style = css(piece.style);
        let class = match piece.kind {
            Kind::Text => None,
            Kind::Cursor => Some("cursor"),
            Kind::Filler => {
                style += &format!("--own:{}", piece.columns);
                Some("filler")
            }
        };
        view! { <span class=class style=Some(style).filter(|style| !style.is_empty())>{piece.text}</span> }
    };
    match pieces.is_empty() {
        // Without the `<br>`, copying the output would leave the empty line out.
        true => view! { <div class="blank"><br /></div> }.into_any(),
        false => view! { <div style=layout>{pieces.into_iter().map(span).collect_view()}</div> }
            .into_any(),
    }
}

fn pieces(line: &Line, cursor: Option<usize>) -> Vec<Piece> {
    let mut cells: Vec<_> = line.chars().collect();
    if let Some(column) = cursor.filter(|column| *column >= cells.len()) {
        cells.resize(column + 1, (' ', Style::default()));
    }
    let (mut pieces, mut column) = (Vec::<Piece>::new(), 0);
    for run in cells.chunk_by(|a, b| a.0 == b.0) {
        let is_filler = is_filler(run[0].0, run.len(), column);
        for &(c, style) in run {
            let kind = match is_filler {
                _ if cursor == Some(column) => Kind::Cursor,
                true => Kind::Filler,
                false => Kind::Text,
            };
            match pieces.last_mut() {
                Some(last) if (last.style, last.kind) == (style, kind) => {
                    last.text.push(c);
                    last.columns += width(c);
                }
                _ => pieces.push(Piece { text: c.into(), style, kind, columns: width(c) }),
            }
            column += 1;
        }
    }
    pieces
}

/// Whether a run of `length` times `c`, from `column` on, only takes up room.
fn is_filler(c: char, length: usize, column: usize) -> bool {
    match c {
        ' ' if column == 0 => length > DEEPEST_INDENT,
        ' ' | '-' | '=' | '_' | '*' | '#' | '~' | '⎯' | '\u{2500}'..='\u{259f}' => {
            length >= FILLER_RUN
        }
        _ => false,
    }
}

/// A line of plain text with its filler cut short, for a row.
pub fn condensed(line: &str) -> String {
    let (chars, mut column) = (line.chars().collect::<Vec<_>>(), 0);
    let mut short = String::new();
    for run in chars.chunk_by(|a, b| a == b) {
        let kept = if is_filler(run[0], run.len(), column) { CONDENSED_RUN } else { run.len() };
        short.extend(&run[..kept]);
        column += run.len();
    }
    short
}

/// Estimates a character's width in columns, well enough to divide a line between text and filler.
fn width(c: char) -> usize {
    if c >= '\u{2e80}' { 2 } else { 1 }
}

/// How far in the line's text starts: past its indentation, and any bullet.
fn hang(line: &Line) -> usize {
    let is_lead = |c: &char| " ●⏺•›❯⎿└│┃■✻".contains(*c);
    line.chars().map(|(c, _)| c).take(DEEPEST_HANG).take_while(is_lead).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filler(text: &str) -> Vec<String> {
        let pieces = pieces(&Line::plain(text), None);
        assert_eq!(pieces.iter().map(|piece| piece.text.as_str()).collect::<String>(), text);
        pieces
            .into_iter()
            .filter(|piece| piece.kind == Kind::Filler)
            .map(|piece| piece.text)
            .collect()
    }

    #[test]
    fn rules_and_padding_are_filler() {
        assert_eq!(filler("╭────────╮"), ["────────"]);
        assert_eq!(filler("│ hello       │"), ["       "]);
        assert_eq!(filler("======= 2 failed ======"), ["=======", "======"]);
    }

    #[test]
    fn indentation_and_repeated_text_are_not() {
        for text in ["            return x", "1000000000", "cargo test -- --exact", "........F"] {
            assert!(filler(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn a_card_gets_only_the_ends_of_a_rule() {
        assert_eq!(condensed("========== 26 passed =========="), "==== 26 passed ====");
        assert_eq!(condensed("        return 1000000"), "        return 1000000");
    }

    #[test]
    fn a_cursor_past_the_end_gets_a_cell() {
        let pieces = pieces(&Line::plain("$"), Some(2));
        let drawn: Vec<_> = pieces.iter().map(|piece| (piece.text.as_str(), piece.kind)).collect();
        assert_eq!(drawn, [("$ ", Kind::Text), (" ", Kind::Cursor)]);
    }
}
