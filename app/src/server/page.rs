//! Renders a whole page for one request.

use axum::http::{HeaderValue, StatusCode, header, request::Parts};
use leptos::{nonce::use_nonce, prelude::*, tachys::reactive_graph::OwnedView};
use leptos_axum::ResponseOptions;
use leptos_router::{RouteList, location::RequestUrl};

use super::{admitted, refused, unique_id, work};
use crate::{
    first::{CARRIER, FirstView},
    frame::Frame,
    route::Route,
    state::Filter,
};

/// The document around [`App`].
pub fn shell(options: LeptosOptions) -> impl IntoView {
    set_headers();
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                {head(&options.site_pkg_dir)}
                <script type="module" src=format!("/{}/pwa.js", options.site_pkg_dir)></script>
                {hydration(&options.site_pkg_dir)}
                <AutoReload options />
            </head>
            <body><App /></body>
        </html>
    }
}

/// Leptos's `HydrationScripts` preloads the wasm, which on a slow link holds up the style sheet and
/// so the first view. A module runs only once that has come.
fn hydration(assets: &str) -> AnyView {
    // cargo-leptos gives the file another name.
    let suffix = if option_env!("LEPTOS_OUTPUT_NAME").is_some() { "" } else { "_bg" };
    let script = format!(
        "import init, {{ hydrate }} from '/{assets}/agent-monitor.js'; \
         init({{ module_or_path: '/{assets}/agent-monitor{suffix}.wasm' }}).then(() => hydrate());"
    );
    view! { <script type="module" nonce=use_nonce() inner_html=script></script> }.into_any()
}

/// What every document's head has. `assets` is the folder of this build's.
pub fn head(assets: &str) -> AnyView {
    let theme_color = |scheme, color| {
        let meta = view! { <meta name="theme-color" content=color /> };
        meta.attr("media", format!("(prefers-color-scheme: {scheme})"))
    };
    view! {
        <meta charset="utf-8" />
        <meta
            name="viewport"
            content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content"
        />
        <meta name="color-scheme" content="dark light" />
        {theme_color("dark", "#111318")}
        {theme_color("light", "#f4f5f7")}
        <title>"Agent Monitor"</title>
        <link rel="icon" href="/icon.svg" />
        <link rel="apple-touch-icon" href="/apple-touch-icon.png" />
        <link rel="manifest" href="/manifest.webmanifest" />
        <link rel="stylesheet" href=format!("/{assets}/agent-monitor.css") />
    }
    .into_any()
}

fn set_headers() {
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
    response.insert_header(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
}

/// The page that the request names, with the data that the browser will hydrate it from.
#[component]
pub fn App() -> impl IntoView {
    if RouteList::is_generating() {
        Route::register();
        return ().into_any();
    }
    Suspend::new(async {
        let first = first_view().await?;
        // JSON has `<` only in strings, where this escape keeps it from ending the script.
        let json = serde_json::to_string(&first).ok()?.replace('<', "\\u003c");
        Some(OwnedView::new(view! {
            <Frame first />
            <script id=CARRIER type="application/json" inner_html=json></script>
        }))
    })
    .into_any()
}

async fn first_view() -> Option<FirstView> {
    let response = use_context::<ResponseOptions>()?;
    let (services, caller) =
        admitted().inspect_err(|_| response.set_status(StatusCode::UNAUTHORIZED)).ok()?;
    let path = with_context(|parts: &Parts| parts.uri.path().to_owned())?;
    let url = use_context::<RequestUrl>()?.parse().ok()?;
    let query = url.search_params();

    let route = Route::at(&path);
    let output = match &route {
        Some(Route::Pane(id)) => services.monitor.output(id).await,
        _ => None,
    };
    let is_team = matches!(&route, Some(Route::Team(id)) if services.monitor.pane(id).is_some());
    if route != Some(Route::Dashboard) && output.is_none() && !is_team {
        response.set_status(StatusCode::NOT_FOUND);
    }
    let chat = match route {
        Some(Route::Pane(id)) => {
            work::chat(&services.monitor, &caller, id, Default::default()).await.ok()
        }
        _ => None,
    };
    Some(FirstView {
        chat,
        board: services.monitor.board(),
        build: services.build,
        rights: caller.rights,
        path,
        filter: Filter {
            status: query.get_str("status").and_then(|status| status.parse().ok()),
            machine: query.get("machine").filter(|name| !name.is_empty()),
            search: query.get("q").unwrap_or_default(),
        },
        output,
        request: unique_id(),
        refused: query.get_str("refused").and_then(|id| refused::take(id, &caller)),
    })
}
