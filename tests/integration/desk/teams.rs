//! Teams of fake agents, which have Claude Code's name, command lines and files.

use serde_json::{Value, json};

use crate::harness::{ENGINES, World};

const KEY: &str = "1798206057173.56sRpbTy2DMyb8gW";

const BOX: &str =
    "\n────────────────────\n❯\u{a0}\n────────────────────\n  ⏸ manual mode on · ? for shortcuts\n";

const ASKS: &str = "──────────────────────────────────────
 Bash command · from the builder agent
╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
 mkdir build
╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
 Do you want to proceed?
 ❯ 1. Yes
   2. No

 tab to amend · esc to cancel";

/// Runs a fake agent that shows `screen`, in a pane made by the tmux command `create`.
fn claude(world: &World, create: &[&str], screen: &str, flags: &str) -> String {
    let command =
        format!("export FAKE_AGENT_SCREEN='{screen}'; exec {} {flags}", world.install_agent());
    world.tmux(&[create, &["-dP", "-F#{pane_id}", &command]].concat())
}

fn mate(world: &World, lead: &str, name: &str, color: &str) -> String {
    let flags = format!(
        "--agent-name {name} --team-name shop --agent-color {color} --lead-verify-key {KEY}"
    );
    claude(world, &["split-window", "-h", "-t", lead], BOX, &flags)
}

#[test]
fn teammates_are_found_by_their_command_lines_and_their_key_is_never_shown() {
    for engine in ENGINES {
        let world = World::new();
        let alone = claude(&world, &["new-session", "-s", "alone"], BOX, "");
        let lead = claude(&world, &["new-session", "-x200", "-y40", "-s", "team"], ASKS, "");
        let server = world.serve(&[("WATCH", engine)]);
        assert_eq!(server.pane(&lead)["team"], Value::Null);
        let builder = mate(&world, &lead, "builder", "green");
        let seen = server.pane_when(&builder, |pane| !pane["team"].is_null());
        let expected = json!({"name": "shop", "member": "builder", "lead": lead, "color": "green", "corner": [101, 0]});
        assert_eq!((&seen["team"], &seen["prompt"]), (&expected, &Value::Null));
        let seen = server.pane_when(&lead, |pane| pane["team"]["asker"] == "builder");
        assert_eq!(seen["team"]["status"], "waiting");
        assert!(seen["reason"].as_str().unwrap().starts_with("builder asks"), "{seen}");
        assert_eq!(server.pane(&alone)["team"], Value::Null);

        // A shell that is about to start a teammate has the teammate's flags in its own command
        // line.
        let starting = format!("sleep 600; : --agent-name x --lead-verify-key {KEY}");
        server.pane(&world.session("starting", &starting));
        let explained = format!("/api/pane/explain?paneId=%25{}", &builder[1..]);
        for path in ["/api/snapshot", "/", &explained] {
            assert!(!server.get(path).text.contains(KEY), "{path}");
        }
        world.tmux(&["kill-pane", "-t", &builder]);
        server.pane_when(&lead, |pane| pane["team"].is_null());
    }
}

#[test]
fn a_teams_files_give_its_tasks_and_the_teammates_without_a_pane() {
    let world = World::new();
    let screen =
        format!("{BOX}\n  ● main\n  ◯ reviewer  reviews    4s\n  ◯ builder   builds   idle");
    let lead = claude(&world, &["new-session", "-s", "team"], &screen, "");
    let member =
        |name: &str, pane: &str| json!({"name": name, "color": "blue", "tmuxPaneId": pane});
    let members = [
        member("team-lead", "leader"),
        member("reviewer", "in-process"),
        member("builder", "in-process"),
    ];
    let pid: u32 = world.format(&lead, "#{pane_pid}").parse().unwrap();
    for (name, pid) in [("ended", 1), ("shop", pid)] {
        let config = json!({"name": name, "leadProcess": {"pid": pid}, "members": members});
        world.write(&format!(".claude/teams/{name}/config.json"), config.to_string());
    }
    world.write(".claude/teams/half/config.json", "{\"name\": ");
    for (number, status) in ["completed", "pending", "in_progress"].iter().enumerate() {
        world.write(
            &format!(".claude/tasks/shop/{number}.json"),
            json!({"status": status}).to_string(),
        );
    }
    let server = world.serve(&[]);
    let team = server.pane_when(&lead, |pane| !pane["team"].is_null())["team"].take();
    assert_eq!((&team["name"], &team["tasks"]), (&json!("shop"), &json!([1, 3])));
    let mate = |name: &str, status: &str| json!({"name": name, "color": "blue", "status": status});
    assert_eq!(team["inProcess"], json!([mate("reviewer", "running"), mate("builder", "idle")]));
}
