//! Finds bells and OSC strings in a stream, in constant memory: `vte` would keep all of a string
//! that never ends.

use crate::Sequence;

/// The rest of a longer string is dropped.
const STRING_BYTES: usize = 2048;

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const ESC: u8 = 0x1b;

#[derive(Default)]
pub struct Scanner {
    state: State,
    string: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Text,
    Escape,
    String,
}

impl Scanner {
    /// Takes the next byte, and returns a sequence if the byte ends one. A sequence that is wrapped
    /// for tmux's passthrough only has extra escape bytes, and is found too.
    pub fn advance(&mut self, byte: u8) -> Option<Sequence> {
        match (self.state, byte) {
            (State::String, BEL | ESC) => {
                self.state = if byte == ESC { State::Escape } else { State::Text };
                return read(&String::from_utf8_lossy(&self.string));
            }
            (State::String, CAN) => self.state = State::Text,
            (State::String, _) if self.string.len() < STRING_BYTES => self.string.push(byte),
            (State::String, _) => {}
            (_, BEL) => return Some(Sequence::Bell),
            (_, ESC) => self.state = State::Escape,
            (State::Escape, b']') => {
                self.string.clear();
                self.state = State::String;
            }
            _ => self.state = State::Text,
        }
        None
    }
}

fn read(string: &str) -> Option<Sequence> {
    let (code, rest) = string.split_once(';')?;
    let (first, others) = rest.split_once(';').unwrap_or((rest, ""));
    let (second, third) = others.split_once(';').unwrap_or((others, ""));
    match (code, first) {
        ("133", "C") => Some(Sequence::Start),
        ("133", "D") => Some(Sequence::Stop(second.parse().ok())),
        ("9", "4") => progress(second, third),
        // ConEmu's other commands, such as the directory in 9;9.
        ("9", _) if rest.is_empty() || matches!(first.parse::<u8>(), Ok(1..=12)) => None,
        ("9", _) => Some(Sequence::Notice(rest.to_owned(), String::new())),
        ("777", "notify") if second.is_empty() => Some(Sequence::Notice(third.into(), "".into())),
        ("777", "notify") => Some(Sequence::Notice(second.to_owned(), third.to_owned())),
        ("7501", _) => {
            let state = rest.split([';', ':']).find_map(|pair| pair.strip_prefix("state="))?;
            let known = ["idle", "working", "blocked", "done", "error"].contains(&state);
            known.then(|| Sequence::State(state.to_owned()))
        }
        _ => None,
    }
}

fn progress(state: &str, percent: &str) -> Option<Sequence> {
    let percent = percent.parse::<u32>().ok().map(|percent| percent.min(100) as u8);
    let (percent, label) = match state {
        "" | "0" => return Some(Sequence::Progress(None)),
        "1" => (percent.or(Some(0)), ""),
        "2" => (percent, "failed"),
        "3" => (None, ""),
        "4" => (percent, "paused"),
        _ => return None,
    };
    Some(Sequence::Progress(Some((percent, label.to_owned()))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(stream: &str) -> Vec<Sequence> {
        let mut scanner = Scanner::default();
        stream.bytes().filter_map(|byte| scanner.advance(byte)).collect()
    }

    #[test]
    fn either_terminator_and_the_passthrough_give_the_same_notice() {
        for stream in [
            "\x1b]9;完了; ok\x07",
            "\x1b]9;完了; ok\x1b\\",
            "\x1bPtmux;\x1b\x1b]9;完了; ok\x07\x1b\\",
        ] {
            assert_eq!(
                scan(stream),
                [Sequence::Notice("完了; ok".into(), "".into())],
                "{stream:?}"
            );
        }
    }

    #[test]
    fn the_end_of_another_string_is_no_bell_and_a_command_is_no_notice() {
        assert_eq!(scan("\x1b]0;title\x07\x1b]9;9;/tmp\x07\x1b[1m]9;x\x1b]133;A\x07"), []);
        assert_eq!(scan("a\x07"), [Sequence::Bell]);
    }

    #[test]
    fn a_string_that_never_ends_takes_no_more_room() {
        let mut scanner = Scanner::default();
        b"\x1b]9;".iter().chain(&[b'x'; 100_000]).for_each(|&byte| _ = scanner.advance(byte));
        assert_eq!(scanner.string.len(), STRING_BYTES);
    }
}
