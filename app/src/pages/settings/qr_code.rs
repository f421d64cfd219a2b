//! A QR code with the address that it leads to.

use leptos::prelude::*;

/// The children say what the code holds.
#[component]
pub fn QrCode(svg: String, children: Children) -> impl IntoView {
    view! {
        <figure>
            <div role="img" aria-label="QR code" inner_html=svg></div>
            <figcaption>{children()}</figcaption>
        </figure>
    }
    .into_any()
}
