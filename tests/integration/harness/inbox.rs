use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::Value;

use super::until;

/// Stands in for a webhook, ntfy or a push service, on loopback.
///
/// A path such as `/500/201` is answered with those statuses in turn, and `/hang` never.
pub struct Inbox {
    pub origin: String,
    received: Arc<Mutex<Vec<Received>>>,
}

#[derive(Clone, Debug)]
pub struct Received {
    pub path: String,
    /// The request's head, in lower case.
    pub headers: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Inbox {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let inbox = Self { origin, received: Arc::default() };
        let received = inbox.received.clone();
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else { continue };
                let mut received = received.lock();
                let earlier =
                    received.iter().filter(|earlier| earlier.path == request.path).count();
                let statuses = request.path.split('/').filter_map(|part| part.parse::<u16>().ok());
                let status = statuses.take(earlier + 1).last().unwrap_or(200);
                match request.path.as_str() {
                    "/hang" => unanswered.push(stream),
                    _ => {
                        _ = write!(
                            stream,
                            "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
                        )
                    }
                }
                received.push(request);
            }
        });
        inbox
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn at(&self, path: &str) -> Vec<Received> {
        self.received.lock().iter().filter(|request| request.path == path).cloned().collect()
    }

    /// Waits until `count` requests have come to `path`, and gives the last.
    #[track_caller]
    pub fn expect(&self, path: &str, count: usize) -> Received {
        let mut all = until(|| self.at(path), |all| all.len() >= count);
        assert_eq!(all.len(), count, "{all:?}");
        all.pop().unwrap()
    }
}

fn read(stream: &TcpStream) -> Option<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let (path, headers) = (head.split(' ').nth(1)?.to_owned(), head.to_lowercase());
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Received { path, headers, json: serde_json::from_slice(&body).unwrap_or_default() })
}
