//! `service`, against stand-ins for `systemctl`, `loginctl` and `launchctl` that record each call.

use std::{fs, os::unix::fs::PermissionsExt, path::PathBuf, process::Output};

use serde_json::{Value, json};

use crate::harness::{Server, TOKEN, World};

pub const UNIT: &str = ".config/systemd/user/agent-monitor.service";
pub const AGENT: &str = "Library/LaunchAgents/agent-monitor.plist";

/// Text that needs quoting both in a systemd unit and in a property list.
pub const AWKWARD: &str = r#"a "b" %h $HOME <&> 继\\"#;

/// A home whose service managers start and stop the real server.
pub struct Managed(pub World);

impl Managed {
    pub fn new() -> Self {
        let world = World::new();
        let script = r#"
            echo "${0##*/} $*" >> calls
            stop() {
              [ -f pid ] && kill "$(cat pid)" && rm pid
              while agent-monitor pair >/dev/null 2>&1; do sleep 0.1; done
            }
            case "$*" in
              *ActiveState*) [ -f pid ] && echo active || echo inactive ;;
              "print "*/agent-monitor) [ -f pid ] && [ "${2%/*}" = "$(cat domain)" ] && echo "state = running" ;;
              "print gui/"*) [ ! -f headless ] ;;
              *restart* | bootstrap*)
                stop; echo "$2" > domain
                agent-monitor --host 127.0.0.1 --port "$(cat port 2>/dev/null || echo 0)" >log 2>&1 &
                echo $! > pid ;;
              *--now* | bootout*) stop ;;
            esac"#;
        for name in ["systemctl", "loginctl", "launchctl"] {
            world.stand_in(name, script);
        }
        Self(world)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.home().join(name)
    }

    /// The calls that have changed something since the last call of this method.
    pub fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.path("calls")).unwrap();
        self.0.write("calls", "");
        let changes =
            calls.lines().filter(|call| !call.contains("show") && !call.contains("print"));
        changes.map(str::to_owned).collect()
    }

    fn service(&self, manager: &str, arguments: &[&str]) -> Output {
        self.0.run(&[&["service", "--manager", manager], arguments].concat())
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        _ = self.0.command("sh").args(["-c", "[ -f pid ] && kill -9 $(cat pid)"]).output();
    }
}

#[track_caller]
fn assert_says(output: Output, success: bool, part: &str) {
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() == success && said.contains(part), "{said}");
}

