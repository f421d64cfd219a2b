//! Takes an agent's pane through turns in a repository, for the tests of snapshots and undo.

use std::{thread::sleep, time::Duration};

use serde_json::{Value, json};

use super::{path, sh};
use crate::harness::{Agent, Response, Server, World, until};

const REPOSITORY: &str = "
    git config --global user.name t; git config --global user.email t@t
    git init -q shop; cd shop; echo total > cart.js; seq 40 > old; echo 1 > gone; echo '*.log' > .gitignore
    git add .; git commit -qm first; echo mine > notes";

/// Longer than the time within which a change to a file can't be told from a keystroke.
pub const MOMENT: Duration = Duration::from_millis(250);

pub fn shop(world: &World) -> Agent<'_> {
    sh(world, REPOSITORY);
    Agent::start(world, "shop")
}

/// An agent's pane, as one server shows it.
pub struct Watched<'a> {
    pub agent: &'a Agent<'a>,
    pub server: &'a Server,
    pub id: String,
}

impl<'a> Watched<'a> {
    pub fn new(agent: &'a Agent, server: &'a Server) -> Self {
        let watched = Self { agent, server, id: agent.pane.clone() };
        watched.becomes("idle");
        watched.list(None);
        watched
    }

    pub fn becomes(&self, status: &str) -> Value {
        self.server.pane_when(&self.id, |pane| pane["status"] == status)
    }

    pub fn sh(&self, script: &str) -> String {
        sh(self.agent.world, &format!("cd shop; {script}"))
    }

    pub fn list(&self, turn: Option<&Value>) -> Value {
        let turn = turn.map(|id| ("turn", id.as_str().unwrap()));
        let pairs: Vec<_> =
            [("paneId", &*self.id), ("scope", "turn")].into_iter().chain(turn).collect();
        self.server.get(&path("/api/pane/diff", &pairs)).ok()
    }

    pub fn start(&self) {
        self.server.send(&self.id, "go").ok();
        self.works();
    }

    pub fn works(&self) {
        self.agent.show("working");
        self.becomes("running");
        until(|| self.list(None), |list| list["turn"]["isUnderWay"] == true);
    }

    /// Ends the turn, and returns its list.
    pub fn end(&self) -> Value {
        self.agent.show("idle");
        self.becomes("idle");
        until(|| self.list(None), |list| list["turn"]["id"].is_string())
    }

    /// Has a turn that starts with a reply.
    pub fn turn(&self, script: &str) -> Value {
        self.start();
        self.sh(script);
        self.end()
    }

    /// Types a request at the desk, and leaves it in the input box.
    pub fn type_at_desk(&self) {
        sleep(MOMENT);
        self.agent.world.tmux(&["send-keys", "-t", &self.agent.pane, "-l", "go"]);
        self.server.pane_when(&self.id, |pane| pane["draft"] == "go");
    }

    pub fn post(&self, direction: &str, list: &Value, mut body: Value) -> Response {
        (body["paneId"], body["version"]) = (json!(self.id), list["version"].clone());
        self.server.post(&format!("/api/pane/{direction}"), body)
    }

    /// Every file with its mode and contents.
    pub fn files(&self) -> String {
        self.sh("for f in $(ls); do ls -l $f | cut -c1-10; echo $f; cat $f; done")
    }
}

pub fn rows(list: &Value) -> Vec<String> {
    let row = |file: &Value| {
        let text =
            |field: &str| file[field].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        format!("{} {} +{} -{}", text("change"), text("path"), file["added"], file["removed"])
    };
    list["files"].as_array().unwrap().iter().map(row).collect()
}
