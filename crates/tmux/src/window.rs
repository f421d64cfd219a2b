//! Runs a program in a new window, without selecting that window.

use tokio::time::Instant;

use crate::{GuardedResult, ServerId, Tmux, client::quote, guard::Guard};

/// Tells our own line from whatever a user's hook prints.
const MARK: &str = "agent-monitor-pane-";

impl Tmux {
    /// Adds a window to a session, and returns the number of the new pane. The window closes when
    /// `program`, which is run by no shell, succeeds. If `program` fails, the pane stays so that
    /// its output can be read.
    ///
    /// `program` must have arguments, and must not end at once: the pane is told to stay only after
    /// the program has started.
    pub async fn run_in_window(
        &self,
        server: ServerId,
        session: u32,
        name: &'static str,
        program: &[&str],
    ) -> Result<u32, GuardedResult> {
        let words: Vec<String> = program.iter().map(|word| quote(word)).collect();
        let create = format!(
            "new-window -d -t '${session}:' -n {} -P -F '{MARK}#{{pane_id}}' {}",
            quote(name),
            words.join(" ")
        );
        let (guard, started) = (Guard::session(server, session), Instant::now());
        let output = self.script(&guard.around(&create)).await;
        let number = |line: &str| line.strip_prefix(MARK)?.strip_prefix('%')?.parse::<u32>().ok();
        let pane = output.as_ref().ok().and_then(|printed| printed.lines().find_map(number));
        let result = GuardedResult::read(output).logged("new-window", &guard.target, started);
        let pane = pane.ok_or(result)?;
        let keep = format!("set-option -p -t %{pane} remain-on-exit failed");
        match self.guarded(&guard, &keep).await {
            GuardedResult::Done => Ok(pane),
            other => Err(other),
        }
    }
}
