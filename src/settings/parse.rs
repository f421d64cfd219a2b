//! Turns a setting's text into its value. An error never quotes text that could be a secret.

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, anyhow, bail, ensure};
use launch::Launcher;
use monitor::{SessionFilter, Watch};
use tmux::Socket;
use tracing::Level;
use url::Url;

use crate::folders::Folders;

pub fn host(text: &str) -> Result<String> {
    let bare = text.trim_start_matches('[').trim_end_matches(']');
    let is_name = bare.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    ensure!(
        is_name || bare.parse::<std::net::IpAddr>().is_ok(),
        "{text:?} is no address or host name; the port is a setting of its own"
    );
    Ok(bare.to_owned())
}

pub fn port(text: &str) -> Result<u16> {
    text.parse().map_err(|_| anyhow!("{text:?} is not a port number, from 0 to 65535"))
}

pub fn idle_time(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().filter(|seconds| (1..=86_400).contains(seconds));
    let error = || anyhow!("{text:?} is not a number of seconds, from 1 to 86400");
    seconds.map(Duration::from_secs).ok_or_else(error)
}

pub fn days(text: &str) -> Result<Duration> {
    let days = text.parse().ok().filter(|days: &u64| (1..=365).contains(days));
    let error = || anyhow!("{text:?} is not a number of days, from 1 to 365");
    days.map(|days| Duration::from_secs(days * 86_400)).ok_or_else(error)
}

/// Returns the number of bytes.
pub fn mebibytes(text: &str) -> Result<u64> {
    let size = text.parse().ok().filter(|size: &u64| (1..=1 << 20).contains(size));
    let error = || anyhow!("{text:?} is not a number of MiB, from 1 to 1048576");
    size.map(|size| size << 20).ok_or_else(error)
}

pub fn public_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url =
        url.ok_or_else(|| anyhow!("{text:?} is not an address like https://box.example.com"))?;
    ensure!(
        url.path() == "/" && url.query().is_none(),
        "{text:?} has a path, but the app must be at the root of its host"
    );
    Ok(url)
}

pub fn path(text: &str) -> Result<PathBuf> {
    Ok(Folders::find()?.expand(text))
}

pub fn socket(text: &str) -> Result<Socket> {
    Ok(Socket::from_setting(&path(text)?.to_string_lossy()))
}

pub fn nats_url(text: &str) -> Result<String> {
    let known = |url: &Url| ["nats", "tls", "ws", "wss"].contains(&url.scheme()) && url.has_host();
    let url = Url::parse(text).ok().filter(known);
    let url =
        url.ok_or_else(|| anyhow!("it is not an address like tls://nats.example.com:4222"))?;
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "it has a credential, which every invite would pass on; the fleet has users of its own"
    );
    Ok(text.to_owned())
}

pub fn glob(text: &str) -> Result<String> {
    SessionFilter::new(&[text.to_owned()], &[])?;
    Ok(text.to_owned())
}

pub fn switch(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => bail!("{text:?} is neither on (1, true) nor off (0, false)"),
    }
}

pub fn watch(text: &str) -> Result<Watch> {
    match text.to_lowercase().as_str() {
        "auto" => Ok(Watch::Auto),
        "poll" => Ok(Watch::Poll),
        _ => bail!("{text:?} is neither auto nor poll"),
    }
}

pub fn log_level(text: &str) -> Result<Level> {
    let levels = [Level::ERROR, Level::WARN, Level::INFO, Level::DEBUG];
    let level = levels.into_iter().find(|level| level.as_str().eq_ignore_ascii_case(text));
    level.ok_or_else(|| anyhow!("{text:?} is none of error, warn, info and debug"))
}

pub fn launcher(text: &str) -> Result<Launcher> {
    Ok(Launcher::parse(text, &Folders::find()?.home)?)
}
