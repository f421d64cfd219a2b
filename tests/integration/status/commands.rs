//! `explain`, the rule file, and Claude Code's status file.

use std::fs;

use super::puppet::Puppet;
use crate::harness::World;

#[test]
fn explain_names_the_rule_and_records_a_fixture_without_command_lines() {
    let world = World::new();
    world.write("ask.sh", r#"printf '\033[31mGo on?\033[m [y/N] '; read a"#);
    let pane = world.session("script", "exec bash ask.sh --key=swordfish");
    let server = world.serve(&[]);
    server.pane_when(&pane, |pane| pane["status"] == "waiting");
    let printed = world.cli(&["explain", &pane, "--record", "fixture.json"]);
    assert!(printed.contains("program.confirm") && printed.contains("line mode"), "{printed}");

    let saved = fs::read_to_string(world.home().join("fixture.json")).unwrap();
    assert!(!format!("{printed}{saved}").contains("swordfish"));
    let recording: detect::recording::Recording = serde_json::from_str(&saved).unwrap();
    let row = &tmux::ansi::parse(&recording.screen_ansi)[0];
    assert_eq!((row.text().as_str(), row.0.len()), ("Go on? [y/N]", 2));
    assert_eq!(recording.options, ["Yes", "No"]);
    assert!(!world.run(&["explain", &pane, "--record", "fixture.json"]).status.success());
    assert!(!world.run(&["explain", "%99"]).status.success());
}

#[test]
fn a_users_rule_is_used_and_a_broken_one_names_its_line() {
    let world = World::new();
    let file = ".config/agent-monitor/rules.toml";
    let rule = "format = 1\n[[rules]]\nid = 'program.paused'\nin = 'footer'\nstatus = 'waiting'\n";
    world.write(file, format!("{rule}match = '('\n"));
    let error = String::from_utf8(world.run(&["--port", "0"]).stderr).unwrap();
    assert!(error.contains("rules.toml, line 6"), "{error}");

    world.write(file, format!("{rule}match = 'PAUSED'\nreason = 'paused'\n"));
    let pane = world.session("tool", "echo PAUSED; sleep 600");
    world.serve(&[]).pane_when(&pane, |pane| pane["reason"] == "paused");
}

#[test]
fn claude_codes_status_file_is_evidence() {
    let agent = Puppet::start("auto");
    let shell = agent.world.format(&agent.pane, "#{pane_pid}");
    let file = format!(".claude/sessions/{}.json", agent.world.children(shell, ".")[0]);
    agent.world.write(&file, r#"{"pid": 1, "status": "idle"}"#);
    let explained = || agent.world.cli(&["explain", &agent.pane]);
    crate::harness::until(explained, |text| text.contains("status file  idle"));
}
