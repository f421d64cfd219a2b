//! What the service worker shows for a page that can't be reached. It holds no data.

use leptos::prelude::*;

#[component]
pub fn OfflinePage() -> impl IntoView {
    view! {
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
    }
    .into_any()
}
