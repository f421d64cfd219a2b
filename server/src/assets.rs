//! Serves the embedded wasm, scripts, styles and icons.

use std::{collections::HashMap, io::Read};

use axum::{
    Json, Router,
    extract::Query,
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};
use flate2::read::GzDecoder;
use tower_http::services::ServeDir;

/// Set when cargo-leptos builds the program. cargo-leptos then builds the wasm too, into this
/// folder.
const DEVELOPMENT_SITE: Option<&str> = option_env!("LEPTOS_SITE_ROOT");

const MANIFEST: &str = "manifest.webmanifest";

/// The files that the build script embeds.
#[derive(Clone, Copy)]
pub struct Assets {
    /// A hash of all the files. The hash is in their URLs, so a browser can keep the files for
    /// ever.
    pub build: &'static str,
    pub files: &'static [Asset],
}

/// One file, compressed ahead of time. Browsers take brotli only over HTTPS.
pub struct Asset {
    pub name: &'static str,
    /// Whether the file is also served at the root, under a URL that never changes.
    pub at_root: bool,
    pub gzip: &'static [u8],
    pub brotli: &'static [u8],
}

impl Asset {
    /// The file itself, which is not embedded because every browser takes gzip.
    fn plain(&self) -> Vec<u8> {
        let mut plain = Vec::new();
        GzDecoder::new(self.gzip).read_to_end(&mut plain).expect("the build compressed the file");
        plain
    }
}

impl Assets {
    /// The folder of the files' URLs, with no slash at either end.
    pub(crate) fn folder(&self) -> String {
        format!("pkg/{}", self.build)
    }
}

pub(crate) fn routes<S: Clone + Send + Sync + 'static>(assets: &Assets) -> Router<S> {
    let (mut router, build, folder) = (Router::new(), assets.build, assets.folder());
    for asset in assets.files {
        let serve =
            |caching| get(async move |headers: HeaderMap| respond(asset, build, caching, &headers));
        router = router.route(
            &format!("/{folder}/{}", asset.name),
            serve("public, max-age=31536000, immutable"),
        );
        if asset.name == MANIFEST {
            let serve = async move |Query(query): Query<HashMap<String, String>>,
                                    headers: HeaderMap| match query
                .get("deviceKey")
            {
                Some(key) => manifest_with_key(asset, key),
                None => respond(asset, build, "no-cache", &headers),
            };
            router = router.route(&format!("/{MANIFEST}"), get(serve));
        } else if asset.at_root {
            router = router.route(&format!("/{}", asset.name), serve("no-cache"));
        }
    }
    let policy = [(header::CONTENT_SECURITY_POLICY, app::server::OFFLINE_POLICY)];
    router = router
        .route("/offline", get(async move || (policy, Html(app::server::offline_page(build)))));
    match DEVELOPMENT_SITE {
        Some(site) => {
            router.nest_service(&format!("/{folder}"), ServeDir::new(format!("{site}/pkg")))
        }
        None => router,
    }
}

/// iOS gives an installed app the browser's cookies, but not the storage that has its key.
fn manifest_with_key(asset: &Asset, key: &str) -> Response {
    let mut manifest: serde_json::Value =
        serde_json::from_slice(&asset.plain()).unwrap_or_default();
    let key: String = url::form_urlencoded::byte_serialize(key.as_bytes()).collect();
    manifest["start_url"] = format!("/?deviceKey={key}").into();
    ([(header::CONTENT_TYPE, "application/manifest+json")], Json(manifest)).into_response()
}

fn respond(asset: &Asset, build: &str, caching: &str, request: &HeaderMap) -> Response {
    let asked = |name| request.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let tag = format!("W/\"{build}\"");
    let kind = mime_guess::from_path(asset.name).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.as_ref()),
        (header::CACHE_CONTROL, caching),
        (header::ETAG, &tag),
        (header::VARY, "accept-encoding"),
        // A service worker runs under the policy that its script was served with.
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'"),
    ];
    if asked(header::IF_NONE_MATCH) == tag {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let accepts =
        |coding| asked(header::ACCEPT_ENCODING).split(',').any(|each| each.trim() == coding);
    match [("br", asset.brotli), ("gzip", asset.gzip)]
        .into_iter()
        .find(|(coding, _)| accepts(*coding))
    {
        Some((coding, bytes)) => {
            (headers, [(header::CONTENT_ENCODING, coding)], bytes).into_response()
        }
        None => (headers, asset.plain()).into_response(),
    }
}
