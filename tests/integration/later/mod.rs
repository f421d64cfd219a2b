//! Send later, collisions, staying awake and completions.

mod awake;
mod collisions;
mod completions;
mod scheduling;

use model::Timestamp;
use serde_json::{Value, json};

pub use crate::harness::Agent;
use crate::harness::{Response, Server, until};

pub fn in_seconds(seconds: u64) -> Timestamp {
    Timestamp(Timestamp::now().0 + seconds * 1000)
}

pub fn schedule(server: &Server, pane: &str, text: &str, seconds: u64) -> Response {
    server.post(
        "/api/pane/schedule",
        json!({"paneId": pane, "text": text, "at": in_seconds(seconds)}),
    )
}

pub fn replies(server: &Server) -> Vec<Value> {
    server.get("/api/scheduled").ok()["replies"].as_array().unwrap().clone()
}

/// Waits until the reply with this text has failed, and gives the reason.
#[track_caller]
pub fn failure(server: &Server, text: &str) -> String {
    let find = || replies(server).into_iter().find(|reply| reply["text"] == text).unwrap();
    until(find, |reply| reply["failure"].is_string())["failure"].as_str().unwrap().to_owned()
}
