//! Binds the port and loads the certificate. The server uses both, and `doctor` tests both.

use std::{io, net::TcpListener};

use anyhow::{Context, Result, anyhow};

use crate::settings::Settings;

pub fn bind(Settings { host, port, .. }: &Settings) -> Result<TcpListener> {
    TcpListener::bind((host.as_str(), *port)).map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "port {port} is in use on {host}; stop what has it, or choose another with --port"
        ),
        _ => anyhow!(
            "can't listen on {host}, port {port}: {error}; check the host and port settings"
        ),
    })
}

pub async fn load_tls(settings: &Settings) -> Result<Option<server::Tls>> {
    let Some((certificate, key)) = settings.tls() else { return Ok(None) };
    let loaded = server::Tls::load(certificate, key).await;
    loaded.map(Some).with_context(|| {
        format!("can't use tls_cert {} with tls_key {}", certificate.display(), key.display())
    })
}
