//! A NATS server of the user's own, in place of the hub's.

use std::{
    net::TcpStream,
    process::{Child, Stdio},
};

use super::Machine;
use crate::harness::{Recorder, World, free_port, request, until};

struct Nats(Child);

impl Nats {
    fn start(world: &World, config: &str) -> Self {
        let mut command = world.command(fleet::find_program().unwrap());
        command.arg("--config").arg(world.write(&format!("own-{}.conf", free_port()), config));
        Self(command.stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn a_fleet_runs_over_wss_on_a_server_with_small_messages() {
    let (world, port) = (World::new(), free_port());
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    world.write("ca.pem", made.cert.pem());
    world.write("key.pem", made.signing_key.serialize_pem());
    let settings = format!("nats_url = 'wss://localhost:{port}'\nnats_ca = '~/ca.pem'");
    world.write(".config/agent-monitor/config.toml", settings);
    assert!(world.cli(&["fleet", "init"]).contains("users.conf"));
    let code = world.cli(&["fleet", "invite", "devbox"]);
    let config = format!(
        "listen: '127.0.0.1:{}'\nmax_payload: 4096\ninclude './.local/state/agent-monitor/fleet/users.conf'\n\
         websocket {{ listen: '127.0.0.1:{port}', tls {{ cert_file: 'ca.pem', key_file: 'key.pem' }} }}",
        free_port()
    );
    let _nats = Nats::start(&world, &config);

    let (hub, world) = (Machine { server: world.serve(&[]), world }, World::new());
    let recorder = world.recorder("work", Recorder::RAW);
    let member = hub.add_by(&code, world, &[]);
    let text: String = (0..20_000).map(|number| format!("{number} ")).collect();
    hub.server.send("devbox/%0", &text).ok();
    recorder.expect_only(&member.world, &format!("{text}\r"));
}

#[test]
fn a_server_that_lets_anyone_in_is_not_used() {
    let (world, port) = (World::new(), free_port());
    let _nats = Nats::start(&world, &format!("listen: '127.0.0.1:{port}'"));
    world.cli(&["fleet", "init"]);
    let _server = world.serve(&[("NATS_URL", &format!("nats://127.0.0.1:{port}"))]);
    until(|| world.cli(&["fleet", "status"]), |status| status.contains("asks for no credential"));
}

#[test]
fn a_fleet_on_three_nodes_outlives_the_loss_of_any_one() {
    let world = World::new();
    let [ports, routes, monitors] = [(); 3].map(|()| [(); 3].map(|()| free_port()));
    let urls = |ports: [u16; 3]| ports.map(|port| format!("nats://127.0.0.1:{port}"));
    world.write(".config/agent-monitor/config.toml", format!("nats_url = {:?}", urls(ports)));
    world.cli(&["fleet", "init"]);
    let code = world.cli(&["fleet", "invite", "devbox"]);
    let start = |world: &World, node: usize| {
        let config = format!(
            "listen: '127.0.0.1:{}'\nhttp: '127.0.0.1:{}'\n\
             include './.local/state/agent-monitor/fleet/users.conf'\n\
             cluster {{ name: test, listen: '127.0.0.1:{}', routes: {:?} }}",
            ports[node],
            monitors[node],
            routes[node],
            urls(routes)
        );
        let nats = Nats::start(world, &config);
        until(|| TcpStream::connect(("127.0.0.1", ports[node])).is_ok(), |listens| *listens);
        Some(nats)
    };
    let mut nodes = [0, 1, 2].map(|node| start(&world, node));
    let (hub, world) = (Machine { server: world.serve(&[]), world }, World::new());
    let recorder = world.recorder("work", Recorder::RAW);
    let member = hub.add_by(&code, world, &[]);

    let mut typed = String::new();
    for (round, user) in ["agent-monitor-hub", "agent-monitor-member-devbox"].iter().enumerate() {
        let serves = |node: &usize| {
            let url = format!("http://127.0.0.1:{}/connz", monitors[*node]);
            request("GET", &url, &[], "").text.contains(user)
        };
        let victim = until(|| (0..3).find(serves), Option::is_some).unwrap();
        nodes[victim] = None;
        member.world.session(&format!("new{round}"), "sleep 600");
        until(|| hub.ids().len(), |count| *count == round + 2);
        // Reading is safe to repeat, and shows that both directions work again.
        let history = || hub.server.get("/api/pane/history?paneId=devbox/%250").status;
        until(history, |status| *status == 200);
        hub.server.send("devbox/%0", user).ok();
        typed += &format!("{user}\r");
        nodes[victim] = start(&hub.world, victim);
    }
    recorder.expect_only(&member.world, &typed);
}
