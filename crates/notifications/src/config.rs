//! The notifier's settings. The binary flattens [`Config`] into its own settings.

use std::time::Duration;

use model::Addresses;
use url::Url;

use crate::{Services, policy::Timing};

/// The longest time that a setting may have. Anything over a day is a mistake.
const MAX_DURATION: Duration = Duration::from_secs(24 * 60 * 60);

/// The settings, and what the notifier must know about the server.
#[derive(Clone, clap::Args)]
pub struct Config {
    #[command(flatten)]
    pub services: Services,
    #[command(flatten)]
    pub timing: Timing,
    /// Keep commands and output out of notifications
    #[arg(long = "notify-names-only")]
    pub names_only: bool,
    /// Web Push services besides the main browsers'
    #[arg(long, value_name = "URLS", value_parser = url)]
    pub push_services: Vec<Url>,
    /// Whether the server refuses every action, so that notifications get no buttons.
    #[arg(skip)]
    pub server_is_read_only: bool,
    /// This machine's name.
    #[arg(skip)]
    pub machine: String,
    /// Links in notifications lead to the best of these.
    #[arg(skip)]
    pub addresses: Addresses,
}

/// Parses an HTTP address. The error leaves the text out, since such an address is a secret.
pub(crate) fn url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("it must be a whole address, starting with https:// or http://")
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let number = text.trim_end_matches('s').trim().parse().ok();
    let time = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| *time <= MAX_DURATION).ok_or_else(|| {
        format!("{text:?} is not a number of seconds, from 0 to {}", MAX_DURATION.as_secs())
    })
}
