//! The status line that is added to Claude Code's settings, and taken out again.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    process::Output,
};

use serde_json::{Value, json};

use crate::{doctor::assert_finds, harness::World};

const SETTINGS: &str = ".claude/settings.json";
const INPUT: &str = "{\"cwd\": \"/it's 100%s \\\\n $(é)\", \"rate_limits\": {}}\n";

fn read(world: &World, name: &str) -> String {
    fs::read_to_string(world.home().join(name)).unwrap()
}

/// Runs the status line of `~/.claude/settings.json` as Claude Code does, without our program on
/// `PATH`.
pub fn draw(world: &World, variables: &[(&str, &str)], input: &str) -> Output {
    let settings: Value = serde_json::from_str(&read(world, SETTINGS)).unwrap();
    let mut shell = world.command("/bin/sh");
    shell.args(["-c", settings["statusLine"]["command"].as_str().unwrap()]);
    shell.env("PATH", "/usr/bin:/bin").envs(variables.iter().copied());
    shell.stdin(File::open(world.write("input", input)).unwrap()).output().unwrap()
}

#[test]
fn the_users_own_command_has_the_same_input_output_and_exit_status() {
    let world = World::new();
    for own in [
        "cat",
        r#"input=$(cat); printf '\033[1m%s\n' "$input" ~ # a comment"#,
        "echo one\necho two >&2; exit 3",
        "echo late &",
        "",
    ] {
        let line = json!({"statusLine": {"type": "command", "command": own}});
        world.write(SETTINGS, line.to_string());
        let before = draw(&world, &[], INPUT);
        world.cli(&["status-line", "add"]);
        assert_eq!(draw(&world, &[("TMUX_PANE", "%7")], INPUT), before, "{own}");
        assert_eq!(read(&world, ".claude/agent-monitor/%7.json"), INPUT);
        assert_eq!(draw(&world, &[], INPUT), before, "outside tmux: {own}");
        let nowhere = [("TMUX_PANE", "%7"), ("CLAUDE_CONFIG_DIR", "/dev/null")];
        assert_eq!(draw(&world, &nowhere, INPUT), before, "with nowhere to save: {own}");
        world.cli(&["status-line", "remove"]);
        assert!(!world.home().join(".claude/agent-monitor").exists());
    }
}

#[test]
fn adding_and_removing_leaves_the_file_its_link_and_its_mode_as_they_were() {
    let world = World::new();
    fs::create_dir(world.home().join(".claude")).unwrap();
    symlink("../dotfiles/claude.json", world.home().join(SETTINGS)).unwrap();
    for text in [
        "{\n  \"z\": 1.50,\n  \"a\": [\"\\u00e9\"]\n}\n",
        "\u{feff}{\r\n\t\"model\": \"opus\"\r\n}",
        r#"{"statusLine":{"padding":2,"command":"jq -r \".cwd\"","type":"command"},"a":{}}"#,
    ] {
        let file = world.write("dotfiles/claude.json", text);
        fs::set_permissions(&file, Permissions::from_mode(0o664)).unwrap();
        assert_finds(
            &world,
            &[],
            true,
            &["note quota", "Fix: run `agent-monitor status-line add`"],
        );
        assert!(world.cli(&["status-line", "add"]).contains("Added"));
        assert!(world.cli(&["status-line", "add"]).contains("already"));
        assert_finds(&world, &[], true, &["ok quota"]);
        world.cli(&["status-line", "remove"]);
        assert_eq!(read(&world, SETTINGS), text);
        assert!(world.home().join(SETTINGS).is_symlink());
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    }
}

#[test]
fn a_file_that_is_not_understood_or_is_read_only_is_left_alone() {
    let world = World::new();
    let line = r#""statusLine": {"type": "command", "command": "date"}"#;
    for (text, mode, why) in [
        ("{\"a\": 1,}", 0o644, "not a JSON object"),
        ("[]", 0o644, "not a JSON object"),
        (r#"{"statusLine": "date"}"#, 0o644, "not a command"),
        (&format!("{{{line}, {line}}}"), 0o644, "twice"),
        ("{}", 0o444, "read-only"),
    ] {
        fs::set_permissions(world.write(SETTINGS, text), Permissions::from_mode(mode)).unwrap();
        let output = world.run(&["status-line", "add"]);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(!output.status.success() && said.contains(why), "{said}");
        assert_eq!(read(&world, SETTINGS), text);
    }
}
