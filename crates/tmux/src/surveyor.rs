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

/// How long to do without a persistent client after one could not be started or did not work, as
/// when tmux does not share our temporary folder.
const RETRY_DELAY: Duration = Duration::from_secs(300);

/// Surveys one tmux server repeatedly, at the least cost to tmux.
pub struct Surveyor {
    tmux: Tmux,
    client: Option<PersistentClient>,
    captured_at: Instant,
    /// When a persistent client may be started.
    allowed_from: Instant,
    /// Whether a persistent client has ever run a script.
    has_worked: bool,
}

impl Surveyor {
    pub fn new(tmux: Tmux) -> Self {
        let now = Instant::now();
        Self { tmux, client: None, captured_at: now, allowed_from: now, has_worked: false }
    }

    /// Works like [`Tmux::survey`]. `is_busy` says that more surveys are sure to follow, even if
    /// this one captures nothing.
    pub async fn survey(
        &mut self,
        list: bool,
        wanted: &[Wanted],
        is_busy: bool,
    ) -> Result<Survey, Error> {
        if is_busy || !wanted.is_empty() {
            self.captured_at = Instant::now();
            self.start_client();
        }
        let Some(mut client) = self.client.take() else {
            return self.tmux.survey(list, wanted).await;
        };
        let nonce = nonce()?;
        let (script, end) = ended(&survey::script(&nonce, list, wanted))?;
        let output = match timeout(TIMEOUT, client.run(&script, &end)).await {
            Ok(Ok(output)) => output,
            Ok(Err(error)) => {
                // A new client will either give the real error, or succeed.
                tracing::debug!(%error, "the persistent tmux client failed");
                client.end().await;
                let survey = self.tmux.survey(list, wanted).await?;
                self.note_failure();
                return Ok(survey);
            }
            Err(_) => {
                self.note_failure();
                return Err(hung(TIMEOUT));
            }
        };
        self.has_worked = true;
        let survey = survey::read(&output, &nonce);
        // If the last pane has closed, the tmux server can't exit until our client does.
        let may_be_empty = survey.captures.len() < wanted.len() || list && survey.listed.is_empty();
        match may_be_empty || client.is_exhausted() {
            true => _ = tokio::spawn(client.end()),
            false => self.client = Some(client),
        }
        Ok(survey)
    }

    fn start_client(&mut self) {
        if self.client.is_some() || Instant::now() < self.allowed_from {
            return;
        }
        match PersistentClient::start(&self.tmux) {
            Ok(client) => self.client = Some(client),
            Err(error) => {
                tracing::debug!(%error, "the persistent tmux client did not start");
                self.note_failure();
            }
        }
    }

    fn note_failure(&mut self) {
        if !self.has_worked {
            self.allowed_from = Instant::now() + RETRY_DELAY;
        }
    }

    /// Closes the persistent client if it has been idle for a while, and returns whether it did.
    /// Call this about once a second.
    pub fn close_if_idle(&mut self) -> bool {
        let idle = self.client.take_if(|_| self.captured_at.elapsed() > IDLE_TIMEOUT);
        idle.map(|client| tokio::spawn(client.end())).is_some()
    }
}
