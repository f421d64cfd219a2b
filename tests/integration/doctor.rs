//! `doctor`, the check of tmux's version, completions and the man pages.

use std::net::TcpListener;

use crate::harness::World;

/// Runs `doctor`. Returns whether it passed, and its output with runs of spaces made single.
fn doctor(world: &World, flags: &[&str]) -> (bool, String) {
    let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.env("SHELL", "/bin/bash").env("AGENT_MONITOR_PORT", "0");
    let output = command.args(flags).arg("doctor").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), printed.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
pub fn assert_finds(world: &World, flags: &[&str], passes: bool, parts: &[&str]) {
    let (passed, printed) = doctor(world, flags);
    assert!(passed == passes && parts.iter().all(|part| printed.contains(part)), "{printed}");
}

#[test]
fn a_fresh_machine_gets_advice_and_a_working_one_is_described() {
    let world = World::new();
    let advice = ["and not running", "is free", "--host 0.0.0.0", "note https", ".bashrc: eval"];
    assert_finds(&world, &[], true, &advice);
    assert!(world.try_tmux(&["list-sessions"]).stdout.is_empty());

    let pane = world.shell("work");
    world.type_line(&pane, r#"eval "$(agent-monitor shell-init bash)""#);
    world.type_line(&pane, "true");
    crate::harness::until(
        || world.format(&pane, "#{@agent-monitor-shell}"),
        |report| !report.is_empty(),
    );
    let server = world.serve(&[("WATCH", "poll")]);
    let described =
        ["ok tmux", "ok shell", "ok server", "engine polling", &server.origin, "ok fleet"];
    assert_finds(&world, &[], true, &described);
}

#[test]
fn what_is_broken_fails_with_its_fix() {
    let world = World::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert_finds(&world, &["--port", &port], false, &["FAIL server", "in use", "Fix: stop what"]);
    assert_finds(
        &world,
        &["--tls-cert=no.pem", "--tls-key=no.key"],
        false,
        &["FAIL https", "no.pem"],
    );
    assert_finds(&world, &["--watch=fast"], false, &["FAIL settings --watch"]);

    // The public URL's port accepts connections, and never answers.
    let server = world.serve(&[("PUBLIC_URL", &format!("http://127.0.0.1:{port}"))]);
    assert_finds(&world, &[], false, &["FAIL https", "does not lead to Agent Monitor"]);
    drop(server);

    world.session("work", "sleep 600");
    let frozen = world.freeze_tmux();
    assert_finds(&world, &[], false, &["FAIL tmux", "kill -CONT"]);
    drop(frozen);

    world.write(".local/state/agent-monitor/access.json", "{");
    assert_finds(&world, &[], false, &["FAIL files", "access.json is damaged"]);
}

#[test]
fn a_hub_is_told_of_a_taken_port_and_an_absent_member() {
    let world = World::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    world.cli(&["fleet", "init", "--listen", &taken.local_addr().unwrap().to_string()]);
    world.cli(&["fleet", "invite", "devbox"]);
    let _server = world.serve(&[]);
    crate::harness::until(
        || doctor(&world, &[]).1,
        |printed| printed.contains("FAIL fleet") && printed.contains("devbox is offline"),
    );
}

#[test]
fn a_channel_is_judged_by_its_last_delivery() {
    let (world, elsewhere) = (World::new(), World::new());
    let refuser = elsewhere.serve(&[]);
    assert_finds(&elsewhere, &[], true, &["note notifications none is switched on"]);
    let server = world.serve(&[("WEBHOOK_URL", &refuser.origin)]);
    assert_finds(&world, &[], true, &["ok notifications Webhook"]);
    server.post("/api/notifications/test", serde_json::json!({"channel": "webhook"})).ok();
    assert_finds(&world, &[], false, &["FAIL notifications Webhook", "401", "check webhook_url"]);
}

#[test]
fn a_tmux_older_than_its_server_is_explained() {
    let world = World::new();
    let script = "[ $1 = -V ] && exec echo tmux 3.3a; echo server exited unexpectedly >&2; exit 1";
    world.stand_in("tmux", script);
    assert_finds(&world, &[], false, &["that 3.3a can't talk to", "first on PATH"]);
}

#[test]
fn too_old_a_tmux_is_refused() {
    let world = World::new();
    world.stand_in("tmux", "[ $1 = -V ] && exec echo tmux 3.1c; echo usage: tmux >&2; exit 1");
    assert_finds(&world, &[], false, &["FAIL tmux tmux 3.1c is too old"]);
    for command in [&["--port=0"][..], &["cc", "--detach"]] {
        let output = world.run(command);
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains("needs 3.2 or later"));
    }
}

#[test]
fn completions_complete_and_the_man_pages_have_every_command() {
    let world = World::new();
    for (shell, script) in [
        (
            "bash",
            r#"eval "$(agent-monitor completions bash)"; COMP_WORDS=(agent-monitor service unin)
               COMP_CWORD=2; set -- $(complete -p agent-monitor | grep -o -- '-F [^ ]*')
               $2 agent-monitor unin service; echo $COMPREPLY"#,
        ),
        (
            "fish",
            "agent-monitor completions fish | source; complete -C 'agent-monitor service unin'",
        ),
        ("zsh", "agent-monitor completions zsh > it && zsh -n it && grep -om1 uninstall it"),
    ] {
        let output = world.command(shell).args(["-c", script]).output().unwrap();
        assert!(output.stdout.starts_with(b"uninstall"), "{shell}: {output:?}");
    }
    world.cli(&["man", "man1"]);
    let page = |name| std::fs::read_to_string(world.home().join("man1").join(name)).unwrap();
    assert!(page("agent-monitor.1").contains(r"hide\-sessions"));
    assert!(page("agent-monitor-pair.1").contains(r"read\-only"));
}
