use crate::{GuardedResult, PaneState, ServerId, Tmux, guard::Guard};

impl Tmux {
    /// Ends a pane. If it was the last pane, the tmux server may exit before it answers.
    pub async fn kill_pane(&self, pane: &PaneState) -> GuardedResult {
        self.guarded(&Guard::pane(pane), &format!("kill-pane -t %{}", pane.number)).await
    }

    /// Ends a session by its id: tmux would match a name as a prefix or a pattern too.
    pub async fn kill_session(&self, server: ServerId, number: u32) -> GuardedResult {
        let command = format!("kill-session -t '${number}'");
        self.guarded(&Guard::session(server, number), &command).await
    }
}
