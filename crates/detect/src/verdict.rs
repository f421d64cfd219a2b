use std::time::Duration;

use model::{Agent, Prompt, Status};

/// What a pane is doing, and how it can be spoken to.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub status: Status,
    pub reason: String,
    /// The id of the rule that decided.
    pub rule: String,
    pub agent: Option<Agent>,
    /// Its id names one showing among those of this [`crate::Tracker`].
    pub prompt: Option<Prompt>,
    /// Whether a finished turn ended by asking something in prose.
    pub question: bool,
    /// False for an agent's dialog, and for an agent whose input box can't be found.
    pub accepts_text: bool,
    /// Text that stands unsent in the input line.
    pub draft: Option<String>,
    /// The last few lines worth reading.
    pub preview: Vec<String>,
    /// Set if the verdict may change after this long, although the screen does not.
    pub recheck_in: Option<Duration>,
}
