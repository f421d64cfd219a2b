//! The three ways out, and what they share.

pub mod ntfy;
pub mod web_push;
pub mod webhook;

use std::{error::Error, fmt, time::Duration};

use reqwest::{Client, RequestBuilder, StatusCode, redirect::Policy};

use crate::{Alert, buttons::Button, text::Message};

/// Where a button posts its token.
pub const ANSWER_PATH: &str = "/api/notifications/answer";

/// A test must be answered before a proxy or a person gives up.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Enough of a service's answer to name the cause.
const EXCERPT_CHARS: usize = 200;

/// A message, ready for one audience.
pub struct Letter {
    pub message: Message,
    pub buttons: Vec<Button>,
    /// What it is about, the most urgent first. Empty in a test.
    pub alerts: Vec<Alert>,
}

/// Why a notification did not arrive. It never has the URL, which is a secret.
#[derive(Clone)]
pub enum Failure {
    /// Worth another attempt.
    Passing(String),
    Lasting(String),
    /// The push service has ended the subscription.
    Gone,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passing(cause) | Self::Lasting(cause) => cause,
            Self::Gone => {
                "the push service has ended the subscription; turn notifications on again"
            }
        })
    }
}

/// It follows no redirect: that would let a service aim us at any address.
pub fn client() -> Result<Client, Failure> {
    let builder = Client::builder().redirect(Policy::none()).timeout(TIMEOUT);
    let builder = builder.connect_timeout(TIMEOUT / 2).user_agent("agent-monitor");
    builder.build().map_err(|error| Failure::Lasting(cause(error)))
}

pub async fn send(request: RequestBuilder, is_push: bool) -> Result<(), Failure> {
    let mut response = request.send().await.map_err(|error| match error {
        _ if error.is_connect() => Failure::Passing(format!("no connection: {}", cause(error))),
        // It may have arrived, and another attempt would then buzz twice.
        _ if error.is_timeout() => Failure::Lasting(format!("no answer in {TIMEOUT:?}")),
        _ => Failure::Passing(cause(error)),
    })?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let start = response.chunk().await.ok().flatten().unwrap_or_default();
    let said = String::from_utf8_lossy(&start).replace(char::is_control, " ");
    let said: String = said.trim().chars().take(EXCERPT_CHARS).collect();
    let answer = format!("it answered {status}{}{said}", if said.is_empty() { "" } else { ": " });
    Err(match status {
        StatusCode::NOT_FOUND | StatusCode::GONE if is_push => Failure::Gone,
        StatusCode::TOO_MANY_REQUESTS => Failure::Passing(answer),
        _ if status.is_server_error() => Failure::Passing(answer),
        _ => Failure::Lasting(answer),
    })
}

fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
