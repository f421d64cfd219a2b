//! Works out where a browser can reach the server.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use model::{Address, Addresses, Reach};

use crate::settings::Settings;

/// Bridges to containers and virtual machines, which no phone is on.
const VIRTUAL_INTERFACES: [&str; 7] =
    ["docker", "br-", "veth", "virbr", "vmnet", "bridge", "podman"];

/// VPNs, which a phone is less likely to be on than the machine's own network.
const TUNNELS: [&str; 5] = ["tun", "utun", "wg", "ppp", "ipsec"];

/// Every address that can work for a server that listens on `bound`, the most useful first.
pub fn find(settings: &Settings, bound: SocketAddr) -> Vec<Address> {
    finder(settings, bound).all()
}

/// Like [`find`], but looks the addresses up again each time that the server asks for them.
pub fn finder(settings: &Settings, bound: SocketAddr) -> Addresses {
    let scheme = if settings.tls().is_some() { "https" } else { "http" };
    let direct = move |ip| Address {
        reach: reach(ip),
        url: format!("{scheme}://{}", SocketAddr::new(ip, bound.port())),
    };
    let public = settings.public_url.as_ref();
    let public =
        public.map(|url| Address { reach: Reach::Public, url: url.origin().ascii_serialization() });
    Addresses::new(move || {
        let own = ips(bound.ip()).into_iter().map(direct);
        let mut addresses: Vec<Address> = public.clone().into_iter().chain(own).collect();
        addresses.sort_by_key(|address| address.reach);
        addresses
    })
}

/// Whether anyone on the internet may be able to reach `ip`.
pub fn is_on_the_internet(ip: IpAddr) -> bool {
    let is_local = match ip {
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || ip.is_documentation(),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    };
    reach(ip) == Reach::Lan && !is_local
}

/// The addresses of this machine at which a server that listens on `bound` answers.
pub fn ips(bound: IpAddr) -> Vec<IpAddr> {
    if !bound.is_unspecified() {
        return vec![bound];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let is_tunnel = |name: &str| TUNNELS.iter().any(|start| name.starts_with(start));
    interfaces
        .sort_by_key(|interface| (is_on_the_internet(interface.ip()), is_tunnel(&interface.name)));
    interfaces
        .into_iter()
        .filter(|interface| !VIRTUAL_INTERFACES.iter().any(|name| interface.name.starts_with(name)))
        .filter(|interface| {
            interface.ip().is_ipv4() && !interface.is_link_local() && !interface.is_loopback()
        })
        .map(|interface| interface.ip())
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
