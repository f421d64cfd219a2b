//! Every situation, live: in each shell, with and without shell-init, on both engines.

use std::{env, fs, path::Path};

use super::situations::{ALL, FILES, Situation};
use crate::harness::{ENGINES, Server, World, eventually, until};

/// A shell's start-up file and its text. The file has a prompt hook of the user's own, which counts
/// prompts in the title.
fn start_up(shell: &str, init: bool) -> (&'static str, String) {
    let (file, own, load) = match shell {
        "bash" => (
            ".bashrc",
            r#"PS1='dev@demo:\W$ '; PROMPT_COMMAND='printf "\033]2;%s\007" $((++n))'"#,
            r#"eval "$(agent-monitor shell-init bash)""#,
        ),
        "zsh" => (
            ".zshrc",
            r#"PS1='dev@demo %1~ %% '; precmd() { printf '\033]2;%s\007' $((++n)) }"#,
            r#"eval "$(agent-monitor shell-init zsh)""#,
        ),
        _ => (
            ".config/fish/config.fish",
            "set -g fish_greeting; set -g n 0; function fish_title; echo $n; end
            function count_prompts --on-event fish_prompt; set n (math $n + 1); end",
            "agent-monitor shell-init fish | source",
        ),
    };
    (file, format!("{own}\n{}\n", if init { load } else { "" }))
}

fn furnish(shell: &str, init: bool) -> World {
    let world = World::new();
    let (file, text) = start_up(shell, init);
    world.write(file, text);
    world.write(".zshenv", "skip_global_compinit=1\n");
    world.write(".npmrc", "update-notifier=false\n");
    for (name, text) in FILES {
        world.write(&format!("shop/{name}"), text);
    }
    let git = "cd shop && git init -q && git add notes.txt && echo 'Go on? [y/N]' >> notes.txt";
    assert!(world.command("sh").args(["-c", git]).status().unwrap().success());
    world
}

/// `shell` is the command that starts the shell.
fn play(world: &World, shell: &str, situation: &Situation) -> String {
    // PATH gets the toolchain itself, because rustup needs the real home folder, and the pytest
    // that scripts/install adds.
    let toolchain = Path::new(env!("CARGO")).parent().unwrap().display();
    let tools = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tools/python/bin");
    // pytest would spend a second of CPU on loading the fuzzer's plugins.
    let variables = format!("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PATH='{toolchain}:{tools}':$PATH");
    let command = format!("cd shop; {variables} exec {shell}");
    let pane = world.tmux(&["new-session", "-dP", "-F#{pane_id}", "-x80", "-y24", &command]);
    let mut prompts = 1;
    let await_prompt = |count: usize| {
        until(|| world.format(&pane, "#{pane_title}"), |title| *title == count.to_string());
        until(|| world.format(&pane, "#{cursor_x}"), |column| column != "0");
    };
    await_prompt(prompts);
    for (index, step) in situation.steps.iter().enumerate() {
        if let Some(letter) = step.strip_prefix('^') {
            world.tmux(&["send-keys", "-t", &pane, &format!("C-{}", letter.to_lowercase())]);
        } else if let Some(unsent) = step.strip_suffix('…') {
            world.tmux(&["send-keys", "-t", &pane, "-l", unsent]);
            continue;
        } else {
            world.type_line(&pane, step.trim_start_matches('…'));
        }
        if !step.starts_with('…') {
            prompts += 1;
            await_prompt(prompts);
        } else if index + 1 < situation.steps.len() {
            let state = || (world.format(&pane, "#{pane_current_command}"), world.screen(&pane));
            let sleeps_in_wrapper = || {
                let shells = world.children(world.format(&pane, "#{pane_pid}"), ".");
                shells.iter().any(|pid| !world.children(pid.as_raw_nonzero(), "sleep").is_empty())
            };
            until(state, |(command, screen)| {
                command == "sleep"
                    || sleeps_in_wrapper()
                    || screen.contains("[y/N]")
                    || screen.contains(">>>")
            });
        }
    }
    world.see(&pane, situation.shown);
    pane
}

/// Waits until the server gives the pane's current screen the expected status and reason.
fn check(server: &Server, world: &World, pane: &str, status: &str, situation: &Situation) {
    eventually(|| {
        let screen = world.screen(pane);
        let found = server.pane(pane);
        let text = |field: &str| found[field].as_str().unwrap();
        // A verdict on an earlier screen could be right by chance.
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let current = squeezed(text("tail")).ends_with(&squeezed(&screen));
        let right = text("status") == status && text("reason").contains(situation.reason);
        (current && right).then_some(()).ok_or(format!("{:?}: {found:#}", situation.steps))
    });
}

