//! Pages that the server renders once, with no wasm behind them.

use leptos::prelude::*;

use super::page::head;

/// Their Content-Security-Policy. `data:` images are the icons.
pub const PLAIN_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
     img-src 'self' data:; manifest-src 'self'; connect-src 'self'; form-action 'self'; \
     base-uri 'none'; frame-ancestors 'none'";

/// A whole document around `body`. `script` is one of the public files.
pub fn plain_page(build: &str, script: &str, body: AnyView) -> String {
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                {head(&format!("pkg/{build}"))}
                <script type="module" src=format!("/pkg/{build}/{script}")></script>
            </head>
            <body>{body}</body>
        </html>
    }
    .to_html()
}

/// What the service worker shows for a page that can't be reached. It holds no data.
pub fn offline_page(build: &str) -> String {
    let body = view! {
        <main class="sign-in offline">
            <img src="/icon.svg" alt="" />
            <h1>"No connection"</h1>
            <p>"Agent Monitor can't be reached. This page carries on as soon as it can."</p>
            <ul>
                <li>"Is this device online, and on your Wi-Fi or Tailscale?"</li>
                <li>"Is the computer awake?"</li>
                <li>"Is " <code>"agent-monitor"</code> " running there, and any tunnel too?"</li>
            </ul>
            <a class="button" href="">"Try again"</a>
        </main>
    };
    plain_page(build, "offline.js", body.into_any())
}
