//! Masks our own credentials in a capture, before anything is made of it.
//!
//! The server, `pair` and `token` may run in a watched pane. Masking here, for every viewer,
//! means that no preview, reason or notification can carry them to a read-only device.

use model::Line;
use tmux::Capture;

/// Masking a shorter token would blot out ordinary words, and so give it away.
const SHORTEST_SECRET: usize = 6;

/// Our smallest QR code has 15 rows. Under half of one can't be decoded; logos are lower too.
const QR_ROWS: usize = 6;

pub fn capture(capture: &mut Capture, secrets: &[String]) {
    for lines in std::iter::once(&mut capture.rows).chain(&mut capture.joined) {
        mask_secrets(lines, secrets);
        mask_qr_codes(lines);
    }
    text(&mut capture.state.title, secrets);
}

pub fn text(text: &mut String, secrets: &[String]) {
    for secret in maskable(secrets) {
        if text.contains(secret) {
            *text = text.replace(secret, &"•".repeat(secret.chars().count()));
        }
    }
}

/// For text of many lines, such as a command's output in a transcript.
pub fn prose(prose: &mut String, secrets: &[String]) {
    text(prose, secrets);
    if prose.contains('▀') {
        let mut lines: Vec<Line> = prose.split('\n').map(Line::plain).collect();
        mask_qr_codes(&mut lines);
        *prose = lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
    }
}

fn maskable(secrets: &[String]) -> impl Iterator<Item = &String> {
    secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET)
}

/// Searches with line ends and spaces left out, since a secret may wrap onto an indented row.
fn mask_secrets(lines: &mut [Line], secrets: &[String]) {
    let mut ink = String::new();
    lines.iter().flat_map(|line| &line.0).for_each(|span| ink.extend(span.text.split(' ')));
    let mut masked = Vec::new();
    for secret in maskable(secrets).map(|secret| secret.replace(' ', "")) {
        for (start, _) in ink.match_indices(&secret) {
            masked.resize(ink.len(), false);
            masked[start..start + secret.len()].fill(true);
        }
    }
    if masked.is_empty() {
        return;
    }
    let mut offset = 0;
    replace(lines, |c| {
        if c == ' ' {
            return c;
        }
        offset += c.len_utf8();
        if masked[offset - 1] { '•' } else { c }
    });
}

/// A QR code is known by its look, a tall run of half blocks, so a wrapped one is caught too.
fn mask_qr_codes(lines: &mut [Line]) {
    const BLOCKS: [char; 3] = ['▀', '▄', '█'];
    let has = |line: &Line, blocks: &[char]| line.0.iter().any(|span| span.text.contains(blocks));
    for run in lines.split_mut(|line| !has(line, &BLOCKS)) {
        if run.iter().filter(|line| has(line, &['▀']) && has(line, &['▄'])).count() >= QR_ROWS {
            replace(run, |c| if c == ' ' || BLOCKS.contains(&c) { '░' } else { c });
        }
    }
}

fn replace(lines: &mut [Line], mut with: impl FnMut(char) -> char) {
    for span in lines.iter_mut().flat_map(|line| &mut line.0) {
        span.text = span.text.chars().map(&mut with).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(rows: &[&str]) -> Vec<String> {
        let mut lines: Vec<Line> = rows.iter().map(|row| Line::plain(row)).collect();
        mask_secrets(&mut lines, &["7GK2M-Q9XRT".to_owned(), "ok".to_owned()]);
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
    fn a_qr_code_is_masked_and_a_logo_or_scroll_bar_is_not() {
        assert_eq!(masked(&["█▀ ▄█", "█"].repeat(QR_ROWS))[0], "░░░░░");
        assert_eq!(masked(&["█▀ ▄█"; 4])[0], "█▀ ▄█");
        assert_eq!(masked(&["text █"; 20])[0], "text █");
    }
}
