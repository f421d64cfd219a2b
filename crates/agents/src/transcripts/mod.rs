//! Follows each agent's transcript, to learn the agent's task, last turn and usage.
//!
//! A transcript is read while its agent works, after its pane has changed, and when a query needs
//! the last turn.

mod progress;
mod task;

pub use self::progress::Transcripts;

impl Transcripts {
    /// Starts the task that reads each agent's transcript after its pane has changed.
    pub fn start(&self) {
        watch::supervise(task::Task(self.clone()));
    }
}
