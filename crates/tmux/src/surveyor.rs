//! Runs one survey after another: through a lasting client while panes are changing, and
//! otherwise through a new client for each.

use std::time::Duration;

use tokio::time::{Instant, timeout};

use crate::{
    Error, Survey, Tmux, Wanted,
    client::{TIMEOUT, ended, nonce},
    lasting::Lasting,
    survey,
};

/// How long a client is kept after a capture. It is 4 MB, and would keep an empty tmux alive.
const LINGER: Duration = Duration::from_secs(2);

/// How long to do without, where tmux can't see our `/proc`.
const AFTER_REFUSAL: Duration = Duration::from_secs(300);

/// The way for whoever surveys one tmux server all the time.
pub struct Surveyor {
    tmux: Tmux,
    client: Option<Lasting>,
    captured_at: Instant,
    /// When a lasting client may be started, if ever.
    allowed_from: Option<Instant>,
}

impl Surveyor {
    /// `has_proc` says whether Linux's `/proc` may be used.
    pub fn new(tmux: Tmux, has_proc: bool) -> Self {
        let now = Instant::now();
        Self { tmux, client: None, captured_at: now, allowed_from: has_proc.then_some(now) }
    }

    /// As [`Tmux::survey`].
    pub async fn survey(&mut self, list: bool, wanted: &[Wanted]) -> Result<Survey, Error> {
        let now = Instant::now();
        if !wanted.is_empty() {
            self.captured_at = now;
            if self.client.is_none() && self.allowed_from.is_some_and(|from| now >= from) {
                self.client = Lasting::start(&self.tmux).ok();
            }
        }
        let Some(mut client) = self.client.take() else {
            return self.tmux.survey(list, wanted).await;
        };
        let nonce = nonce()?;
        let (script, end) = ended(&survey::script(&nonce, list, wanted))?;
        let Ok(output) =
            timeout(TIMEOUT, client.run(&script, &end)).await.map_err(|_| Error::Hung)?
        else {
            // A new client says why, or does the work after all.
            let never_worked = client.runs == 0;
            client.end().await;
            let survey = self.tmux.survey(list, wanted).await?;
            if never_worked {
                self.allowed_from = Some(now + AFTER_REFUSAL);
            }
            return Ok(survey);
        };
        let survey = survey::read(&output, &nonce);
        // A pane that has gone may have been the last, and then tmux waits for us to leave.
        let may_be_empty = survey.captures.len() < wanted.len() || list && survey.listed.is_empty();
        match may_be_empty || client.is_spent() {
            true => _ = tokio::spawn(client.end()),
            false => self.client = Some(client),
        }
        Ok(survey)
    }

    /// Lets go of a client that has had no capture to do for a while. Call it every second or so.
    pub fn rest(&mut self) {
        if let Some(client) = self.client.take_if(|_| self.captured_at.elapsed() > LINGER) {
            tokio::spawn(client.end());
        }
    }
}
