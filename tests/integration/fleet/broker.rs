//! A NATS server of the user's own, in place of the hub's.

use std::process::{Child, Stdio};

use super::{Machine, free_port};
use crate::harness::{Recorder, World, until};

struct Nats(Child);

impl Nats {
    fn start(world: &World, config: &str) -> Self {
        let mut command = world.command(fleet::find_program().unwrap());
        command.arg("--config").arg(world.write("own.conf", config));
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
