//! Presses keys in order.

use std::time::Duration;

use model::{Code, Keystroke, NamedKey, Refusal};
use tmux::Input;
use tokio::time::sleep;

use crate::lock::PaneLock;

/// The pause after Escape. Programs read Escape and a key that follows at once as Alt and that key.
const ESCAPE_GAP: Duration = Duration::from_millis(120);

/// How many pauses after Escape fit in an action's time limit.
const ESCAPE_GAPS: usize = 50;

impl PaneLock<'_> {
    /// Presses keys in the program that was last seen, and stops if another program takes its
    /// place.
    pub async fn press(&self, keys: &[Keystroke]) -> Result<(), Refusal> {
        for input in inputs(keys)? {
            self.input(&input).await?;
            pause_after(&input).await;
        }
        Ok(())
    }

    /// Presses each key in whichever program is in the foreground at that moment, as a keyboard
    /// does.
    pub async fn type_live(&mut self, keys: &[Keystroke]) -> Result<(), Refusal> {
        for input in inputs(keys)? {
            match self.input(&input).await {
                Err(changed) if changed.code == Code::Stale => {
                    self.refresh().await?;
                    self.input(&input).await?;
                }
                result => result?,
            }
            pause_after(&input).await;
        }
        Ok(())
    }
}

/// Encodes the keys. If not all of them can be typed, refuses before any key is typed.
fn inputs(keys: &[Keystroke]) -> Result<Vec<Input>, Refusal> {
    let inputs = tmux::encode(keys).map_err(|error| Code::BadRequest.because(error.to_string()))?;
    if inputs.iter().filter(|input| is_escape(input)).count() > ESCAPE_GAPS {
        return Err(Code::TooLarge.because(format!(
            "at most {ESCAPE_GAPS} Escapes between other keys at a time, since each needs a pause"
        )));
    }
    Ok(inputs)
}

fn is_escape(input: &Input) -> bool {
    matches!(input, Input::Key(NamedKey::Escape) | Input::Repeated(NamedKey::Escape, _))
}

async fn pause_after(input: &Input) {
    if is_escape(input) {
        sleep(ESCAPE_GAP).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_escape_is_one_input_and_too_many_separate_ones_are_refused() {
        let escape = Keystroke::from(NamedKey::Escape);
        assert!(inputs(&[escape; 256]).unwrap() == [Input::Repeated(NamedKey::Escape, 256)]);
        assert_eq!(inputs(&[escape; 2]).unwrap().len(), 2);
        let pairs = |count| inputs(&[escape, 'j'.into()].repeat(count)).map(drop);
        assert_eq!(pairs(ESCAPE_GAPS), Ok(()));
        assert_eq!(pairs(ESCAPE_GAPS + 1).unwrap_err().code, Code::TooLarge);
    }
}
