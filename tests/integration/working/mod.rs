//! Conversations, changes, images and new sessions, through the API.

mod changes;
mod commit_outcomes;
mod committing;
mod conversation;
mod files;
mod images;
mod new_session;
mod removing;
pub mod restoring;
mod resuming;
mod same_agent;
mod turns;
pub mod worktrees;

use std::{fs, os::unix::fs::symlink};

use crate::harness::{Response, Server, TOKEN, World};

/// Draws Claude Code's input box, after a trust dialog if `~/untrusted` exists, and writes down
/// each message in `~/heard`.
const AGENT: &str = r#"
    stty raw -echo
    rule=$(printf '─%.0s' $(seq 80))
    if [ -e ~/untrusted ]; then
        printf '\033[?1049h\033[H\033[2J%s\r\n Do you trust this folder?\r\n\r\n ❯ 1. Yes\r\n   2. No\r\n\r\n Enter to confirm · Esc to cancel' "$rule"
        IFS= read -rn1 -d '' key; echo "dialog got $key" >> ~/heard
    fi
    while printf '\033[?1049h\033[H\033[2J\r\n%s\r\n❯\302\240%s\r\n%s\r\n  ? for shortcuts' "$rule" "$draft" "$rule"; do
        IFS= read -rn1 -d '' key || exit
        case $key in
            $'\r' | $'\n') echo "$draft" >> ~/heard; draft= ;;
            [[:print:]]) draft+=$key ;;
        esac
        [[ $draft = /*.gif ]] && draft='[Image #1]'
    done
"#;

/// Returns the command that runs [`AGENT`] under the name `claude`.
fn install_agent(world: &World) -> String {
    let (program, script) = (world.home().join("claude"), world.write("agent.sh", AGENT));
    _ = symlink("/bin/bash", &program);
    format!("{} {}", program.display(), script.display())
}

/// Runs a script in the home folder, and gives what it printed.
#[track_caller]
fn sh(world: &World, script: &str) -> String {
    let output = world.command("sh").args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

fn heard(world: &World) -> String {
    fs::read_to_string(world.home().join("heard")).unwrap_or_default()
}

fn path(route: &str, pairs: &[(&str, &str)]) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    format!("{route}?{query}")
}

fn upload(server: &Server, pane: &str, body: &str) -> Response {
    let route = path("/api/pane/image", &[("paneId", pane), ("token", TOKEN)]);
    server.request("POST", &route, &[], body)
}
