//! Send later, collisions, staying awake and completions.

mod awake;
mod collisions;
mod completions;
mod scheduling;

use std::{fs, os::unix::fs::symlink};

use model::Timestamp;
use serde_json::{Value, json};

use crate::harness::{Response, Server, World, until};

/// A stand-in for Claude Code, started from a shell in `~/shop`.
pub struct Agent<'a> {
    world: &'a World,
    name: &'a str,
    pub pane: String,
}

impl<'a> Agent<'a> {
    pub fn start(world: &'a World, name: &'a str) -> Self {
        world.write("shop/cart.js", "total\n");
        if symlink("/bin/bash", world.home().join("claude")).is_ok() {
            world.write("agent.sh", include_str!("agent.sh"));
        }
        let agent = Self { world, name, pane: world.shell(name) };
        agent.show("idle");
        world.type_line(&agent.pane, &format!("cd shop; ~/claude ~/agent.sh ~/{name}"));
        world.see(&agent.pane, "for shortcuts");
        agent
    }

    /// `idle`, `working`, `command`, `edit FILE`, `exit`, or `deaf` for one that takes a message and
    /// never shows that it has.
    pub fn show(&self, what: &str) {
        let order = self.world.write("order", format!("{what}\n"));
        fs::rename(order, self.world.home().join(format!("{}.shows", self.name))).unwrap();
    }

    /// Puts it in the conversation with this number, whose transcript has these lines.
    pub fn converse(&self, number: u8, lines: &[Value]) {
        let id = format!("0000000{number}-0000-0000-0000-000000000000");
        let lines: String = lines.iter().map(|line| format!("{line}\n")).collect();
        self.world.write(&format!(".claude/projects/-shop/{id}.jsonl"), lines);
        let pid = self.world.children(self.world.format(&self.pane, "#{pane_pid}"), "claude")[0];
        let session = json!({"sessionId": id}).to_string();
        self.world.write(&format!(".claude/sessions/{}.json", pid.as_raw_nonzero()), session);
    }

    pub fn heard(&self) -> String {
        fs::read_to_string(self.world.home().join(format!("{}.heard", self.name)))
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn hears(&self, expected: &str) {
        assert_eq!(until(|| self.heard(), |heard| heard.len() >= expected.len()), expected);
    }
}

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
