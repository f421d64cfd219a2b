//! Reads the colours that `capture-pane -e` writes.

use model::{Color, Line, Span, Style};
use vte::{Params, Parser, Perform};

/// DEC line drawing, from `_` to `~`. tmux leaves these as letters between shift-out and shift-in.
const LINE_DRAWING: [char; 32] = [
    ' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼', '⎺', '⎻', '─',
    '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
];

/// Splits a capture into styled lines. The capture is one stream: a style carries over to the next
/// line.
pub fn parse(capture: &str) -> Vec<Line> {
    let mut reader = Reader::default();
    Parser::new().advance(&mut reader, capture.as_bytes());
    if !(reader.spans.is_empty() && reader.text.is_empty()) {
        reader.end_line();
    }
    reader.lines
}

/// Every pane's screen is kept, so each span and line is copied out at its exact size.
#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    spans: Vec<Span>,
    /// The text and the style of the span that is being read.
    text: String,
    text_style: Style,
    /// The style of the next character.
    style: Style,
    drawing: bool,
}

impl Reader {
    fn push(&mut self, c: char) {
        if self.style != self.text_style {
            self.end_span();
            self.text_style = self.style;
        }
        self.text.push(c);
    }

    fn end_span(&mut self) {
        if !self.text.is_empty() {
            self.spans.push(Span { text: self.text.as_str().to_owned(), style: self.text_style });
            self.text.clear();
        }
    }

    fn end_line(&mut self) {
        self.end_span();
        let mut spans = Vec::with_capacity(self.spans.len());
        spans.append(&mut self.spans);
        self.lines.push(Line(spans));
    }
}

impl Perform for Reader {
    fn print(&mut self, c: char) {
        let c = match c {
            '_'..='~' if self.drawing => LINE_DRAWING[c as usize - '_' as usize],
            _ => c,
        };
        if !c.is_control() {
            self.push(c);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => self.end_line(),
            b'\t' => self.push('\t'),
            0x0e => self.drawing = true,
            0x0f => self.drawing = false,
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        if action == 'm' && intermediates.is_empty() {
            restyle(&mut self.style, params);
        }
    }
}

fn restyle(style: &mut Style, params: &Params) {
    let mut params = params.iter();
    while let Some(param) = params.next() {
        let mut color = || match param {
            [_] => extended_color(&mut params.by_ref().flatten().copied()),
            [_, 2, _space, rgb @ ..] if rgb.len() == 3 => {
                extended_color(&mut [2].iter().chain(rgb).copied())
            }
            _ => extended_color(&mut param.iter().skip(1).copied()),
        };
        match *param {
            [0] => *style = Style::default(),
            [1] => style.attributes |= Style::BOLD,
            [2] => style.attributes |= Style::DIM,
            [3] => style.attributes |= Style::ITALIC,
            [4, 0] | [24] => style.attributes &= !Style::UNDERLINE,
            [4, ..] | [21] => style.attributes |= Style::UNDERLINE,
            [7] => style.attributes |= Style::REVERSE,
            [8] => style.attributes |= Style::HIDDEN,
            [9] => style.attributes |= Style::STRIKE,
            [22] => style.attributes &= !(Style::BOLD | Style::DIM),
            [23] => style.attributes &= !Style::ITALIC,
            [27] => style.attributes &= !Style::REVERSE,
            [28] => style.attributes &= !Style::HIDDEN,
            [29] => style.attributes &= !Style::STRIKE,
            [n @ 30..=37] => style.fg = Some(Color::Indexed(n as u8 - 30)),
            [38, ..] => style.fg = color(),
            [39] => style.fg = None,
            [n @ 40..=47] => style.bg = Some(Color::Indexed(n as u8 - 40)),
            [48, ..] => style.bg = color(),
            [49] => style.bg = None,
            // The underline's colour is not shown, but its arguments must not be read as styles.
            [58, ..] => _ = color(),
            [n @ 90..=97] => style.fg = Some(Color::Indexed(n as u8 - 90 + 8)),
            [n @ 100..=107] => style.bg = Some(Color::Indexed(n as u8 - 100 + 8)),
            _ => {}
        }
    }
}

fn extended_color(values: &mut dyn Iterator<Item = u16>) -> Option<Color> {
    let mut byte = || u8::try_from(values.next()?).ok();
    match byte()? {
        5 => Some(Color::Indexed(byte()?)),
        2 => Some(Color::Rgb([byte()?, byte()?, byte()?])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn first_style(capture: &str) -> Style {
        parse(capture)[0].0[0].style
    }

    #[test]
    fn a_style_carries_over_to_the_next_line() {
        let lines = parse("\x1b[1;31ma\nb\x1b[0mc\n");
        let red = Style { fg: Some(Color::Indexed(1)), bg: None, attributes: Style::BOLD };
        assert_eq!(lines[1].chars().collect::<Vec<_>>(), [('b', red), ('c', Style::default())]);
    }

    #[test]
    fn a_curly_underline_is_not_italic() {
        assert_eq!(first_style("\x1b[4:3mx").attributes, Style::UNDERLINE);
    }

    #[test]
    fn every_spelling_of_a_colour_is_read() {
        for spelling in ["38;2;1;2;3", "38:2:1:2:3", "38:2::1:2:3", "58;5;1;38;2;1;2;3"] {
            let expected = Style { fg: Some(Color::Rgb([1, 2, 3])), ..Style::default() };
            assert_eq!(first_style(&format!("\x1b[{spelling}mx")), expected, "{spelling}");
        }
        assert_eq!(first_style("\x1b[48;5;236mx").bg, Some(Color::Indexed(236)));
    }

    #[test]
    fn line_drawing_becomes_unicode_and_links_become_text() {
        assert_eq!(parse("\x0elqk\x0fq \x1b]8;;http://x\x1b\\a\x1b]8;;\x1b\\")[0].text(), "┌─┐q a");
    }

    /// A colour, and one of its spellings after `38` or `48`.
    fn colour() -> impl Strategy<Value = (Color, String)> {
        let indexed = any::<u8>().prop_map(|n| (Color::Indexed(n), format!(";5;{n}")));
        let rgb = (any::<[u8; 3]>(), ";2;|:2:|:2::").prop_map(|([r, g, b], start)| {
            let between = &start[..1];
            (Color::Rgb([r, g, b]), format!("{start}{r}{between}{g}{between}{b}"))
        });
        prop_oneof![indexed, rgb]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn each_character_has_the_last_colours_that_were_set(
            runs in prop::collection::vec((any::<bool>(), colour(), "[ -~继é\n]{0,8}"), 0..20),
        ) {
            let (mut capture, mut expected, mut style) = (String::new(), Vec::new(), Style::default());
            for (behind, (colour, spelling), text) in runs {
                capture += &format!("\x1b[{}{spelling}m{text}", if behind { 48 } else { 38 });
                *(if behind { &mut style.bg } else { &mut style.fg }) = Some(colour);
                expected.extend(text.chars().filter(|&c| c != '\n').map(|c| (c, style)));
            }
            prop_assert_eq!(parse(&capture).iter().flat_map(Line::chars).collect::<Vec<_>>(), expected);
        }

        #[test]
        fn no_control_character_gets_through(capture in "(\x1b\\[[0-9;:]{0,12}m?|[\\x00-\\xff]|继){0,60}") {
            for line in parse(&capture) {
                prop_assert!(line.chars().all(|(c, _)| c == '\t' || !c.is_control()));
            }
        }
    }
}
