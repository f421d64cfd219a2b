//! Works out where a browser can reach the server.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use model::{Address, Reach};

use crate::settings::Settings;

/// Bridges to containers and virtual machines, which no phone is on.
const VIRTUAL_INTERFACES: [&str; 7] =
    ["docker", "br-", "veth", "virbr", "vmnet", "bridge", "podman"];

/// Every address that can work for a server that listens on `bound`, the most useful first.
pub fn find(settings: &Settings, bound: SocketAddr) -> Vec<Address> {
    let scheme = if settings.tls.is_some() { "https" } else { "http" };
    let direct = |ip| Address {
        reach: reach(ip),
        url: format!("{scheme}://{}", SocketAddr::new(ip, bound.port())),
    };
    let public = settings
        .public_url
        .iter()
        .map(|url| Address { reach: Reach::Public, url: url.origin().ascii_serialization() });
    let mut addresses: Vec<Address> =
        public.chain(ips(bound.ip()).into_iter().map(direct)).collect();
    addresses.sort_by_key(|address| address.reach);
    addresses
}

/// The addresses of this machine at which a server that listens on `bound` answers.
pub fn ips(bound: IpAddr) -> Vec<IpAddr> {
    if !bound.is_unspecified() {
        return vec![bound];
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    interfaces
        .filter(|it| !VIRTUAL_INTERFACES.iter().any(|name| it.name.starts_with(name)))
        .filter(|it| it.ip().is_ipv4() && !it.is_link_local() && !it.is_loopback())
        .map(|it| it.ip())
        .chain([Ipv4Addr::LOCALHOST.into()])
        .collect()
}

fn reach(ip: IpAddr) -> Reach {
    match ip {
        _ if ip.is_loopback() => Reach::Loopback,
        IpAddr::V4(ip) if matches!(ip.octets(), [100, 64..=127, ..]) => Reach::Tailscale,
        _ => Reach::Lan,
    }
}
