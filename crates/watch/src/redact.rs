//! Masks our own credentials in a capture, before any other code uses the capture.
//!
//! The server, `pair` and `token` may run in a watched pane. Masking here, for every viewer, means
//! that no preview, reason or notification can carry a credential to a read-only device.

use std::ops::Range;

use model::Line;
use tmux::Capture;

/// A shorter secret is not masked. Masking it would blot out ordinary words, and so reveal it.
const SHORTEST_SECRET: usize = 6;

/// A part of a secret is masked anywhere in a text if the part is half of the secret, or has this
/// many bytes.
const LONG_FRAGMENT: usize = 12;

/// At the very top of a capture, the start of a secret may have scrolled off. There, this many of
/// the secret's last bytes are enough to be masked.
const SCROLLED_FRAGMENT: usize = 4;

/// While some secrets are unknown, a word of at least this length is masked if it looks like a
/// secret.
const SUSPECT_WORD: usize = 8;

/// The fewest rows of blocks that are masked as a QR code. Our smallest QR code has 15 rows, and
/// less than half of a code can't be decoded. Logos have fewer rows than this too.
const QR_ROWS: usize = 6;

const MASK: char = '•';

/// The credentials that must not be shown.
#[derive(Default)]
pub struct Secrets {
    known: Vec<String>,
    /// Whether a file that holds credentials could not be read.
    incomplete: bool,
}

/// Collects each source's list of credentials. A source that can't be read gives `None`.
impl FromIterator<Option<Vec<String>>> for Secrets {
    fn from_iter<I: IntoIterator<Item = Option<Vec<String>>>>(sources: I) -> Self {
        let sources: Vec<_> = sources.into_iter().collect();
        let known =
            sources.iter().flatten().flatten().filter(|secret| secret.len() >= SHORTEST_SECRET);
        Self {
            known: known.map(|secret| secret.replace(is_layout, "")).collect(),
            incomplete: sources.contains(&None),
        }
    }
}

pub fn capture(capture: &mut Capture, secrets: &Secrets) {
    for lines in std::iter::once(&mut capture.rows).chain(&mut capture.joined) {
        mask_secrets(&mut spans(lines), secrets, SCROLLED_FRAGMENT);
        mask_qr_codes(lines);
    }
    text(&mut capture.state.title, secrets);
}

pub fn text(text: &mut String, secrets: &Secrets) {
    mask_secrets(&mut [text], secrets, LONG_FRAGMENT);
}

/// Masks secrets and QR codes in a text of many lines, such as a command's output in a transcript.
pub fn prose(prose: &mut String, secrets: &Secrets) {
    text(prose, secrets);
    if prose.contains('▀') {
        let mut lines: Vec<Line> = prose.split('\n').map(Line::plain).collect();
        mask_qr_codes(&mut lines);
        *prose = lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
    }
}

/// Whether `c` can interrupt a secret that has wrapped, as white space and a box's border can.
fn is_layout(c: char) -> bool {
    c.is_whitespace() || ('─'..='╿').contains(&c)
}

/// Masks the secrets in `parts`, which together form one text. If the text starts with the end of a
/// secret, that end is masked if it has at least `at_start` bytes.
fn mask_secrets(parts: &mut [&mut String], secrets: &Secrets, at_start: usize) {
    if secrets.incomplete {
        parts.iter_mut().for_each(|part| mask_suspect_words(part));
    }
    let text: String = parts.iter().flat_map(|part| part.split(is_layout)).collect();
    let mut masked = Vec::new();
    for secret in &secrets.known {
        let mut ends = (at_start..secret.len()).filter_map(|n| secret.get(secret.len() - n..));
        let scrolled = ends.rfind(|end| text.starts_with(end)).map(|end| 0..end.len());
        for found in fragments(&text, secret).chain(scrolled) {
            masked.resize(text.len(), false);
            masked[found].fill(true);
        }
    }
    if masked.is_empty() {
        return;
    }
    let mut offset = 0;
    replace(parts, |c| {
        if is_layout(c) {
            return c;
        }
        offset += c.len_utf8();
        if masked[offset - 1] { MASK } else { c }
    });
}

