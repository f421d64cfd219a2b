//! Agents as a Mac runs them: under a shell's wrapper, under Homebrew's Python, and in folders that
//! only their processes can tell.

use std::{fs, os::unix::fs::symlink};

use serde_json::{Value, json};

use super::{
    path,
    restoring::{ids, remembered, restorable, run, starts, world_with_claude},
};
use crate::harness::{ENGINES, Server, World, until};

const ID: &str = "00000001-0000-0000-0000-000000000000";

fn conversation(server: &Server, pane: &str) -> String {
    server.get(&path("/api/pane/conversation", &[("paneId", pane)])).ok()["messages"].to_string()
}

/// Makes tmux wrap the shell of each new pane, also after a restart.
fn wrap_every_shell(world: &World) -> String {
    world.write(".bashrc", "PS1='desk$ '; PATH=~/stand-ins:$PATH");
    let command = format!("exec {}", world.wrapped("bash"));
    world.write(".tmux.conf", format!("set -g default-command '{command}'"));
    command
}

fn start_wrapped_agent(world: &World) -> String {
    world.write("shop/file", "");
    let pane = world.session("shop", &wrap_every_shell(world));
    world.see(&pane, "desk$");
    world.type_line(&pane, "cd shop; claude --model opus");
    pane
}

#[test]
fn an_agent_under_a_shells_wrapper_is_read_answered_and_restored() {
    for engine in ENGINES {
        let world = world_with_claude();
        let pane = start_wrapped_agent(&world);
        let server = world.serve(&[("WATCH", engine)]);
        let seen = server
            .pane_when(&pane, |pane| pane["agent"] == "claude" && pane["acceptsText"] == true);
        assert_eq!(seen["path"], json!(world.home().join("shop")));
        until(|| conversation(&server, &pane), |said| said.contains("private words"));
        server.send(&pane, "two\nlines").ok();
        until(|| world.heard(&pane), |heard| *heard == ["two\nlines"]);

        remembered(&world, 1);
        drop(server);
        world.kill_tmux();
        let server = world.serve(&[("WATCH", engine)]);
        let lost = restorable(&server);
        assert_eq!((&lost[0]["path"], &lost[0]["problem"]), (&json!("~/shop"), &Value::Null));
        let result = server.post("/api/sessions/restore", ids(&lost)).ok()["results"][0].take();
        let pane = result["paneId"].as_str().unwrap_or_else(|| panic!("{result}"));
        assert_eq!(server.pane(pane)["agent"], "claude");
        let resumed =
            format!("--resume {} --model opus", lost[0]["conversation"].as_str().unwrap());
        assert!(starts(&world)[1].contains(&resumed), "{:?}", starts(&world));
        let children = |pid: String| world.children(pid, ".");
        let shell = children(world.format(pane, "#{pane_pid}"))[0];
        assert_eq!(children(shell.as_raw_nonzero().to_string()).len(), 1, "the shell is wrapped");
    }
}

#[test]
fn a_new_sessions_command_waits_for_the_prompt_of_a_wrapped_shell() {
    let world = world_with_claude();
    wrap_every_shell(&world);
    // Behind the wrapper's raw terminal, this question would pass for a line editor's prompt.
    world.write(
        ".bashrc",
        "PATH=~/stand-ins:$PATH; read -t 1 -p 'Update now? ' a; echo \"$a\" > ~/answer",
    );
    let server = world.serve(&[]);
    let body = json!({"launcher": "claude", "path": "~", "text": "small task"});
    let started = server.post("/api/session/new", body).ok();
    until(|| world.heard(started["paneId"].as_str().unwrap()), |heard| *heard == ["small task"]);
    assert_eq!(fs::read_to_string(world.home().join("answer")).unwrap(), "\n");
}

#[test]
fn a_reply_for_an_agent_that_exits_under_a_wrapper_never_reaches_the_shell() {
    for engine in ENGINES {
        let world = world_with_claude();
        let pane = start_wrapped_agent(&world);
        // The agent exits after the server has last read the pane, just before tmux gets the text.
        let script = r#"PATH=${PATH#*:}; case "$*" in *load-buffer*)
            echo exit > ~/order; mv ~/order ~/order-%0
            until tmux capture-pane -p -t %0 </dev/null | grep -q 'desk.$'; do sleep 0.05; done
            esac; exec tmux "$@""#;
        world.stand_in("tmux", script);
        let server = world.serve(&[("WATCH", engine)]);
        let seen = server
            .pane_when(&pane, |pane| pane["agent"] == "claude" && pane["acceptsText"] == true);
        let reply = json!({"paneId": pane, "job": seen["job"], "text": "touch ran"});
        server.post("/api/send", reply.clone()).refused(409, "stale");
        server.post("/api/send", reply).refused(409, "stale");
        world.type_line(&pane, "echo $((6 * 7))");
        assert!(!world.see(&pane, "42").contains("touch"));
    }
}

