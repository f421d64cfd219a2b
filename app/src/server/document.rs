//! The HTML document around the app.

use axum::{
    http::{HeaderValue, header, request::Parts},
    response::{Html, IntoResponse},
};
use leptos::{
    attr::custom::custom_attribute,
    nonce::{Nonce, use_nonce},
    prelude::*,
};
use leptos_axum::ResponseOptions;

use crate::{
    App,
    pages::{OfflinePage, SignInForm, SignInPage},
};

/// The offline page's Content-Security-Policy, which lets the page ask whether the server is back.
pub const OFFLINE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
     img-src 'self'; manifest-src 'self'; connect-src 'self'; base-uri 'none'; \
     frame-ancestors 'none'";

/// The script is inlined in each page, since no request can carry the device's key until the script
/// has run.
const DEVICE_KEY_SCRIPT: &str = include_str!("../../../frontend/device-key.js");

const FIRST_SOCKET_SCRIPT: &str = include_str!("../../../frontend/first-socket.js");

/// The document of a signed-in device, which hydrates.
pub fn shell(options: LeptosOptions) -> impl IntoView {
    set_policy();
    let assets = options.site_pkg_dir.to_string();
    let has_socket = with_context(|request: &Parts| request.uri.path() != "/unlock") == Some(true);
    view! {
        <Document assets=assets.clone() body=|| App().into_any()>
            <script nonce=use_nonce() data-page="app" inner_html=DEVICE_KEY_SCRIPT></script>
            {has_socket.then(|| view! { <script nonce=use_nonce() inner_html=FIRST_SOCKET_SCRIPT></script> })}
            <script type="module" nonce=use_nonce() inner_html=boot_script(&assets)></script>
            <AutoReload options />
        </Document>
    }
}

/// The page that a signed-out browser gets, whatever address it asked for.
pub fn sign_in_page(build: &str, form: SignInForm) -> impl IntoResponse + use<> {
    public_page(|nonce| {
        render_alone(|| {
            provide_context(form);
            let script =
                move || view! { <script nonce=nonce inner_html=DEVICE_KEY_SCRIPT></script> };
            view! { <Document assets=format!("pkg/{build}") body=|| SignInPage().into_any()>{script()}</Document> }.into_any()
        })
    })
}

/// A page that loads `address` again with the browser's key, or with an empty key if the browser
/// has none.
pub fn key_page(address: &str) -> impl IntoResponse + use<> {
    let mark = if address.contains('?') { '&' } else { '?' };
    let refresh = format!("0;url={address}{mark}deviceKey=");
    public_page(|nonce| {
        let page = view! {
            <!DOCTYPE html>
            <meta name="color-scheme" content="dark light" />
            <title>"Agent Monitor"</title>
            <link rel="icon" href="/icon.svg" />
            <script nonce=nonce data-page="key" inner_html=DEVICE_KEY_SCRIPT></script>
            <noscript inner_html=view! { <meta http-equiv="refresh" content=refresh /> }.to_html()></noscript>
        };
        page.to_html()
    })
}

/// A page that holds no data. `html` is given a nonce, and only a script with that nonce may run.
fn public_page<F: FnOnce(String) -> String>(
    html: F,
) -> ([(header::HeaderName, String); 1], Html<String>) {
    let nonce = Nonce::new().to_string();
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'self'; img-src 'self'; \
         manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(html(nonce)))
}

/// The page that the service worker keeps, and shows when the server can't be reached.
pub fn offline_page(build: &str) -> String {
    let (assets, script) = (format!("pkg/{build}"), format!("/pkg/{build}/offline.js"));
    render_alone(|| {
        view! { <Document assets body=|| OfflinePage().into_any()><script type="module" src=script></script></Document> }.into_any()
    })
}

/// Renders a document with no request and no services, so that it can't show any data.
fn render_alone(document: impl FnOnce() -> AnyView) -> String {
    let owner = Owner::new_root(None);
    let html = owner.with(|| document().to_html());
    owner.unset_with_forced_cleanup();
    html
}

/// `assets` is the folder of this build's files. The children are the head's scripts.
#[component]
fn Document(
    assets: String,
    body: fn() -> AnyView,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let scheme = |name| custom_attribute("media", format!("(prefers-color-scheme: {name})"));
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta
                    name="viewport"
                    content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content"
                />
                <meta name="color-scheme" content="dark light" />
                <meta name="theme-color" content="#101114" {..scheme("dark")} />
                <meta name="theme-color" content="#f3f4f6" {..scheme("light")} />
                <title>"Agent Monitor"</title>
                <link rel="icon" href="/icon.svg" />
                <link rel="apple-touch-icon" href="/apple-touch-icon.png" />
                // Without its cookie, a proxy such as Cloudflare Access refuses the manifest.
                <link rel="manifest" href="/manifest.webmanifest" crossorigin="use-credentials" />
                <link rel="stylesheet" href=format!("/{assets}/agent-monitor.css") />
                {children.map(|scripts| scripts())}
            </head>
            <body>{body()}</body>
        </html>
    }
}

/// The script that loads the wasm. Leptos's `HydrationScripts` would preload the wasm, which on a
/// slow link holds up the style sheet and so the first view. A module script runs only once the
/// style sheet has arrived. The wasm then compiles while its bindings load.
///
/// A browser offers to install the app once, and may do so before the wasm has loaded. So this
/// script keeps that event.
fn boot_script(assets: &str) -> String {
    // cargo-leptos gives the file another name.
    let suffix = if option_env!("LEPTOS_OUTPUT_NAME").is_some() { "" } else { "_bg" };
    format!(
        "addEventListener('beforeinstallprompt', (event) => (window.installPrompt = event)); \
         const wasm = WebAssembly.compileStreaming(fetch('/{assets}/agent-monitor{suffix}.wasm')); \
         import('/{assets}/agent-monitor.js') \
           .then((app) => app.default({{ module_or_path: wasm }}).then(() => app.hydrate()));"
    )
}

fn set_policy() {
    let (Some(response), Some(nonce)) = (use_context::<ResponseOptions>(), use_nonce()) else {
        return;
    };
    // `cargo leptos watch` announces a rebuild on a socket of its own.
    let reload = if std::env::var_os("LEPTOS_WATCH").is_some() { " ws:" } else { "" };
    // Style attributes carry the terminal's colours, and `data:` images are the icons.
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; \
         manifest-src 'self'; connect-src 'self'{reload}; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    );
    if let Ok(policy) = HeaderValue::try_from(policy) {
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy);
    }
}
