//! A stand-in for an agent, watched by a server.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Response, Server, World, until};

pub struct Puppet {
    pub server: Server,
    pub world: World,
    pub pane: String,
}

impl Puppet {
    pub fn start(engine: &str) -> Self {
        let world = World::new();
        world.write("puppet.py", include_str!("puppet.py"));
        world.write("heard", "");
        let pane = world.shell("agent");
        world.type_line(&pane, "python3 puppet.py");
        let server = world.serve(&[("WATCH", engine)]);
        server.pane_when(&pane, |pane| pane["agent"] == "claude");
        Self { server, world, pane }
    }

    /// Has it ask to run each of `commands` in turn, and returns the first prompt.
    pub fn ask(&self, commands: &[&str]) -> Value {
        let order = self.world.write("order", commands.join("\n"));
        fs::rename(order, self.world.home().join("ask")).unwrap();
        self.prompt_for(commands[0])
    }

    pub fn prompt_for(&self, command: &str) -> Value {
        let asks = |pane: &Value| pane["prompt"]["detail"] == command;
        self.server.pane_when(&self.pane, asks)["prompt"].clone()
    }

    pub fn tap(&self, prompt: &Value, choice: usize) -> Response {
        let body = json!({"paneId": self.pane, "promptId": prompt["id"], "choices": [choice]});
        self.server.post("/api/answer", body)
    }

    /// Waits until it has heard as much as `expected`, which must be just that.
    #[track_caller]
    pub fn expect<T: AsRef<str>>(&self, expected: &[T]) {
        let heard = || -> Vec<String> {
            let text = fs::read_to_string(self.world.home().join("heard")).unwrap();
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
        };
        let heard = until(heard, |heard| heard.len() >= expected.len());
        assert_eq!(heard, expected.iter().map(T::as_ref).collect::<Vec<_>>());
    }
}
