//! A real hub, NATS and members, each with a tmux server of its own.

mod broker;
mod faults;
mod later;
mod notifying;
mod panes;
mod quota;
mod relay;
mod trust;
mod working;

use serde_json::Value;

use crate::harness::{Server, World, free_port, until};

/// One machine of a fleet. The server is dropped first, so that it never outlives its home folder.
struct Machine {
    server: Server,
    world: World,
}

impl Machine {
    fn hub(settings: &[(&str, &str)]) -> Self {
        let world = World::new();
        world.cli(&["fleet", "init", "--listen", &format!("127.0.0.1:{}", free_port())]);
        Self { server: world.serve(settings), world }
    }

    fn invite(&self, name: &str) -> String {
        self.world.cli(&["fleet", "invite", name])
    }

    /// Joins `world` to this hub as a member, and waits until the member is connected.
    fn add(&self, name: &str, world: World, settings: &[(&str, &str)]) -> Self {
        self.add_by(&self.invite(name), world, settings)
    }

    fn add_by(&self, code: &str, world: World, settings: &[(&str, &str)]) -> Self {
        world.cli(&["fleet", "join", code]);
        let server = world.serve(settings);
        self.machine_when(&code.parse::<fleet::Invite>().unwrap().name, true);
        Self { server, world }
    }

    #[track_caller]
    fn machine_when(&self, name: &str, online: bool) -> Value {
        let find = || {
            let machines = self.server.get("/api/snapshot").ok()["machines"].take();
            machines.as_array().unwrap().iter().find(|machine| machine["name"] == name).cloned()
        };
        until(find, |found| found.as_ref().is_some_and(|machine| machine["online"] == online))
            .unwrap()
    }

    fn ids(&self) -> Vec<String> {
        self.server.panes().iter().map(|pane| pane["id"].as_str().unwrap().to_owned()).collect()
    }

    /// Kills the server, as a crash would, and starts it again.
    fn restart(self) -> Self {
        drop(self.server);
        Self { server: self.world.serve(&[]), world: self.world }
    }
}
