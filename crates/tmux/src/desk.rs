//! Finds the panes that attached clients are using.

use crate::{Error, Tmux};

impl Tmux {
    /// For each attached client, its active pane and the time of its last key press, in seconds
    /// since 1970.
    pub async fn last_keys(&self) -> Result<Vec<(u32, u64)>, Error> {
        let listed = self.script("list-clients -F '#{pane_id} #{client_activity}'").await?;
        let read = |line: &str| {
            let (pane, time) = line.strip_prefix('%')?.split_once(' ')?;
            pane.parse().ok().zip(time.parse().ok())
        };
        Ok(listed.lines().filter_map(read).collect())
    }
}
