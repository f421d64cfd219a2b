//! Chooses how a phone reaches this machine, and which settings that takes.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, anyhow, bail, ensure};
use model::Reach;
use url::Url;

use super::{cloudflare, console::say, tailscale};
use crate::{addresses, settings::Settings};

const EVERYWHERE: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
const PUBLIC_NTFY: &str = "https://ntfy.sh";
pub const NTFY_KEY: &str = "ntfy_url";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Way {
    /// From anywhere, with `tailscale serve`
    Tailscale,
    /// From anywhere, through a tunnel that already leads to this server's port
    Cloudflare,
    /// On your own network, with notifications through ntfy
    Lan,
}

pub struct Route {
    /// Completes "Your phone will reach this machine …".
    pub description: &'static str,
    pub address: String,
    /// The keys that must change in `config.toml`.
    pub settings: Vec<(&'static str, String)>,
    /// The key that must be removed from `config.toml`, since it belongs to another [`Way`].
    pub outdated: Option<&'static str>,
    /// The `tailscale serve` command to run. `None` if Tailscale is not used, or already serves us.
    pub serve: Option<tailscale::Serve>,
    /// Whether notifications go through ntfy. Browsers allow no Web Push over plain HTTP.
    pub uses_ntfy: bool,
}

impl Route {
    /// Every key that the route sets or removes.
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.settings.iter().map(|(key, _)| *key).chain(self.outdated)
    }

    fn public(description: &'static str, address: String, settings: &Settings) -> Self {
        let is_set = settings.public_url.as_ref().is_some_and(|url| origin(url) == address);
        let settings = Vec::from_iter((!is_set).then(|| ("public_url", address.clone())));
        Self { description, address, settings, outdated: None, serve: None, uses_ntfy: false }
    }
}

fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

pub async fn choose(
    settings: &Settings,
    way: Option<Way>,
    ntfy_server: Option<&Url>,
) -> Result<Route> {
    let mut route = find(settings, way).await?;
    add_ntfy(&mut route, settings, ntfy_server)?;
    Ok(route)
}

async fn find(settings: &Settings, way: Option<Way>) -> Result<Route> {
    ensure!(settings.port != 0, "a phone needs the same port each time; set port to other than 0");
    let by_tailscale = async || -> Result<Option<Route>> {
        let Some((address, serve)) = tailscale::plan(settings).await? else { return Ok(None) };
        Ok(Some(Route { serve, ..Route::public("through Tailscale", address, settings) }))
    };
    let by_cloudflare = || -> Result<Option<Route>> {
        let address = cloudflare::address(settings)?;
        Ok(address.map(|url| Route::public("through your Cloudflare tunnel", url, settings)))
    };
    match way {
        Some(Way::Tailscale) => return by_tailscale().await?.context("Tailscale is not installed"),
        Some(Way::Cloudflare) => return by_cloudflare()?.context("cloudflared has no config.yml"),
        Some(Way::Lan) => return local_network(settings),
        None => {}
    }
    // An address that the person has chosen is kept. For a Tailscale address, we must still check
    // that Tailscale serves it.
    let is_tailscale = |url: &Url| url.domain().is_some_and(|name| name.ends_with(".ts.net"));
    if let Some(url) = settings.public_url.as_ref().filter(|url| !is_tailscale(url)) {
        let route = Route::public("by its public_url", origin(url), settings);
        return Ok(Route { uses_ntfy: url.scheme() != "https", ..route });
    }
    match by_tailscale().await {
        Ok(Some(route)) => return Ok(route),
        // Falling back would open the port to the whole network, just because Tailscale is off.
        Err(error) if settings.public_url.is_some() => return Err(error),
        Err(error) => say!("Not using Tailscale: {error:#}.\n"),
        Ok(None) => {}
    }
    match by_cloudflare() {
        Ok(Some(route)) => return Ok(route),
        Err(error) => say!("Not using Cloudflare: {error:#}.\n"),
        Ok(None) => {}
    }
    let ips = addresses::ips(network_host(settings).unwrap_or(EVERYWHERE));
    if let Some(ip) = ips.into_iter().find(|ip| addresses::is_on_the_internet(*ip)) {
        bail!(
            "this machine's address {ip} is on the internet, where plain HTTP is not safe; \
             install Tailscale or a tunnel, or give --way lan if a firewall protects it"
        );
    }
    local_network(settings)
}

/// The setting `host`, if it is an address that other machines can reach.
pub fn network_host(settings: &Settings) -> Option<IpAddr> {
    settings.host.parse::<IpAddr>().ok().filter(|ip| !ip.is_loopback())
}

fn local_network(settings: &Settings) -> Result<Route> {
    let host = network_host(settings);
    let found =
        addresses::find(settings, SocketAddr::new(host.unwrap_or(EVERYWHERE), settings.port));
    let mut direct = found.iter().filter(|address| address.reach != Reach::Public);
    let address = found.iter().find(|address| address.reach == Reach::Lan).or(direct.next());
    Ok(Route {
        description: "on your own network, where others can read its traffic",
        address: address.context("this machine has no network address")?.url.clone(),
        settings: Vec::from_iter(host.is_none().then(|| ("host", EVERYWHERE.to_string()))),
        // If `public_url` stayed, links in notifications would still lead to that address.
        outdated: settings.public_url.is_some().then_some("public_url"),
        serve: None,
        uses_ntfy: true,
    })
}

/// The address of the ntfy topic that is set.
pub fn ntfy_topic(settings: &Settings) -> Option<Url> {
    let mut services = settings.notifications.services.all().into_iter();
    services.find(|service| service.setting() == Some(NTFY_KEY))?.subscription_link()
}

/// Adds a topic that no one can guess, if the route needs one and none is set, or if the topic that
/// is set is not on the `server` that was asked for.
fn add_ntfy(route: &mut Route, settings: &Settings, server: Option<&Url>) -> Result<()> {
    ensure!(
        server.is_none_or(|server| matches!(server.scheme(), "http" | "https")),
        "--ntfy-server must start with https://"
    );
    let is_on = |topic: &Url, server: &Url| {
        let root = topic.path().rsplit_once('/').unwrap_or_default().0;
        topic.origin() == server.origin() && root == server.path().trim_end_matches('/')
    };
    let needs_topic = match ntfy_topic(settings) {
        Some(topic) => server.is_some_and(|server| !is_on(&topic, server)),
        None => route.uses_ntfy,
    };
    if needs_topic {
        let mut random = [0; 12];
        getrandom::fill(&mut random).map_err(|error| anyhow!("no randomness: {error}"))?;
        let server = server.map_or(PUBLIC_NTFY, Url::as_str).trim_end_matches('/');
        route.settings.push((NTFY_KEY, format!("{server}/agents-{}", hex::encode(random))));
    }
    Ok(())
}

/// Whether a proxy's target, such as `http://localhost:8797`, is this server.
pub fn is_own_address(target: &str, settings: &Settings) -> bool {
    let own_hosts = ["localhost", "127.0.0.1", "[::1]", &settings.host];
    Url::parse(target).is_ok_and(|url| {
        url.port_or_known_default() == Some(settings.port)
            && url.host_str().is_some_and(|host| own_hosts.contains(&host))
            && matches!(url.path(), "" | "/")
    })
}
