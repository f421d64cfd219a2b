//! The ways in which a notification is delivered, one file each.
//!
//! To add one, write a struct that holds its settings and implements [`Channel`], and list it in
//! [`Services`]. Its flags, variables and config keys, its row in Settings and its check in
//! `doctor` all follow from that.

mod ntfy;
mod push_encryption;
pub(crate) mod web_push;
mod webhook;

use std::{error::Error, fmt, time::Duration};

use reqwest::{Client, RequestBuilder, StatusCode, redirect::Policy};
use url::Url;

use crate::{Alert, Audience, buttons::Button, text::Message};

/// Where a button posts its token.
pub const ANSWER_PATH: &str = "/api/notifications/answer";

/// A test notification must be answered before a proxy or a person gives up.
const TIMEOUT: Duration = Duration::from_secs(10);

/// How much of a service's error response is quoted.
const EXCERPT_CHARS: usize = 200;

/// The channels that settings switch on. Web Push is not here, since each device subscribes itself.
#[derive(Clone, Default, clap::Args)]
pub struct Services {
    #[command(flatten)]
    ntfy: ntfy::Ntfy,
    #[command(flatten)]
    webhook: webhook::Webhook,
}

impl Services {
    /// Every service, whether it is switched on or not.
    pub fn all(&self) -> Vec<&dyn Channel> {
        vec![&self.ntfy, &self.webhook]
    }
}

/// A way to deliver notifications to one audience. Timing, wording and retries are handled for
/// every channel elsewhere.
pub trait Channel: Send + Sync {
    fn audience(&self) -> Audience;

    /// The channel's name in Settings and in `doctor`.
    fn name(&self) -> &str;

    /// The key of the setting that switches the channel on, if there is such a setting.
    fn setting(&self) -> Option<&'static str> {
        None
    }

    fn is_on(&self) -> bool;

    /// Whether the channel's notifications get buttons that answer a prompt.
    fn may_answer(&self) -> bool {
        false
    }

    /// Whether the channel leaves out commands and output, even if the server's setting does not.
    fn names_only(&self) -> bool {
        false
    }

    /// The address at which a phone subscribes to the channel. It is a secret.
    fn subscription_link(&self) -> Option<Url> {
        None
    }

    /// The channel's credentials, which are masked if a pane shows them.
    fn secrets(&self) -> Vec<String> {
        Vec::new()
    }

    /// Builds the HTTP request that delivers `notification`.
    fn request(
        &self,
        client: &Client,
        notification: &Notification,
    ) -> Result<RequestBuilder, Failure>;

    /// Lets the channel handle an error status that has a special meaning for its service.
    fn on_error_status(&self, _status: StatusCode) -> Option<Failure> {
        None
    }
}

/// A message that is ready for one audience.
pub struct Notification {
    pub message: Message,
    pub buttons: Vec<Button>,
    /// What the notification is about, the most urgent first. Empty in a test notification.
    pub alerts: Vec<Alert>,
    /// The server's address, with no slash at its end.
    pub address: String,
}

impl Notification {
    /// The address of the page that the notification opens.
    pub fn link(&self) -> String {
        format!("{}{}", self.address, self.message.path)
    }
}

/// Why a notification did not arrive. The text never has the URL, which is a secret.
#[derive(Clone)]
pub enum Failure {
    /// Another attempt may work.
    Temporary(String),
    Permanent(String),
}

impl Failure {
    pub(crate) fn switched_off() -> Self {
        Self::Permanent("that channel is switched off".into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Temporary(cause) | Self::Permanent(cause)) = self;
        f.write_str(cause)
    }
}

/// The HTTP client. It follows no redirects, which would let a service point us at any address.
pub fn client() -> Result<Client, Failure> {
    let builder = Client::builder().redirect(Policy::none()).timeout(TIMEOUT);
    let builder = builder.connect_timeout(TIMEOUT / 2).user_agent("agent-monitor");
    builder.build().map_err(|error| Failure::Permanent(cause(error)))
}

/// Makes one attempt at delivery.
pub async fn send(
    channel: &dyn Channel,
    client: &Client,
    notification: &Notification,
) -> Result<(), Failure> {
    let request = channel.request(client, notification)?;
    let mut response = request.send().await.map_err(|error| match error {
        _ if error.is_connect() => Failure::Temporary(format!("no connection: {}", cause(error))),
        // The notification may have arrived, and another attempt would then notify twice.
        _ if error.is_timeout() => Failure::Permanent(format!("no answer in {TIMEOUT:?}")),
        _ => Failure::Temporary(cause(error)),
    })?;
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    if let Some(failure) = channel.on_error_status(status) {
        return Err(failure);
    }
    let start = response.chunk().await.ok().flatten().unwrap_or_default();
    let said = String::from_utf8_lossy(&start).replace(char::is_control, " ");
    let said: String = said.trim().chars().take(EXCERPT_CHARS).collect();
    let answer = format!("it answered {status}{}{said}", if said.is_empty() { "" } else { ": " });
    Err(match status {
        StatusCode::TOO_MANY_REQUESTS => Failure::Temporary(answer),
        _ if status.is_server_error() => Failure::Temporary(answer),
        _ => Failure::Permanent(answer),
    })
}

fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
