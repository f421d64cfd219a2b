//! Who may join, and what a member can say.

use std::sync::Arc;

use async_nats::{Client, ConnectOptions, Event, HeaderMap};
use model::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::Machine;
use crate::harness::{Recorder, World, until};

/// A NATS client with a member's credential, through which a test sends any message.
struct Puppet {
    client: Client,
    errors: Arc<Mutex<String>>,
    runtime: Runtime,
}

impl Puppet {
    fn join(hub: &Machine, name: &str) -> Self {
        let invite: fleet::Invite = hub.invite(name).parse().unwrap();
        let (runtime, errors) = (Runtime::new().unwrap(), Arc::<Mutex<String>>::default());
        let options = || {
            let errors = errors.clone();
            let user = format!("agent-monitor-member-{name}");
            ConnectOptions::with_user_and_password(user, invite.password.clone())
                .add_root_certificates(
                    hub.world.write("ca.pem", invite.certificate.clone().unwrap()),
                )
                .tls_server_name(invite.server_name.clone().unwrap())
                .event_callback(move |event| {
                    if let Event::ServerError(error) = event {
                        *errors.lock() += &error.to_string().to_lowercase();
                    }
                    async {}
                })
        };
        let client = until(|| runtime.block_on(options().connect(&invite.urls)), Result::is_ok);
        Self { client: client.unwrap(), errors, runtime }
    }

    fn say(&self, subject: &str, protocol: &str, value: &Value) {
        let mut headers = HeaderMap::new();
        headers.insert("Am-Protocol", protocol);
        headers.insert("Am-Version", "9.9.9");
        let sent =
            self.client.publish_with_headers(subject.to_owned(), headers, value.to_string().into());
        self.runtime.block_on(sent).unwrap();
    }

    #[track_caller]
    fn is_refused(&self, what: &str, subject: &str) {
        let refusal = format!("permissions violation for {what} to \"{subject}\"");
        until(|| self.errors.lock().clone(), |errors| errors.contains(&refusal));
    }
}

fn whole_report(pane: &Value, now: Timestamp) -> Value {
    let board = json!({"now": now, "panes": [pane], "trouble": []});
    let news = [json!({"hello": {"build": "", "board": board}})];
    json!({"run": "r", "number": 1, "now": now, "news": news, "viewed": [], "mark": u32::MAX})
}

#[test]
fn a_member_can_not_read_impersonate_or_control_another() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    let recorder = world.recorder("work", Recorder::RAW);
    let honest = hub.add("honest", world, &[]);
    let puppet = Puppet::join(&hub, "puppet");

    for subject in ["am.order.honest", "am.report.honest", "am.answer.honest.x", "am.report.*", ">"]
    {
        puppet.runtime.block_on(async {
            let _subscription = puppet.client.subscribe(subject).await.unwrap();
            puppet.client.flush().await.unwrap();
        });
        puppet.is_refused("subscription", subject);
    }
    let mut pane = honest.server.pane("%0");
    pane["session"] = "forged".into();
    for subject in ["am.report.honest", "am.order.honest", "am.answer.honest.x"] {
        puppet.say(subject, "5", &whole_report(&pane, Timestamp::now()));
        puppet.is_refused("publish", subject);
    }

    // A member may report anything under its own name, and the hub files it all under that name.
    (pane["id"], pane["machine"]) = ("honest/%0".into(), "honest".into());
    puppet.say("am.report.puppet", "5", &whole_report(&pane, Timestamp::now()));
    assert_eq!(hub.server.pane("puppet/honest/%0")["machine"], "puppet");
    assert_eq!(hub.server.pane("honest/%0")["session"], "work");
    recorder.expect_only(&honest.world, "");
}

