//! Refuses text that the kernel would drop.
//!
//! In canonical mode the kernel collects a line for the program, up to a limit, and does not tell
//! how many bytes it holds. So the count is worked out from what we typed, and from the echo on the
//! screen.

use std::{collections::HashMap, time::SystemTime};

use model::{Code, JobId, NamedKey, PaneUid, Refusal};
use parking_lot::Mutex;
use tmux::{CANONICAL_LINE_BYTES, Input};
use watch::{PaneSnapshot, Watcher};

/// Ctrl-R, which makes the kernel print the line again.
pub const REPRINT: u8 = 0x12;

/// The line that we have begun in each pane and not ended.
#[derive(Default)]
pub struct OpenLines(Mutex<HashMap<PaneUid, OpenLine>>);

struct OpenLine {
    bytes: usize,
    job: JobId,
    /// The terminal's input stamp when we typed. Another stamp means that the program has read
    /// since, so the line was ended at the desk.
    input_stamp: Option<SystemTime>,
}

impl OpenLines {
    pub fn check(&self, snapshot: &PaneSnapshot, input: &Input) -> Result<(), Refusal> {
        match input {
            Input::Paste(text) | Input::Typed(text) if is_canonical(snapshot) => {
                fits(self.bytes(snapshot), text)
            }
            _ => Ok(()),
        }
    }

    /// Notes an input that has been sent.
    pub fn record(&self, watcher: &Watcher, snapshot: &PaneSnapshot, input: &Input) {
        let bytes = if is_canonical(snapshot) { after(self.bytes(snapshot), input) } else { 0 };
        let mut lines = self.0.lock();
        if bytes == 0 {
            lines.remove(&snapshot.pane.uid);
            return;
        }
        lines.retain(|uid, _| watcher.has_pane(uid));
        let (job, input_stamp) = (snapshot.pane.job.clone(), snapshot.state.input_stamp());
        lines.insert(snapshot.pane.uid.clone(), OpenLine { bytes, job, input_stamp });
    }

    /// Whether we have begun the line that the kernel is collecting.
    pub fn has_own(&self, snapshot: &PaneSnapshot) -> bool {
        self.bytes(snapshot) > 0
    }

    fn bytes(&self, snapshot: &PaneSnapshot) -> usize {
        let is_open = |line: &&OpenLine| {
            line.job == snapshot.pane.job && line.input_stamp == snapshot.state.input_stamp()
        };
        self.0.lock().get(&snapshot.pane.uid).filter(is_open).map_or(0, |line| line.bytes)
    }
}

/// Whether the kernel collects lines for the program.
pub fn is_canonical(snapshot: &PaneSnapshot) -> bool {
    snapshot.evidence.tty.is_some_and(|tty| tty.canonical)
}

/// Refuses a text that would not fit after the `open` bytes that are in the line already.
pub fn fits(open: usize, text: &str) -> Result<(), Refusal> {
    let limit = format!("this program's terminal would cut a line at {CANONICAL_LINE_BYTES} bytes");
    if text.lines().any(|line| line.len() > CANONICAL_LINE_BYTES) {
        return Err(Code::TooLarge.because(limit));
    }
    if open + text.lines().next().map_or(0, str::len) > CANONICAL_LINE_BYTES {
        return Err(Code::TooLarge.because(format!(
            "{limit}, and {open} stand in it already; end it with Enter, or clear it with Ctrl-U"
        )));
    }
    Ok(())
}

/// How long a line of `open` bytes is after `input`.
fn after(open: usize, input: &Input) -> usize {
    use NamedKey::*;
    let key = |key: &NamedKey, times: usize| match key {
        Enter | CtrlC | CtrlD | CtrlU => 0,
        Backspace => open.saturating_sub(times),
        _ => open + times,
    };
    match input {
        Input::Paste(text) | Input::Typed(text) => {
            text.rsplit_once('\n').map_or(open + text.len(), |(_, last)| last.len())
        }
        Input::Key(name) => key(name, 1),
        Input::Repeated(name, times) => key(name, *times),
        // These bytes are Ctrl with C, D, J, M or U, each of which ends or clears the line.
        Input::Chord(bytes) if matches!(bytes[..], [3 | 4 | 10 | 13 | 21]) => 0,
        // The kernel acts on Ctrl-R, and does not keep it.
        Input::Chord(bytes) => open + bytes.iter().filter(|byte| **byte != REPRINT).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_line_of_a_text_joins_the_open_one() {
        let half = "x".repeat(CANONICAL_LINE_BYTES / 2 + 1);
        assert_eq!(fits(half.len(), &half).unwrap_err().code, Code::TooLarge);
        assert_eq!(fits(half.len(), &half[1..]), Ok(()));
        assert_eq!(fits(half.len(), &format!("\n{half}\n{half}")), Ok(()));
    }

    #[test]
    fn a_line_grows_with_text_and_ends_with_enter_or_an_erasing_key() {
        for (input, expected) in [
            (Input::Typed("abc".into()), 13),
            (Input::Typed("abc\nde".into()), 2),
            (Input::Repeated(NamedKey::Backspace, 6), 4),
            (Input::Key(NamedKey::Enter), 0),
            (Input::Chord(vec![21]), 0),
        ] {
            assert_eq!(after(10, &input), expected);
        }
    }
}
