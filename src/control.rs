//! How a command finds the running server: a Unix socket in the state folder, never a guessed port.

use std::{
    fs::{self, Permissions},
    io,
    os::unix::{
        fs::PermissionsExt,
        net::{UnixListener, UnixStream},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use access::Access;
use anyhow::{Context, Result};
use model::{Pane, PaneId, Refusal, Status};
use reqwest::{Client, RequestBuilder};
use serde::{Serialize, de::DeserializeOwned};
use server::bodies::{Description, GuardedFolder, GuardedFolders, PaneResponse};

use crate::settings::Settings;

/// A little longer than the server needs for any action.
const TIMEOUT: Duration = Duration::from_secs(15);

/// How many servers may share one state folder and still be found.
const MAX_SERVERS: usize = 16;

/// Each server takes the first name that is free, and a command uses the first socket that answers.
fn socket_names() -> impl Iterator<Item = String> {
    let later = (2..=MAX_SERVERS).map(|number| format!("control{number}.sock"));
    ["control.sock".to_owned()].into_iter().chain(later)
}

/// Opens a server's control socket.
pub fn listen(state: &Path) -> io::Result<tokio::net::UnixListener> {
    let is_taken = |error: &io::Error| error.kind() == io::ErrorKind::AddrInUse;
    let mut attempts = socket_names().map(|name| listen_on(state, &name));
    let free = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_taken));
    let listener = free.ok_or(io::ErrorKind::AddrInUse)??;
    listener.set_nonblocking(true)?;
    listener.try_into()
}

/// Listens on a socket in the state folder, replacing any socket that a dead server has left.
pub fn listen_on(state: &Path, name: &str) -> io::Result<UnixListener> {
    let (folder, path) = (state.join("run"), state.join("run").join(name));
    // Whoever can connect needs no token, so the folder is made private even if it already existed.
    store::create_private_folder(&folder)?;
    fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
    if UnixStream::connect(&path)
        .is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    {
        fs::remove_file(&path)?;
    }
    UnixListener::bind(path)
}

/// Opens the credentials with the running server's configured token. If no server is running, uses
/// the token from our own settings.
pub async fn access(settings: &Settings) -> Result<Access> {
    let configured_token = match Control::connect(&settings.folders.state)? {
        Some(control) => control.get("/configured-token").await?,
        None => settings.token.clone(),
    };
    Ok(Access::open(&settings.folders.state, configured_token)?)
}

/// A client for the running server's API.
pub struct Control(Client);

impl Control {
    /// Connects to the running server. Returns `None` if no server is running.
    pub fn connect(state: &Path) -> Result<Option<Self>> {
        let mut paths = socket_names().map(|name| state.join("run").join(name));
        let Some(path) = paths.find(|path: &PathBuf| UnixStream::connect(path).is_ok()) else {
            return Ok(None);
        };
        // The control socket has no TLS, so the client must not need the system's certificates.
        Ok(Some(Self(
            Client::builder().unix_socket(path).tls_certs_only([]).timeout(TIMEOUT).build()?,
        )))
    }

    /// Like [`Self::connect`], but fails if no server is running.
    pub fn require(state: &Path) -> Result<Self> {
        Self::connect(state)?.context("no server is running; start one with `agent-monitor`")
    }

    pub async fn describe(&self) -> Result<Description> {
        self.get("/api/server").await
    }

    /// Has the server try the folders in use that macOS guards.
    pub async fn guarded_folders(&self) -> Result<Vec<GuardedFolder>> {
        Ok(self.get::<GuardedFolders>("/api/server/folders").await?.folders)
    }

    /// Reads the pane afresh. With `statuses`, waits a few seconds for the pane to reach one of
    /// them.
    pub async fn pane(&self, id: &PaneId, statuses: &[Status]) -> Result<Pane> {
        let statuses: Vec<&str> = statuses.iter().map(|status| status.as_str()).collect();
        let query = [("paneId", id.to_string()), ("for", statuses.join(","))];
        Ok(self.query::<PaneResponse>("/api/pane", &query).await?.pane)
    }

    /// Gets a path such as `/api/server`.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        Self::send(self.0.get(url(path))).await
    }

    /// Gets a path with a query string.
    pub async fn query<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &impl Serialize,
    ) -> Result<T> {
        Self::send(self.0.get(url(path)).query(query)).await
    }

    /// Posts one of the [`server::bodies`].
    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        Self::send(self.0.post(url(path)).json(body)).await
    }

    /// Sends a request. If the server refuses it, the error is the [`Refusal`].
    async fn send<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
        let response = request.send().await.context("the running server did not answer")?;
        if response.status().is_success() {
            Ok(response.json().await?)
        } else {
            Err(response.json::<Refusal>().await?.into())
        }
    }
}

fn url(path: &str) -> String {
    format!("http://localhost{path}")
}