#[test]
fn ages_are_right_when_a_members_clock_is_not_and_a_version_mismatch_is_explained() {
    const HOUR: u64 = 3_600_000;
    let hub = Machine::hub(&[]);
    let mut pane = hub.server.pane(&hub.world.session("work", "sleep 600"));
    let puppet = Puppet::join(&hub, "puppet");
    let its_now = Timestamp(Timestamp::now().0 + 5 * HOUR);
    pane["since"] = json!(Timestamp(its_now.0 - 2 * HOUR));
    puppet.say("am.report.puppet", "5", &whole_report(&pane, its_now));
    let since = serde_json::from_value(hub.server.pane("puppet/%0")["since"].take()).unwrap();
    assert_eq!(Timestamp::now().since(since).as_secs() / 600, 12);

    let trouble = || hub.server.get("/api/snapshot").ok()["trouble"].to_string();
    puppet.say("am.report.puppet", "1", &json!({}));
    hub.machine_when("puppet", false);
    until(trouble, |trouble| {
        trouble.contains("puppet runs Agent Monitor 9.9.9")
            && trouble.contains("and needs an upgrade")
    });
    let newer = Puppet::join(&hub, "newer");
    newer.say("am.report.newer", "6", &json!({}));
    until(trouble, |trouble| trouble.contains("so this machine needs an upgrade"));
}

#[test]
fn a_revoked_member_is_gone_and_stays_out_until_it_is_invited_again() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.session("work", "sleep 600");
    let member = hub.add("devbox", world, &[]);
    assert_eq!(hub.ids(), ["devbox/%0"]);

    hub.world.cli(&["fleet", "revoke", "devbox"]);
    until(
        || hub.server.get("/api/snapshot").ok()["machines"].take(),
        |machines| *machines == json!([]),
    );
    assert_eq!(hub.ids(), [""; 0]);
    until(|| member.world.cli(&["fleet", "status"]), |status| status.contains("revoked"));

    member.world.cli(&["fleet", "join", &hub.invite("devbox")]);
    hub.server.pane("devbox/%0");
    member.world.cli(&["fleet", "leave"]);
    hub.machine_when("devbox", false);
}

#[test]
fn an_invite_on_a_watched_screen_is_of_no_use_to_a_viewer() {
    let hub = Machine::hub(&[]);
    let id =
        hub.world.session("desk", "agent-monitor fleet invite devbox; echo printed; sleep 600");
    let screen = hub.world.see(&id, "printed");
    let code = screen.lines().find(|line| line.starts_with("am1.")).unwrap();
    let password = code.parse::<fleet::Invite>().unwrap().password;
    let pane = hub.server.see(&id, "printed").to_string();
    assert!(pane.contains("••••") && !pane.contains(&password[..12]), "{pane}");
}

#[test]
fn a_wrong_command_is_explained_and_changes_nothing() {
    let world = World::new();
    let refuses = |arguments: &[&str], why: &str| {
        let output = world.run(&[&["fleet"], arguments].concat());
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!output.status.success() && said.contains(why), "{arguments:?}: {said}");
    };
    refuses(&["invite", "devbox"], "fleet init");
    refuses(&["join", "hello"], "not an invite");
    refuses(&["init", "--listen", "8798"], "a host and a port");
    assert!(world.cli(&["fleet", "status"]).contains("no fleet"));

    world.cli(&["fleet", "init"]);
    for name in ["", "a.b", "*", "a b", "a\"}", "a/b"] {
        refuses(&["invite", name], "no name for a machine");
    }
    refuses(&["revoke", "nobody"], "no member");
    refuses(&["join", &world.cli(&["fleet", "invite", "devbox"])], "is a hub");
    world.cli(&["fleet", "init"]);
    assert!(world.cli(&["fleet", "status"]).contains("devbox"));
}

#[test]
fn a_fleet_that_was_stored_in_format_1_connects() {
    let (hub, member) = (World::new(), World::new());
    let port = format!(":{}", crate::harness::free_port());
    let files = [
        (&hub, include_str!("../fixtures/fleet-1-hub.json")),
        (&member, include_str!("../fixtures/fleet-1-member.json")),
    ];
    let made =
        rcgen::generate_simple_self_signed(["hub.agent-monitor.invalid".to_owned()]).unwrap();
    for (world, file) in files {
        let file = file.replace(r#""CERTIFICATE""#, &json!(made.cert.pem()).to_string());
        let file = file.replace(r#""KEY""#, &json!(made.signing_key.serialize_pem()).to_string());
        world.write(".local/state/agent-monitor/fleet.json", file.replace(":8798", &port));
    }
    let _member = member.serve(&[]);
    Machine { server: hub.serve(&[]), world: hub }.machine_when("devbox", true);
}