#[test]
fn it_is_installed_replaced_and_removed_with_either_manager() {
    for (manager, file) in [("systemd", UNIT), ("launchd", AGENT)] {
        let home = Managed::new();
        let user = format!("gui/{}", rustix::process::getuid().as_raw());
        let (starting, stopping) = match manager {
            "systemd" => (
                "systemctl --user daemon-reload; systemctl --user enable agent-monitor.service; \
                 systemctl --user restart agent-monitor.service; loginctl enable-linger"
                    .to_owned(),
                "systemctl --user disable --now agent-monitor.service; systemctl --user daemon-reload"
                    .to_owned(),
            ),
            _ => (
                format!(
                    "launchctl enable {user}/agent-monitor; launchctl bootstrap {user} {}",
                    home.path(file).display()
                ),
                format!("launchctl bootout {user}/agent-monitor"),
            ),
        };
        assert_says(home.service(manager, &["status"]), false, "no service is installed");
        assert_says(home.service(manager, &["install"]), true, "running, at http://127.0.0.1:");
        assert_eq!(home.calls().join("; "), starting);
        assert_eq!(fs::metadata(home.path(file)).unwrap().permissions().mode() & 0o777, 0o600);

        assert_says(home.service(manager, &["install", "--read-only"]), true, "running");
        assert!(fs::read_to_string(home.path(file)).unwrap().contains("AGENT_MONITOR_READ_ONLY"));
        assert_says(home.service(manager, &["status"]), true, "is running");
        home.calls();

        // A mistake in the settings must not prevent removing the service.
        home.0.write(".config/agent-monitor/config.toml", "prot = 1");
        assert_says(home.service(manager, &["uninstall"]), true, "removed");
        assert_eq!(home.calls().join("; "), stopping);
        assert!(!home.path(file).exists() && !home.path("pid").exists());
        assert_says(home.service(manager, &["uninstall"]), true, "No service is installed");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn systemd_reads_the_unit_as_it_was_meant() {
    let home = Managed::new();
    let program = home.path("my 100% bin/agent-monitor");
    fs::create_dir(program.parent().unwrap()).unwrap();
    let mut copy = home.0.command("cp");
    assert!(
        copy.arg(env!("CARGO_BIN_EXE_agent-monitor")).arg(&program).status().unwrap().success()
    );
    let mut install = home.0.command(&program);
    install.env("AGENT_MONITOR_PORT", "1").env("AGENT_MONITOR_WATCH", "poll");
    install.args(["--port=0", "service", "install", "--hide-sessions", AWKWARD]);
    assert_says(install.output().unwrap(), true, "running");

    let verify = |level| {
        let mut command = home.0.command("systemd-analyze");
        command.env("XDG_RUNTIME_DIR", home.0.home()).env("SYSTEMD_LOG_LEVEL", level);
        command.args(["--user", "verify", UNIT]).output().unwrap()
    };
    let checked = verify("warning");
    let warnings = String::from_utf8_lossy(&checked.stderr);
    assert!(checked.status.success() && !warnings.contains("agent-monitor"), "{warnings}");
    let parsed = String::from_utf8(verify("debug").stdout).unwrap();
    for line in [
        &format!("Environment: AGENT_MONITOR_HIDE_SESSIONS={AWKWARD}"),
        &format!("Environment: TMUX_TMPDIR={}", home.0.home().display()),
        "Environment: AGENT_MONITOR_PORT=0",
        "Environment: AGENT_MONITOR_WATCH=poll",
        "KillMode: process",
        "StandardOutput: null",
    ] {
        assert!(parsed.lines().any(|found| found.trim() == line), "no {line} in {parsed}");
    }
}

#[test]
fn the_agent_is_a_property_list_that_spares_tmux() {
    let home = Managed::new();
    assert_says(home.service("launchd", &["install", "--hide-sessions", AWKWARD]), true, "running");
    let read =
        "import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], 'rb'))))";
    let output = home.0.command("python3").args(["-c", read, AGENT]).output().unwrap();
    let agent: Value = serde_json::from_slice(&output.stdout).unwrap();
    let program = fs::canonicalize(env!("CARGO_BIN_EXE_agent-monitor")).unwrap();
    assert_eq!(agent["ProgramArguments"], json!([program, "serve"]));
    assert_eq!(agent["EnvironmentVariables"]["AGENT_MONITOR_HIDE_SESSIONS"], AWKWARD);
    assert!(agent["AbandonProcessGroup"] == true && agent["StandardOutPath"].is_null());
}

#[test]
fn an_agent_in_the_background_domain_moves_to_the_gui_domain_once_there_is_one() {
    let (home, uid) = (Managed::new(), rustix::process::getuid().as_raw());
    let agent = || fs::read_to_string(home.path(AGENT)).unwrap();
    let bootstrap =
        |domain| format!("launchctl bootstrap {domain}/{uid} {}", home.path(AGENT).display());
    home.0.write("headless", "");
    assert_says(home.service("launchd", &["install"]), true, "has no keychain");
    assert!(home.calls().contains(&bootstrap("user")) && agent().contains(">Background<"));
    assert_says(home.service("launchd", &["status"]), true, "is running");

    fs::remove_file(home.path("headless")).unwrap();
    assert_says(home.service("launchd", &["install"]), true, "running");
    let expected = [
        format!("launchctl bootout user/{uid}/agent-monitor"),
        format!("launchctl enable gui/{uid}/agent-monitor"),
        bootstrap("gui"),
    ];
    assert_eq!(home.calls(), expected);
    assert!(agent().contains(">Aqua<") && !agent().contains("Background"));
}

#[test]
fn as_a_systemd_service_it_starts_tmux_in_a_scope_of_its_own() {
    for (variable, expected) in [
        ("SYSTEMD_EXEC_PID=$$", "--user --scope\n"),
        ("SYSTEMD_EXEC_PID=1", ""),
        ("MANAGERPID=$PPID", "--user --scope\n"),
        ("MANAGERPID=1", ""),
    ] {
        let world = World::new();
        let calls = world.write("calls", "");
        let run = r#"echo "$1 $2" >> ~/calls; until [ "$1" = tmux ]; do shift; done; exec "$@""#;
        world.stand_in("systemd-run", run);
        let start = format!("{variable} exec agent-monitor --port 0 --token {TOKEN}");
        let mut command = world.command("sh");
        command.env("XDG_RUNTIME_DIR", world.home()).args(["-c", &start]);
        let server = Server::start(&world, command);
        server.post("/api/session/new", json!({"launcher": "shell", "path": "~"})).ok();
        assert_eq!(fs::read_to_string(calls).unwrap(), expected);
    }
}

#[test]
fn what_could_not_work_is_refused_before_anything_is_written() {
    let home = Managed::new();
    let install = |flags: &[&str]| home.service("systemd", &[&["install"], flags].concat());
    assert_says(install(&["--port=x"]), false, "not a port number");
    assert_says(install(&["--tls-cert=a.pem", "--tls-key=a.key"]), false, "with / or ~/");
    assert_says(install(&["--sessions=a\nExecStartPre=b"]), false, "control character");
    let server = home.0.serve(&[]);
    assert_says(install(&[]), false, "stop that one first");
    drop(server);
    home.0.stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1");
    assert_says(install(&[]), false, "Failed to connect to bus");
    assert!(!home.path(UNIT).exists());
}

#[test]
fn without_the_right_to_linger_it_runs_and_says_what_logging_out_does() {
    let home = Managed::new();
    home.0.stand_in("loginctl", "echo Access denied >&2; exit 1");
    assert_says(home.service("systemd", &["install"]), true, "sudo loginctl enable-linger");
}

/// launchd ends the whole process group unless `AbandonProcessGroup` is set, and so does a terminal
/// at Ctrl-C.
#[test]
fn a_tmux_that_it_started_outlives_its_whole_process_group() {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, kill_process_group};

    for signal in [Signal::TERM, Signal::KILL] {
        let world = World::new();
        let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
        command.args(["--port=0", "--token", TOKEN]).process_group(0);
        let mut server = Server::start(&world, command);
        server.post("/api/session/new", json!({"launcher": "shell", "path": "~"})).ok();
        kill_process_group(Pid::from_child(&server.child), signal).unwrap();
        server.child.wait().unwrap();
        world.type_line("%0", "echo $((6 * 7))");
        world.see("%0", "42");
        // tmux has inherited none of the server's files, so the port is free again.
        world.serve(&[("PORT", server.port())]).pane("%0");
    }
}
