//! Talks to the person at the terminal.

use std::io::{Write, stdin, stdout};

use anyhow::{Result, ensure};
use tokio::sync::oneshot;

/// Like `println!`, but a closed pipe is an error and not a panic.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write;
        writeln!(std::io::stdout(), $($argument)*)?
    }};
}
pub(super) use say;

#[derive(Clone, Copy)]
pub struct Console {
    pub always_yes: bool,
}

impl Console {
    /// Asks a question. Only an explicit yes counts as agreement.
    pub fn confirm(self, question: &str) -> Result<bool> {
        if self.always_yes {
            return Ok(true);
        }
        write!(stdout(), "\n{question} [y/N] ")?;
        stdout().flush()?;
        let mut answer = String::new();
        let answered = stdin().read_line(&mut answer)? > 0;
        ensure!(answered, "there is no one to answer; give --yes, or --dry-run to see the plan");
        Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
    }

    /// Like [`Self::confirm`], but does not block, so that a server in this process can go on
    /// answering the phone.
    pub async fn ask(self, question: &'static str) -> Result<bool> {
        let (answer, answered) = oneshot::channel();
        // This is a plain thread, because the runtime would wait for a blocking thread of its own,
        // even after Ctrl-C.
        std::thread::spawn(move || answer.send(self.confirm(question)));
        answered.await?
    }
}
