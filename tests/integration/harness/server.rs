use std::{
    fs::{self, File},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command},
    sync::Arc,
};

use model::{ClientMessage, ServerMessage};
use serde_json::{Value, json};
use tungstenite::{HandshakeError, Message, WebSocket, client::IntoClientRequest};

use super::{Response, WAIT_TIMEOUT, World, eventually, http, until};

pub const TOKEN: &str = "0123456789abcdef0123456789abcdef";

impl World {
    /// Starts the server on a free port, with [`TOKEN`] and settings such as `("WATCH", "poll")`.
    #[track_caller]
    pub fn serve(&self, settings: &[(&str, &str)]) -> Server {
        let mut command = self.command(env!("CARGO_BIN_EXE_agent-monitor"));
        for (name, value) in [("PORT", "0"), ("TOKEN", TOKEN)].iter().chain(settings) {
            command.env(format!("AGENT_MONITOR_{name}"), value);
        }
        Server::start(self, command)
    }

    /// The settings for a read-only monitor in the test's own process. It watches no tmux.
    pub fn monitor_config(&self) -> monitor::Config {
        let rules = detect::Rules::builtin();
        monitor::Config {
            sockets: Vec::new(),
            sessions: Default::default(),
            read_only: true,
            watch: monitor::Watch::Poll,
            machine: "test".into(),
            launchers: launch::Launchers::new(&rules, &[]),
            rules,
            secrets: Arc::new(monitor::Secrets::default),
            home: self.home(),
            state_folder: self.home(),
            pipe_command: None,
            snapshots: None,
        }
    }
}

/// The running binary. Dropping it kills the process, as `kill -9` does.
pub struct Server {
    pub child: Child,
    /// The server's address, such as `http://127.0.0.1:4000`.
    pub origin: String,
    log: PathBuf,
}

impl Server {
    #[track_caller]
    pub fn start(world: &World, mut command: Command) -> Self {
        let (log, path) = tempfile::NamedTempFile::new_in(world.home()).unwrap().keep().unwrap();
        let child = command.stdout(File::try_clone(&log).unwrap()).stderr(log).spawn().unwrap();
        let mut server = Self { child, origin: String::new(), log: path };
        let log = eventually(|| {
            assert!(server.child.try_wait().unwrap().is_none(), "it exited: {}", server.log());
            Some(server.log())
                .filter(|log| log.contains("makes another") || log.contains("no pairing code"))
                .ok_or_else(|| server.log())
        });
        let (_, link) =
            log.split_once("This machine: ").or(log.split_once("listening on ")).unwrap();
        server.origin = link.split(',').next().unwrap().split("/pair").next().unwrap().to_owned();
        server
    }

    /// All that the server has printed.
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn port(&self) -> &str {
        self.origin.rsplit(':').next().unwrap()
    }

    /// A request with no credential but those in `headers`.
    pub fn request(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Response {
        http::request(method, &format!("{}{path}", self.origin), headers, body)
    }

    pub fn get(&self, path: &str) -> Response {
        self.request("GET", path, &[("authorization", &format!("Bearer {TOKEN}"))], "")
    }

    pub fn post(&self, path: &str, body: Value) -> Response {
        self.request(
            "POST",
            path,
            &[("authorization", &format!("Bearer {TOKEN}"))],
            &body.to_string(),
        )
    }

    pub fn send(&self, pane: &str, text: &str) -> Response {
        self.post("/api/send", json!({"paneId": pane, "text": text}))
    }

    pub fn key(&self, pane: &str, key: &str) -> Response {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("paneId", pane), ("key", key)])
            .finish();
        self.request("POST", &format!("/api/key?{query}&token={TOKEN}"), &[], "")
    }

    pub fn panes(&self) -> Vec<Value> {
        self.get("/api/snapshot").ok()["panes"].as_array().unwrap().clone()
    }

    /// Waits until the snapshot has a pane with this id that passes `test`.
    #[track_caller]
    pub fn pane_when(&self, id: &str, test: impl Fn(&Value) -> bool) -> Value {
        let find = || self.panes().into_iter().find(|pane| pane["id"] == id);
        until(find, |pane| pane.as_ref().is_some_and(&test)).unwrap()
    }

    #[track_caller]
    pub fn pane(&self, id: &str) -> Value {
        self.pane_when(id, |_| true)
    }

    /// Waits until the pane's tail has `text`.
    #[track_caller]
    pub fn see(&self, id: &str, text: &str) -> Value {
        self.pane_when(id, |pane| pane["tail"].as_str().unwrap().contains(text))
    }

    /// Opens the live socket with these headers, or gives the status that refused it.
    pub fn try_live(&self, headers: &[(&'static str, &str)]) -> Result<Live, u16> {
        Live::open(self.origin.strip_prefix("http://").unwrap(), headers)
    }

    pub fn live(&self) -> Live {
        self.try_live(&[("authorization", &format!("Bearer {TOKEN}"))]).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A page's end of the live socket.
#[derive(Debug)]
pub struct Live(WebSocket<TcpStream>);

impl Live {
    /// Opens the live socket of the server at `address`, or gives the status that refused it.
    pub fn open(address: &str, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("ws://{address}/api/live").into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
        match tungstenite::client(request, stream) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => {
                Err(response.status().as_u16())
            }
            Err(error) => panic!("{error}"),
        }
    }

    pub fn say(&mut self, message: &ClientMessage) {
        self.0.send(Message::text(serde_json::to_string(message).unwrap())).unwrap();
    }

    /// The next message, or `None` once the server has closed the socket.
    pub fn next(&mut self) -> Option<ServerMessage> {
        loop {
            match self.0.read().unwrap() {
                Message::Text(text) => return Some(serde_json::from_str(&text).unwrap()),
                Message::Close(_) => return None,
                _ => {}
            }
        }
    }

    /// Reads messages until `pick` returns a value for one.
    #[track_caller]
    pub fn find<T>(&mut self, mut pick: impl FnMut(ServerMessage) -> Option<T>) -> T {
        let deadline = std::time::Instant::now() + WAIT_TIMEOUT;
        loop {
            if let Some(found) = pick(self.next().expect("the socket closed")) {
                return found;
            }
            assert!(std::time::Instant::now() < deadline, "the message never came");
        }
    }
}
