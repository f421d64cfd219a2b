//! How a command finds the running server: a Unix socket in the state folder, never a guessed port.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::{
        fs::PermissionsExt,
        net::{UnixListener, UnixStream},
    },
    path::Path,
    time::Duration,
};

use access::Access;
use anyhow::{Context, Result};
use model::{Address, Refusal};
use reqwest::{Client, Method, RequestBuilder};
use serde::{Deserialize, de::DeserializeOwned};

use crate::settings::Settings;

/// A little longer than the server takes over any action.
const TIMEOUT: Duration = Duration::from_secs(15);

const SOCKET: &str = "control.sock";

/// Opens the socket for a server. If another server has it, that one keeps it.
pub fn listen(state: &Path) -> io::Result<tokio::net::UnixListener> {
    let listener = listen_on(state, SOCKET)?;
    listener.set_nonblocking(true)?;
    listener.try_into()
}

/// The same for any socket of the server's.
pub fn listen_on(state: &Path, name: &str) -> io::Result<UnixListener> {
    let (folder, path) = (state.join("run"), state.join("run").join(name));
    // Whoever can connect needs no token, so the folder is closed even if it was there before.
    store::create_private_folder(&folder)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
    if UnixStream::connect(&path)
        .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    {
        fs::remove_file(&path)?;
    }
    UnixListener::bind(path)
}

/// Opens the credentials as the running server has them, or else as the next one would.
pub async fn access(settings: &Settings) -> Result<Access> {
    let configured_token = match Control::connect(&settings.folders.state)? {
        Some(control) => Control::send(control.request(Method::GET, "/configured-token")).await?,
        None => settings.token.clone(),
    };
    Ok(Access::open(&settings.folders.state, configured_token)?)
}

/// What the running server says of itself.
#[derive(Deserialize)]
pub struct Description {
    pub version: String,
    pub addresses: Vec<Address>,
    pub polling: bool,
}

/// A way to the running server's API.
pub struct Control(Client);

impl Control {
    /// `None` if no server is running.
    pub fn connect(state: &Path) -> Result<Option<Self>> {
        let path = state.join("run").join(SOCKET);
        if UnixStream::connect(&path).is_err() {
            return Ok(None);
        }
        // It speaks no TLS, and so must not need the system's certificates.
        Ok(Some(Self(
            Client::builder().unix_socket(path).tls_certs_only([]).timeout(TIMEOUT).build()?,
        )))
    }

    /// For a command that can do nothing without one.
    pub fn require(state: &Path) -> Result<Self> {
        Self::connect(state)?.context("no server is running; start one with `agent-monitor`")
    }

    pub async fn describe(&self) -> Result<Description> {
        Self::send(self.request(Method::GET, "/api/server")).await
    }

    /// Starts a request for a path such as `/api/server`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.0.request(method, format!("http://localhost{path}"))
    }

    /// Sends a request. A refusal becomes the error.
    pub async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
        let response = request.send().await.context("the running server did not answer")?;
        if response.status().is_success() {
            Ok(response.json().await?)
        } else {
            Err(response.json::<Refusal>().await?.into())
        }
    }
}
