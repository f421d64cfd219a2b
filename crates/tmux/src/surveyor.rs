//! Runs one survey after another. Uses a persistent client while panes are changing, and otherwise
//! a new client for each survey.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use crate::{
    Error, Survey, Tmux, Wanted,
    client::{TIMEOUT, ended, hung, nonce},
    persistent::PersistentClient,
    survey,
};

/// How long the client is kept after a capture. An idle client takes 4 MB, and would keep an empty
/// tmux server alive.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// How long to wait before trying a persistent client again, if tmux could not read our `/proc`.
const RETRY_DELAY: Duration = Duration::from_secs(300);

/// Surveys one tmux server repeatedly, at the least cost to tmux.
pub struct Surveyor {
    tmux: Tmux,
    client: Option<PersistentClient>,
    captured_at: Instant,
    /// When a persistent client may be started, if ever.
    allowed_from: Option<Instant>,
}

impl Surveyor {
    /// `has_proc` says whether Linux's `/proc` may be used.
    pub fn new(tmux: Tmux, has_proc: bool) -> Self {
        let now = Instant::now();
        Self { tmux, client: None, captured_at: now, allowed_from: has_proc.then_some(now) }
    }

    /// Works like [`Tmux::survey`].
    pub async fn survey(&mut self, list: bool, wanted: &[Wanted]) -> Result<Survey, Error> {
        let now = Instant::now();
        if !wanted.is_empty() {
            self.captured_at = now;
            if self.client.is_none() && self.allowed_from.is_some_and(|from| now >= from) {
                self.client = PersistentClient::start(&self.tmux).ok();
            }
        }
        let Some(mut client) = self.client.take() else {
            return self.tmux.survey(list, wanted).await;
        };
        let nonce = nonce()?;
        let (script, end) = ended(&survey::script(&nonce, list, wanted))?;
        let Ok(output) =
            timeout(TIMEOUT, client.run(&script, &end)).await.map_err(|_| hung(TIMEOUT))?
        else {
            // A new client will either give the real error, or succeed.
            tracing::debug!(runs = client.runs, "the persistent tmux client failed");
            let never_worked = client.runs == 0;
            client.end().await;
            let survey = self.tmux.survey(list, wanted).await?;
            if never_worked {
                self.allowed_from = Some(now + RETRY_DELAY);
            }
            return Ok(survey);
        };
        let survey = survey::read(&output, &nonce);
        // If the last pane has closed, the tmux server can't exit until our client does.
        let may_be_empty = survey.captures.len() < wanted.len() || list && survey.listed.is_empty();
        match may_be_empty || client.is_exhausted() {
            true => _ = tokio::spawn(client.end()),
            false => self.client = Some(client),
        }
        Ok(survey)
    }

    /// Closes the persistent client if it has been idle for a while. Call this about once a second.
    pub fn close_if_idle(&mut self) {
        if let Some(client) = self.client.take_if(|_| self.captured_at.elapsed() > IDLE_TIMEOUT) {
            tokio::spawn(client.end());
        }
    }
}
