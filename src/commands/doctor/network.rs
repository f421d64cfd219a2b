//! Checks of the way from a phone to the server.

use std::{
    net::{Ipv4Addr, ToSocketAddrs},
    time::Duration,
};

use anyhow::{Result, ensure};
use model::{Address, Reach};
use server::bodies::{Description, Done};

use super::Finding;
use crate::{addresses, listening, settings::Settings};

const TIMEOUT: Duration = Duration::from_secs(5);

pub fn server(settings: &Settings, running: Option<&Description>) -> Finding {
    let ours = env!("CARGO_PKG_VERSION");
    match running {
        Some(Description { version, .. }) if version == ours => {
            Finding::Fine(format!("{version} is running"))
        }
        Some(Description { version, .. }) => Finding::note(
            format!("{version} is running, but this is {ours}"),
            "restart it; for a service, run `agent-monitor service install` with the same flags as before",
        ),
        None => match listening::bind(settings) {
            Ok(_) => Finding::note(
                format!("not running, so some checks are left out; port {} is free", settings.port),
                "run `agent-monitor`, or `agent-monitor service install`",
            ),
            Err(error) => Finding::of(error, "check the host and port settings"),
        },
    }
}

/// The running server's addresses, or else the addresses that a server would have if it started.
pub fn addresses(settings: &Settings, running: Option<&Description>) -> Vec<Address> {
    if let Some(running) = running {
        return running.addresses.clone();
    }
    let bound = (settings.host.as_str(), settings.port).to_socket_addrs();
    let bound = bound.ok().and_then(|mut all| all.next());
    addresses::find(settings, bound.unwrap_or((Ipv4Addr::LOCALHOST, settings.port).into()))
}

pub fn reach(addresses: &[Address]) -> Finding {
    let urls = addresses.iter().map(|address| &*address.url).collect::<Vec<_>>().join(", ");
    if addresses.iter().any(|address| address.reach != Reach::Loopback) {
        return Finding::Fine(urls);
    }
    Finding::note(
        format!("only {urls}, which a phone can't reach"),
        "run `agent-monitor setup`; or on your own Wi-Fi, use --host 0.0.0.0; from anywhere, `tailscale serve` and --public-url",
    )
}

pub async fn https(settings: &Settings, addresses: &[Address], running: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Err(error) = listening::load_tls(settings).await {
        let fix = "give a certificate chain and its own key, both in PEM";
        findings.push(Finding::problem(format!("{error:#}"), fix));
    }
    let public = addresses.iter().find(|address| address.reach == Reach::Public);
    if let Some(Address { url, .. }) = public.filter(|_| running)
        && let Err(error) = probe(url).await
    {
        findings.push(Finding::problem(
            format!("{url} does not lead to Agent Monitor from here: {}", error.root_cause()),
            "check the public_url setting, that the tunnel or proxy is running, and its certificate",
        ));
    }
    if findings.is_empty() {
        findings.push(match addresses.iter().find(|address| address.url.starts_with("https:")) {
            Some(Address { url, reach: Reach::Public }) => Finding::Fine(url.clone()),
            Some(_) => Finding::note(
                "on, but phones are given an IP address, which a certificate rarely names",
                "set --public-url to the name in the certificate",
            ),
            None => Finding::note(
                "off: others on the network can read the traffic, and Web Push can't work",
                "put `tailscale serve` or a tunnel in front, and give its address as --public-url",
            ),
        });
    }
    findings
}

/// Checks that `url` leads to an Agent Monitor, without sending a credential.
async fn probe(url: &str) -> Result<()> {
    let client = reqwest::Client::builder().timeout(TIMEOUT).build()?;
    let response = client.get(format!("{url}/healthz")).send().await?;
    let status = response.status();
    let is_ours = response.json().await.is_ok_and(|answer: Done| answer.ok);
    ensure!(is_ours, "something else answers, with {status}");
    Ok(())
}
