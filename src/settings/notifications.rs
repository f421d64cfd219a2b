//! The settings of the notifier.

use std::time::Duration;

use anyhow::{Result, anyhow};
use notify::{Ntfy, policy::Timing};
use url::Url;

use super::{sources::Sources, switch, token};

/// A day: any longer is a mistake.
const LONGEST: Duration = Duration::from_secs(24 * 60 * 60);

/// What is left at its default is for the server to fill in.
pub fn read(sources: &Sources) -> Result<notify::Config> {
    let mut ntfy =
        sources.one("ntfy_url", |text| Ntfy::new(url(text)?).map_err(|it| anyhow!(it)))?;
    let (ntfy_token, actions) =
        (sources.one("ntfy_token", token)?, sources.one("ntfy_actions", switch)?);
    if let Some(ntfy) = &mut ntfy {
        (ntfy.token, ntfy.actions) = (ntfy_token, actions.unwrap_or(false));
    }
    let usual = Timing::default();
    Ok(notify::Config {
        ntfy,
        webhook: sources.one("webhook_url", url)?,
        push_services: sources.list("push_services", url)?,
        timing: Timing {
            delay: sources.one("notify_delay", seconds)?.unwrap_or(usual.delay),
            desk_idle: sources.one("notify_desk_idle", seconds)?.unwrap_or(usual.desk_idle),
            long_work: sources.one("notify_long_work", seconds)?.unwrap_or(usual.long_work),
        },
        names_only: sources.one("notify_names_only", switch)?.unwrap_or(false),
        ..notify::Config::default()
    })
}

/// The error leaves the text out, since such an address is a secret.
fn url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| anyhow!("it must be a whole address, starting with https:// or http://"))
}

fn seconds(text: &str) -> Result<Duration> {
    let number = text.trim_end_matches('s').trim().parse().ok();
    let time = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| *time <= LONGEST).ok_or_else(|| {
        anyhow!("{text:?} is not a number of seconds, from 0 to {}", LONGEST.as_secs())
    })
}
