//! A new pairing code, to scan or to type.

use leptos::prelude::*;
use model::{Address, PairingCode, Reach, Rights};
use qrcode::{QrCode, render::svg};
use url::{Host, Url};

use super::page::section;

/// `origin` is where the asking browser has the app, which is known to work.
pub fn view(code: &PairingCode, origin: Option<String>, addresses: &[Address]) -> AnyView {
    let mut urls = Vec::from_iter(origin.filter(|origin| !is_loopback(origin)));
    let others = addresses.iter().filter(|it| it.reach != Reach::Loopback);
    urls.extend(Vec::from_iter(others.map(|it| it.url.clone()).filter(|url| !urls.contains(url))));

    let picture = |url: &String| {
        let svg = QrCode::new(code.link(url)).ok()?.render::<svg::Color>().build();
        let drawing = svg[svg.find("<svg")?..].to_owned();
        Some(view! {
            <figure>
                <div role="img" aria-label="QR code" inner_html=drawing></div>
                <figcaption>{url.clone()}</figcaption>
            </figure>
        })
    };
    let unreachable = urls.is_empty().then_some(
        "A phone can't reach this address. On your own Wi-Fi, start the server with --host 0.0.0.0. \
         From anywhere, put Tailscale or a tunnel in front, and give --public-url.",
    );
    let device = if code.rights == Rights::ReadOnly { "read-only device" } else { "device" };
    let minutes = access::CODE_LIFETIME.as_secs() / 60;
    let content = view! {
        <div class="invitation">
            <output aria-label="Pairing code">{code.code.clone()}</output>
            <p class="hint">{format!("Type or scan it. It signs in one {device}, within {minutes} minutes.")}</p>
            {urls.iter().filter_map(picture).collect_view()}
            {unreachable.map(|text| view! { <p class="hint">{text}</p> })}
        </div>
    };
    section("invitation", "New device", content.into_any())
}

fn is_loopback(origin: &str) -> bool {
    Url::parse(origin).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    })
}
