//! Turns keystrokes into input. Modifiers are encoded here, as xterm does it, because tmux types
//! the *name* of a combination that tmux can't encode.

use model::{Key, Keystroke, NamedKey};

use crate::Input;

const ESC: u8 = 0x1b;

/// A key that comes more often than this in a row is being held down. Fewer presses go one by one,
/// since a double Escape means something.
const TAPS: usize = 4;

/// A combination that a terminal has no bytes for.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error("a terminal can't send keystroke {0} with those modifiers")]
pub struct UnknownChord(usize);

/// The inputs that type `keystrokes` in order. A run of plain characters is one input, and so is a
/// key that is held down.
pub fn encode(keystrokes: &[Keystroke]) -> Result<Vec<Input>, UnknownChord> {
    let mut inputs = Vec::new();
    for (index, keystroke) in keystrokes.iter().enumerate() {
        match (inputs.last_mut(), input(*keystroke).ok_or(UnknownChord(index + 1))?) {
            (Some(Input::Typed(run)), Input::Typed(more)) => *run += &more,
            (_, input) => inputs.push(input),
        }
    }
    let runs = inputs.chunk_by(|a, b| a == b).flat_map(|run| match run[0] {
        Input::Key(key) if run.len() > TAPS => vec![Input::Repeated(key, run.len())],
        _ => run.to_vec(),
    });
    Ok(runs.collect())
}

fn input(Keystroke { key, ctrl, alt, shift }: Keystroke) -> Option<Input> {
    use NamedKey::*;
    let modifiers = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(ctrl);
    let sequence = |number: u8, last: char| {
        Some(Input::Chord(format!("\x1b[{number};{modifiers}{last}").into_bytes()))
    };
    let c = match key {
        Key::Char(c) if shift => c.to_ascii_uppercase(),
        Key::Char(c) => c,
        Key::Named(key) if modifiers == 1 => return Some(Input::Key(key)),
        Key::Named(Tab) if shift && !ctrl && !alt => return Some(Input::Key(BackTab)),
        Key::Named(Up) => return sequence(1, 'A'),
        Key::Named(Down) => return sequence(1, 'B'),
        Key::Named(Right) => return sequence(1, 'C'),
        Key::Named(Left) => return sequence(1, 'D'),
        Key::Named(End) => return sequence(1, 'F'),
        Key::Named(Home) => return sequence(1, 'H'),
        Key::Named(Delete) => return sequence(3, '~'),
        Key::Named(PageUp) => return sequence(5, '~'),
        Key::Named(PageDown) => return sequence(6, '~'),
        Key::Named(Space) => ' ',
        Key::Named(Backspace) => '\x7f',
        // Shift+Enter means "don't submit", so it must not arrive as a plain Enter.
        Key::Named(Enter) if !shift => '\r',
        Key::Named(Tab) if !shift => '\t',
        Key::Named(_) => return None,
    };
    if !ctrl && !alt && !c.is_control() {
        return Some(Input::Typed(c.into()));
    }
    let mut bytes = if alt { vec![ESC] } else { vec![] };
    match c {
        _ if !ctrl => bytes.extend(c.to_string().bytes()),
        ' ' | '@'..='_' | 'a'..='z' => bytes.push(c as u8 & 0x1f),
        '/' => bytes.push(0x1f),
        '\x7f' => bytes.push(0x08),
        _ => return None,
    }
    Some(Input::Chord(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_characters_are_one_input_and_chords_are_bytes() {
        let alt_b = Keystroke { alt: true, ..'b'.into() };
        let ctrl_left = Keystroke { ctrl: true, ..NamedKey::Left.into() };
        let found = encode(&['a'.into(), '继'.into(), Keystroke::ctrl('w'), alt_b, ctrl_left]);
        let expected = [
            Input::Typed("a继".into()),
            Input::Chord(vec![0x17]),
            Input::Chord(b"\x1bb".into()),
            Input::Chord(b"\x1b[1;5D".into()),
        ];
        assert!(found.unwrap() == expected);
    }

    #[test]
    fn a_chord_with_no_bytes_is_refused() {
        let shift_enter = Keystroke { shift: true, ..NamedKey::Enter.into() };
        for chord in [Keystroke::ctrl('1'), Keystroke::ctrl('继'), shift_enter] {
            assert_eq!(encode(&['a'.into(), chord]).err(), Some(UnknownChord(2)));
        }
    }
}
