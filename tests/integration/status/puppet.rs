//! A fake agent that is hard to type into, with a server that watches it.

use serde_json::{Value, json};

use crate::harness::{FAKE_AGENT, Response, Server, World, until};

pub struct Puppet {
    pub server: Server,
    pub world: World,
    pub pane: String,
}

impl Puppet {
    pub fn start(engine: &str) -> Self {
        let world = World::new();
        world.habit("fussy", "");
        let pane = world.shell("agent");
        world.type_line(&pane, &format!("'{FAKE_AGENT}'"));
        let server = world.serve(&[("WATCH", engine)]);
        server.pane_when(&pane, |pane| pane["agent"] == "claude");
        Self { server, world, pane }
    }

    /// Has the agent ask to run each of `commands` in turn, and returns the first prompt.
    pub fn ask(&self, commands: &[&str]) -> Value {
        let order: String = commands.iter().map(|command| format!("command {command}\n")).collect();
        self.world.order(&self.pane, &order);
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

    /// Waits until the agent has heard as much as `expected`, and asserts that it heard just that.
    #[track_caller]
    pub fn expect<T: AsRef<str>>(&self, expected: &[T]) {
        let heard = until(|| self.world.heard(&self.pane), |heard| heard.len() >= expected.len());
        assert_eq!(heard, expected.iter().map(T::as_ref).collect::<Vec<_>>());
    }
}