fn every_situation(shell: &str, init: bool) {
    every_situation_in(furnish(shell, init), shell, shell, init);
}

fn every_situation_in(world: World, command: &str, shell: &str, init: bool) {
    world.session("keeps-tmux-up", "cat");
    let servers = ENGINES.map(|engine| world.serve(&[("WATCH", engine)]));
    let only = env::var("SITUATION").unwrap_or_default();
    let wanted = |s: &&Situation| s.shells.contains(shell) && s.steps.concat().contains(&only);
    // Situations run in batches, so that one sweep of the polling engine serves a whole batch.
    for batch in ALL.iter().filter(wanted).collect::<Vec<_>>().chunks(8) {
        let panes: Vec<_> =
            batch.iter().map(|situation| play(&world, command, situation)).collect();
        for (pane, situation) in panes.iter().zip(batch) {
            for server in &servers {
                check(server, &world, pane, situation.status[usize::from(init)], situation);
            }
            world.tmux(&["kill-pane", "-t", pane]);
        }
    }
}

#[test]
fn bash_is_read_from_its_screen() {
    every_situation("bash", false);
}

#[test]
fn bash_is_read_with_shell_init() {
    every_situation("bash", true);
}

#[test]
fn zsh_is_read_from_its_screen() {
    every_situation("zsh", false);
}

#[test]
fn zsh_is_read_with_shell_init() {
    every_situation("zsh", true);
}

#[test]
fn fish_is_read_from_its_screen() {
    every_situation("fish", false);
}

#[test]
fn fish_is_read_with_shell_init() {
    every_situation("fish", true);
}

#[test]
fn a_wrapped_bash_is_read_with_shell_init() {
    let world = furnish("bash", true);
    let command = world.wrapped("bash");
    every_situation_in(world, &command, "bash", true);
}

#[test]
fn a_wrapped_zsh_is_read_from_its_screen() {
    let world = furnish("zsh", false);
    let command = world.wrapped("zsh");
    every_situation_in(world, &command, "zsh", false);
}

#[test]
fn shell_init_reports_any_command_as_text_and_a_slow_success_as_done() {
    for shell in ["bash", "zsh", "fish"] {
        let world = furnish(shell, true);
        let pane = play(&world, shell, &ALL[0]);
        world.type_line(&pane, "sleep 2.1; echo '#(touch ran) ;' > /dev/null");
        let report = || world.format(&pane, "#{@agent-monitor-shell}");
        until(report, |report| report.ends_with(" sleep 2.1; echo '#(touch ran) ;' > /dev/null."));
        let pane = world.serve(&[]).pane_when(&pane, |pane| pane["status"] == "done");
        assert!(pane["reason"].as_str().unwrap().starts_with("sleep 2.1 finished in "), "{pane}");
        assert!(!fs::exists(world.home().join("shop/ran")).unwrap());
    }
}

#[test]
fn shell_init_is_silent_and_sets_nothing_outside_tmux() {
    for shell in ["bash", "zsh", "fish"] {
        let world = furnish(shell, true);
        let pane = world.session("plain", &format!("exec env -u TMUX -u TMUX_PANE {shell}"));
        until(|| world.format(&pane, "#{pane_title}"), |title| title == "1");
        world.type_line(&pane, "true");
        until(|| world.format(&pane, "#{pane_title}"), |title| title == "2");
        assert_eq!(world.format(&pane, "#{@agent-monitor-shell}"), "");
        assert!(!world.screen(&pane).contains("agent"), "{}", world.screen(&pane));
    }
}

#[test]
fn a_dead_pane_has_the_status_of_its_exit() {
    let world = World::new();
    world.session("keeps-tmux-up", "cat");
    world.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
    let cases = [("exit 0", "done"), ("exit 3", "failed"), ("kill -9 $$", "failed")];
    let panes =
        cases.map(|(end, _)| world.session(&end.replace('$', ""), &format!("read a; {end}")));
    panes.iter().for_each(|pane| world.type_line(pane, ""));
    for engine in ENGINES {
        let server = world.serve(&[("WATCH", engine)]);
        for (pane, (_, status)) in panes.iter().zip(cases) {
            server.pane_when(pane, |pane| pane["dead"] == true && pane["status"] == status);
        }
        // The portable engine has only tmux's word, and tmux may miss an exit until the next one.
        world.tmux(&["run-shell", "true"]);
    }
}
