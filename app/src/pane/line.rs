//! One line of output as DOM text, laid out so that it still reads well when it wraps.
//!
//! Rules, box borders and padding are drawn for the desk's width. They are marked as filler, which
//! the style sheet clips to the room that the rest of the line leaves. No text is dropped, so a
//! copy is exact.

use leptos::prelude::*;
use model::{Line, Style};

use super::colour::css;

/// A shorter run of one character may mean something.
const FILLER_RUN: usize = 6;
/// Up to here leading spaces are indentation. More of them centre or right-align something.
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
        pieces.iter().filter(|it| (it.kind == Kind::Filler) == filler).map(|it| it.columns).sum()
    };
    let layout = match (columns(true), hang(line)) {
        (0, 0) => None,
        (0, hang) => Some(format!("--hang:{hang}")),
        (filler, _) => Some(format!("--text:{};--filler:{filler}", columns(false))),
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
        view! { <span class=class style=Some(style).filter(|it| !it.is_empty())>{piece.text}</span> }
    };
    match pieces.is_empty() {
        // Without it, a copy would leave the empty line out.
        true => view! { <div><br /></div> }.into_any(),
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
        let is_filler = match run[0].0 {
            ' ' if column == 0 => run.len() > DEEPEST_INDENT,
            ' ' | '-' | '=' | '_' | '*' | '#' | '~' | '⎯' | '\u{2500}'..='\u{259f}' => {
                run.len() >= FILLER_RUN
            }
            _ => false,
        };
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

/// Near enough for sharing out a line: Unicode's own table would not be worth its bytes.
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
        assert_eq!(pieces.iter().map(|it| it.text.as_str()).collect::<String>(), text);
        pieces.into_iter().filter(|it| it.kind == Kind::Filler).map(|it| it.text).collect()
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
    fn a_cursor_past_the_end_gets_a_cell() {
        let pieces = pieces(&Line::plain("$"), Some(2));
        let drawn: Vec<_> = pieces.iter().map(|it| (it.text.as_str(), it.kind)).collect();
        assert_eq!(drawn, [("$ ", Kind::Text), (" ", Kind::Cursor)]);
    }
}
