//! A real hub, NATS and members, each with a tmux server of its own.

mod broker;
mod faults;
mod later;
mod notifying;
mod panes;
mod relay;
mod released;
mod trust;
mod working;

use std::net::TcpListener;

use serde_json::Value;

use crate::harness::{Server, World, until};

/// One machine. Its server ends before its home folder does.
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

    /// Has `world` join this hub, and waits until it is connected.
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
            machines.as_array().unwrap().iter().find(|it| it["name"] == name).cloned()
        };
        until(find, |found| found.as_ref().is_some_and(|it| it["online"] == online)).unwrap()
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

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
