//! Accepts connections: from the network, with or without TLS, and from our own commands.

use std::{
    convert::Infallible,
    io,
    net::{SocketAddr, TcpListener},
    path::Path,
    time::Duration,
};

use axum::{Extension, Json, Router, routing::get};
use axum_server::{
    Handle,
    tls_rustls::{RustlsAcceptor, RustlsConfig},
};
use hyper_util::rt::TokioTimer;
use tokio::net::UnixListener;

use crate::{
    auth::OwnCommand,
    connections::{Acceptor, Admission, ConnectionService},
};

/// A connection that sends no whole request for this long is closed.
const IDLE_TIME: Duration = Duration::from_secs(60);

/// The time that a new connection has for its first request. [`IDLE_TIME`] applies only once the
/// connection's protocol is known.
const FIRST_REQUEST_TIME: Duration = Duration::from_secs(15);

/// How long an action that is under way has to finish at shutdown.
const GRACE: Duration = Duration::from_secs(3);

/// A certificate and its key.
pub struct Tls(RustlsConfig);

impl Tls {
    /// Reads two PEM files.
    pub async fn load(certificate: &Path, key: &Path) -> io::Result<Self> {
        RustlsConfig::from_pem_file(certificate, key).await.map(Self)
    }
}

/// Serves until `stop` is ready.
pub async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    router: Router,
    stop: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let handle = Handle::new();
    let mut server = axum_server::from_tcp(listener)?
        .handle(handle.clone())
        .first_request_timeout(FIRST_REQUEST_TIME);
    server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(IDLE_TIME);
    // Without pings, a phone that has left the network would hold its connection for ever.
    server.http_builder().http2().keep_alive_interval(IDLE_TIME);
    tokio::spawn(async move {
        stop.await;
        handle.graceful_shutdown(Some(GRACE));
    });
    let admission = &Admission::new();
    let service = tower::service_fn(|peer: SocketAddr| {
        let router = router.clone();
        async move {
            let connection = admission.admit(peer.ip()).await;
            Ok::<_, Infallible>(ConnectionService { router, connection })
        }
    });
    match tls {
        Some(Tls(tls)) => {
            server.acceptor(RustlsAcceptor::new(tls).acceptor(Acceptor)).serve(service).await
        }
        None => server.acceptor(Acceptor).serve(service).await,
    }
}

/// Serves the same routes with no token asked, on a socket that only its owner can reach.
///
/// Only on this socket, `/configured-token` gives the token that the server has from a setting: a
/// command run without that flag or variable would otherwise use the wrong token.
pub async fn serve_locally(
    listener: UnixListener,
    router: Router,
    configured_token: Option<String>,
) -> io::Result<()> {
    let own = Router::new().route("/configured-token", get(async move || Json(configured_token)));
    // axum can list its routes in no other way. The test that walks them all reads this route.
    #[cfg(debug_assertions)]
    let own = {
        let routes = format!("{:?}", router.clone().merge(own.clone()));
        own.route("/router", get(async move || routes))
    };
    // As a fallback, the router is shared. A layer on the router itself would copy each route.
    axum::serve(listener, own.fallback_service(router).layer(Extension(OwnCommand))).await
}