/// The places in `text` that have a long enough part of `secret`.
fn fragments<'a>(text: &'a str, secret: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let shortest = (secret.len() / 2).clamp(SHORTEST_SECRET, LONG_FRAGMENT).min(secret.len());
    // The secret is cut into blocks, so small that any long enough part contains a whole block.
    // Only the blocks are searched for, and each match is then extended.
    let size = (shortest / 2).max(1);
    let blocks = (0..secret.len() / size).filter_map(move |index| {
        let start = secret.floor_char_boundary(index * size);
        let block = &secret[start..secret.floor_char_boundary((index + 1) * size)];
        (!block.is_empty()).then_some((start, block))
    });
    let matches = blocks.flat_map(move |(start, block)| {
        text.match_indices(block).map(move |(at, _)| {
            let (text, secret) = (text.as_bytes().split_at(at), secret.as_bytes().split_at(start));
            let same = |(a, b): &(&u8, &u8)| a == b;
            let left = text.0.iter().rev().zip(secret.0.iter().rev()).take_while(same).count();
            at - left..at + text.1.iter().zip(secret.1).take_while(same).count()
        })
    });
    matches.filter(move |found| found.len() >= shortest)
}

/// Masks what could be a token, a password or a pairing code of our own making.
fn mask_suspect_words(text: &mut String) {
    let is_suspect = |word: &str| {
        let is_code = word.contains('-') && !word.contains(char::is_lowercase);
        word.len() >= SUSPECT_WORD && (is_code || word.contains(char::is_numeric))
    };
    let separates = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let mask = |piece: &str| {
        let word = piece.trim_end_matches(separates);
        match is_suspect(word) {
            true => String::from(MASK).repeat(word.len()) + &piece[word.len()..],
            false => piece.to_owned(),
        }
    };
    *text = text.split_inclusive(separates).map(mask).collect();
}

/// A QR code is recognized as a tall run of half blocks, so a code that has wrapped is masked too.
fn mask_qr_codes(lines: &mut [Line]) {
    const BLOCKS: [char; 3] = ['▀', '▄', '█'];
    let has = |line: &Line, blocks: &[char]| line.0.iter().any(|span| span.text.contains(blocks));
    for run in lines.split_mut(|line| !has(line, &BLOCKS)) {
        if run.iter().filter(|line| has(line, &['▀']) && has(line, &['▄'])).count() >= QR_ROWS {
            replace(&mut spans(run), |c| if c == ' ' || BLOCKS.contains(&c) { '░' } else { c });
        }
    }
}

fn spans(lines: &mut [Line]) -> Vec<&mut String> {
    lines.iter_mut().flat_map(|line| &mut line.0).map(|span| &mut span.text).collect()
}

fn replace(parts: &mut [&mut String], mut with: impl FnMut(char) -> char) {
    for part in parts {
        **part = part.chars().map(&mut with).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOKEN: &str = "3f9c1a7e5b2d8046c9e1f7a3b5d20864e7c1f9a3";

    fn masked(rows: &[&str]) -> Vec<String> {
        let mut lines: Vec<Line> = rows.iter().map(|row| Line::plain(row)).collect();
        let known = ["7GK2M-Q9XRT", "ok", TOKEN].map(str::to_owned).to_vec();
        mask_secrets(&mut spans(&mut lines), &Secrets::from_iter([Some(known)]), SCROLLED_FRAGMENT);
        mask_qr_codes(&mut lines);
        lines.iter().map(Line::text).collect()
    }

    #[test]
    fn a_secret_is_masked_across_a_wrap() {
        assert_eq!(
            masked(&["ok 继 ?code=7GK2", "  M-Q9XRT ok"]),
            ["ok 继 ?code=••••", "  ••••••• ok"]
        );
    }

    #[test]
    fn every_long_fragment_is_masked_and_a_short_one_only_at_the_top() {
        for start in 0..=TOKEN.len() - LONG_FRAGMENT {
            for end in start + LONG_FRAGMENT..=TOKEN.len() {
                let row = format!("x{}…", &TOKEN[start..end]);
                assert_eq!(masked(&[&row]), [format!("x{}…", "•".repeat(end - start))]);
            }
        }
        assert_eq!(masked(&["f9a3 then f9a3"]), ["•••• then f9a3"]);
        assert_eq!(masked(&["│ 3f9c1a7e │", "│ 5b2d8046 │"]), ["│ •••••••• │"; 2]);
    }

    #[test]
    fn while_secrets_are_unknown_whatever_looks_like_one_is_masked() {
        let mut line = "deploying 继 ?code=ABCDE-FGHJK, 3f9c1a7e in 12 s".to_owned();
        text(&mut line, &Secrets::from_iter([None]));
        assert_eq!(line, "deploying 继 ?code=•••••••••••, •••••••• in 12 s");
    }

    #[test]
    fn a_qr_code_is_masked_and_a_logo_or_scroll_bar_is_not() {
        assert_eq!(masked(&["█▀ ▄█", "█"].repeat(QR_ROWS))[0], "░░░░░");
        assert_eq!(masked(&["█▀ ▄█"; 4])[0], "█▀ ▄█");
        assert_eq!(masked(&["text █"; 20])[0], "text █");
    }
}
