//! Puts `tailscale serve` in front of the server, on a port that Tailscale does not use yet.

use std::{
    collections::HashMap,
    io::ErrorKind,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, de::DeserializeOwned, de::IgnoredAny};
use tokio::{process::Command, time::timeout};

use super::{Step, route::is_own_address};
use crate::settings::Settings;

/// The second path is for the Mac app, which by default puts no command on `PATH`.
const PROGRAMS: [&str; 2] = ["tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale"];

const TIMEOUT: Duration = Duration::from_secs(10);

/// The part of `tailscale status --json` that matters here.
#[derive(Deserialize)]
struct Status {
    #[serde(rename = "BackendState")]
    state: String,
    #[serde(rename = "Self")]
    node: Option<Node>,
}

#[derive(Deserialize)]
struct Node {
    #[serde(rename = "DNSName")]
    name: String,
}

/// The part of `tailscale serve status --json` that matters here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Served {
    #[serde(rename = "TCP")]
    ports: HashMap<u16, Port>,
    /// The sites, keyed by `host:port`.
    web: HashMap<String, Site>,
    /// What a `tailscale serve` that runs in some terminal is serving.
    foreground: HashMap<String, Served>,
    /// The sites that are open to the whole internet, by `host:port`.
    allow_funnel: HashMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
struct Port {
    #[serde(default, rename = "HTTPS")]
    https: bool,
}

#[derive(Deserialize)]
struct Site {
    /// The site's handlers, keyed by path.
    #[serde(default, rename = "Handlers")]
    handlers: HashMap<String, Handler>,
}

#[derive(Deserialize)]
struct Handler {
    #[serde(default, rename = "Proxy")]
    proxy: String,
}

impl Served {
    async fn read(program: &str) -> Result<Self> {
        // If nothing is served, Tailscale prints `null` or `{}`.
        let served: Option<Option<Self>> = query(program, &["serve", "status", "--json"]).await?;
        Ok(served.flatten().unwrap_or_default())
    }

    fn is_taken(&self, port: u16) -> bool {
        self.ports.contains_key(&port)
            || self.allow_funnel.keys().any(|site| site.ends_with(&format!(":{port}")))
            || self.foreground.values().any(|other| other.is_taken(port))
    }

    /// Where the root of an HTTPS site leads.
    fn target(&self, host: &str, port: u16) -> Option<&str> {
        self.ports.get(&port).filter(|port| port.https)?;
        Some(&self.web.get(&format!("{host}:{port}"))?.handlers.get("/")?.proxy)
    }
}

/// The command that makes Tailscale serve us.
pub struct Serve {
    program: &'static str,
    host: String,
    port: u16,
    target: String,
}

/// The server's address on the tailnet, and the command that must still be run, if any. Returns
/// `None` if Tailscale is not installed.
pub async fn plan(settings: &Settings) -> Result<Option<(String, Option<Serve>)>> {
    for program in PROGRAMS {
        let Some(Status { state, node }) = query(program, &["status", "--json"]).await? else {
            continue;
        };
        ensure!(state == "Running", "its state is {state}; connect it with `tailscale up`");
        let host = node.map(|node| node.name.trim_end_matches('.').to_owned());
        let host = host.filter(|host| !host.is_empty());
        let host = host.context("this machine has no name there; switch on MagicDNS")?;
        let served = Served::read(program).await?;
        let is_ours = |&port: &u16| {
            served.target(&host, port).is_some_and(|target| is_own_address(target, settings))
        };
        let ours = served.ports.keys().copied().filter(is_ours).min();
        let free = || [443].into_iter().chain(8443..8543).find(|&port| !served.is_taken(port));
        let port = ours.or_else(free).context("it has no free port to serve on")?;
        let address = format!("https://{host}:{port}");
        let address = address.strip_suffix(":443").unwrap_or(&address).to_owned();
        let serve = ours.is_none().then(|| Serve { program, host, port, target: target(settings) });
        return Ok(Some((address, serve)));
    }
    Ok(None)
}

/// The address at which Tailscale reaches the server. Tailscale must not verify our certificate,
/// which would not name that address.
fn target(settings: &Settings) -> String {
    let scheme = if settings.tls().is_some() { "https+insecure" } else { "http" };
    let ip = settings.host.parse::<IpAddr>().ok().filter(|ip| !ip.is_unspecified());
    let address = SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), settings.port);
    format!("{scheme}://{address}")
}

impl Serve {
    pub(super) fn step(&self) -> Step {
        let Self { program, port, target, .. } = self;
        Step {
            what: format!("Run: {program} serve --bg --https={port} {target}"),
            undo: format!("{program} serve --https={port} off"),
            question: "Run `tailscale serve`?",
        }
    }

    /// Runs the command on our own terminal, because Tailscale may print a link that switches HTTPS
    /// on, and then wait.
    pub async fn apply(&self) -> Result<()> {
        let Self { program, host, port, target } = self;
        let mut serve = Command::new(program);
        serve.args(["serve", "--bg", &format!("--https={port}"), target]).stdin(Stdio::null());
        ensure!(
            serve.status().await?.success(),
            "`tailscale serve` failed; if access was denied, run `sudo tailscale set --operator=$USER`"
        );
        // The command also exits with success when it has only said that HTTPS must be switched on
        // first.
        ensure!(
            Served::read(program).await?.target(host, *port).is_some(),
            "Tailscale is not serving it yet; switch on HTTPS certificates in its admin console, \
             under DNS, and run this again"
        );
        Ok(())
    }
}

/// Runs a command that prints JSON. Returns `None` if there is no such program.
async fn query<T: DeserializeOwned>(program: &str, arguments: &[&str]) -> Result<Option<T>> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let shown = format!("`tailscale {}`", arguments.join(" "));
    let output = timeout(TIMEOUT, command.output()).await;
    let output = match output.ok().with_context(|| format!("{shown} did not answer"))? {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        output => output.with_context(|| format!("can't run {shown}"))?,
    };
    if !output.status.success() {
        bail!("{shown} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    }
    serde_json::from_slice(&output.stdout).with_context(|| format!("can't read {shown}")).map(Some)
}