#[test]
fn a_wrapped_shell_has_its_own_folder_and_its_prompts_are_answered() {
    for engine in ENGINES {
        let world = World::new();
        world.write("shop/ask.sh", "read -sp 'Password: ' word; echo \"$word\" > got");
        let pane = world.session("work", &wrap_every_shell(&world));
        let server = world.serve(&[("WATCH", engine)]);
        server.see(&pane, "desk$");
        server.send(&pane, "cd shop; bash ask.sh").ok();
        let asking = server.pane_when(&pane, |pane| pane["prompt"]["kind"] == "secret");
        assert_eq!(asking["path"], json!(world.home().join("shop")));
        assert_eq!(asking["command"], "bash");
        server.send(&pane, "hunter2").ok();
        let got = || fs::read_to_string(world.home().join("shop/got")).unwrap_or_default();
        until(got, |got| got == "hunter2\n");
    }
}

/// Starts a program that waits for ever, with a command line like that of `script` under
/// `interpreter`.
fn pose(world: &World, name: &str, before: &str, interpreter: &str, script: &str) -> String {
    let script = world.write(&format!("My Tools/{script}"), "stty raw; echo started; read line");
    let line = format!("{before} exec -a '{interpreter}' bash '{}'", script.display());
    let pane = run(world, name, &line);
    world.see(&pane, "started");
    pane
}

#[test]
fn aider_is_recognised_under_homebrews_python() {
    let python = "/opt/homebrew/Cellar/python@3.12/3.12.8/Frameworks/Python.framework/Versions/3.12/\
        Resources/Python.app/Contents/MacOS/Python";
    let world = World::new();
    let pane = pose(&world, "shop", "", python, "aider");
    for engine in ENGINES {
        world.serve(&[("WATCH", engine)]).pane_when(&pane, |pane| pane["agent"] == "aider");
    }
}

#[test]
fn geminis_transcript_is_found_through_a_link_in_another_home_and_in_its_sandbox() {
    let world = World::new();
    symlink("linked", world.home().join("link")).unwrap();
    let panes = [
        ("linked", "cd ~/link;", ".gemini"),
        ("moved", "GEMINI_CLI_HOME=~/'my work'", "my work/.gemini"),
        ("confined", "", ".cache/.gemini"),
    ]
    .map(|(name, before, folder)| {
        let pane = pose(&world, name, before, "node", "gemini");
        let projects = json!({"projects": {world.home().join(name).to_str().unwrap(): name}});
        world.write(&format!("{folder}/projects.json"), projects.to_string());
        let start = json!({"sessionId": ID, "startTime": model::Timestamp::now()});
        let message = json!({"id": "1", "type": "user", "content": [{"text": name}]});
        world.write(
            &format!("{folder}/tmp/{name}/chats/one.jsonl"),
            format!("{start}\n{message}\n"),
        );
        (pane, name)
    });
    for engine in ENGINES {
        let server = world.serve(&[("WATCH", engine)]);
        for (pane, name) in &panes {
            until(|| conversation(&server, pane), |said| said.contains(name));
        }
    }
}

#[test]
fn qwens_and_copilots_transcripts_are_found_in_the_folders_that_their_variables_name() {
    let world = World::new();
    let pid = |pane| world.format(pane, "#{pane_pid}");
    let qwen = pose(&world, "one", "QWEN_HOME=~/'my qwen' QWEN_RUNTIME_DIR=runs", "node", "qwen");
    world.write(
        &format!("my qwen/sessions/{}.json", pid(&qwen)),
        json!({"sessionId": ID}).to_string(),
    );
    let line = json!({"type": "user", "message": {"parts": [{"text": "to qwen"}]}});
    world.write(&format!("one/runs/projects/-one/chats/{ID}.jsonl"), format!("{line}\n"));

    let copilot = pose(&world, "two", "COPILOT_HOME=~/'my A=b'", "node", "copilot");
    world.write(&format!("my A=b/session-state/{ID}/inuse.{}.lock", pid(&copilot)), "");
    let line = json!({"type": "user.message", "data": {"content": "to copilot"}});
    world.write(&format!("my A=b/session-state/{ID}/events.jsonl"), format!("{line}\n"));

    for engine in ENGINES {
        let server = world.serve(&[("WATCH", engine)]);
        until(|| conversation(&server, &qwen), |said| said.contains("to qwen"));
        until(|| conversation(&server, &copilot), |said| said.contains("to copilot"));
    }
}
