//! Settings, start-up errors, TLS and shutdown.

use std::process::{Command, Output};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::harness::{Server, TOKEN, World};

const CONFIG: &str = ".config/agent-monitor/config.toml";

fn binary(world: &World) -> Command {
    world.command(env!("CARGO_BIN_EXE_agent-monitor"))
}

#[track_caller]
fn assert_one_line_error(output: Output, parts: &[&str]) {
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && error.lines().count() == 1, "{error}");
    assert!(parts.iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let world = World::new();
    for name in ["file", "variable", "flag"] {
        world.session(name, "sleep 600");
    }
    world.write(CONFIG, format!("port = 0\ntoken = '{TOKEN}'\nsessions = ['file']"));
    for (variable, flags, expected) in [
        ("", &[][..], "file"),
        ("variable", &[], "variable"),
        ("variable", &["--sessions", "flag"], "flag"),
        ("variable", &["serve", "--sessions=flag"], "flag"),
    ] {
        let mut command = binary(&world);
        command.env("AGENT_MONITOR_SESSIONS", variable).args(flags);
        let panes = Server::start(&world, command).panes();
        assert_eq!(panes.iter().map(|pane| &pane["session"]).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_config_file_works_as_people_save_it() {
    let world = World::new();
    world.session("work", "sleep 600");
    let socket =
        world.format("work", "#{socket_path}").replace(world.home().to_str().unwrap(), "~");
    world.write(CONFIG, format!("\u{feff}# mine\r\nversion = '1'\r\nPORT = \"0\"\r\nread-only = 1\r\nnotify_delay = 0.5\r\nsockets = \" {socket}, \"\r\n"));
    let mut command = binary(&world);
    command.args(["--token", TOKEN]);
    let server = Server::start(&world, command);
    assert_eq!(server.panes().len(), 1);
    server.post("/api/pane/kill", json!({"paneId": "%0"})).refused(403, "read_only");
}

#[test]
fn a_bad_setting_is_named_with_where_it_was_set() {
    let world = World::new();
    for (name, value) in [
        ("PORT", "99999"),
        ("HOST", "0.0.0.0:80"),
        ("WATCH", "fast"),
        ("READ_ONLY", "maybe"),
        ("PUBLIC_URL", "box.example"),
        ("HIDE_SESSIONS", "a["),
    ] {
        let name = format!("AGENT_MONITOR_{name}");
        assert_one_line_error(binary(&world).env(&name, value).output().unwrap(), &[&name, value]);
    }
    assert_one_line_error(world.run(&["--port", "x"]), &["--port", "\"x\""]);
    assert_one_line_error(world.run(&["--tls-cert", "cert.pem"]), &["tls_key"]);
    assert_one_line_error(world.run(&["--tls-cert", "no.pem", "--tls-key", "no.key"]), &["no.pem"]);
    for (line, named) in [
        ("prot = 1", "prot"),
        ("port = 1.5", "port"),
        ("watch = 'x'", "watch"),
        ("port = 0\nPORT = 1", "twice"),
        ("token = hunter2", ""),
        ("version = 2", "format"),
        ("hide_sessions = ['my\u{a0}vault']", "no-break"),
        ("[launchers]\nhide_sessions = ['vault']", "move it above"),
    ] {
        world.write(CONFIG, format!("# first\n{line}\n"));
        let output = world.run(&[]);
        assert!(!String::from_utf8_lossy(&output.stderr).contains("hunter2"));
        assert_one_line_error(output, &["config.toml, line 2", named]);
    }
}

#[test]
fn a_port_in_use_or_a_missing_tmux_is_explained() {
    let world = World::new();
    let server = world.serve(&[]);
    assert_one_line_error(
        world.run(&["--port", server.port()]),
        &[server.port(), "in use", "--port"],
    );
    assert_one_line_error(
        binary(&world).env("PATH", "/nowhere").output().unwrap(),
        &["tmux is not on PATH"],
    );
    drop(server);
    assert_one_line_error(world.run(&["pair"]), &["no server is running"]);
}

#[test]
fn the_greeting_warns_of_a_short_token_and_says_how_a_phone_gets_in() {
    let world = World::new();
    let server = world.serve(&[("TOKEN", "short")]);
    let log = crate::harness::until(|| server.log(), |log| log.contains("--public-url"));
    assert!(log.contains("short enough to guess") && log.contains("--host 0.0.0.0"), "{log}");
    let log = world.serve(&[("PUBLIC_URL", "https://box.example/")]).log();
    assert!(
        log.contains("Public address: https://box.example/pair?code=") && log.contains('▀'),
        "{log}"
    );
    assert!(!log.contains("short enough"));
}

#[test]
fn it_serves_https_from_a_certificate_and_key() {
    let world = World::new();
    let make = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    assert!(world.command("openssl").args(make.split(' ')).output().unwrap().status.success());
    let server = world.serve(&[("TLS_CERT", "~/cert.pem"), ("TLS_KEY", "key.pem")]);
    assert!(server.origin.starts_with("https://"));
    let curl = |arguments: &[&str]| {
        let output = world
            .command("curl")
            .args(["-sSi", "--cacert", "cert.pem", "-b", "jar", "-c", "jar"])
            .args(arguments)
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert!(curl(&[&format!("{}/?token={TOKEN}", server.origin)]).contains("Secure"));
    let key = format!("{}/api/key?paneId=%250&key=Up", server.origin);
    assert!(
        curl(&["-XPOST", "-H", &format!("Origin: {}", server.origin), &key]).contains("not_found")
    );
    assert!(
        curl(&[
            "-XPOST",
            "-H",
            &format!("Origin: {}", server.origin.replace("https", "http")),
            &key
        ])
        .contains("bad_origin")
    );
}

#[test]
fn sigterm_ends_it_cleanly_with_a_page_open() {
    let world = World::new();
    world.session("work", "sleep 600");
    let mut server = world.serve(&[]);
    let _page = server.live();
    kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
    let status = crate::harness::until(|| server.child.try_wait().unwrap(), Option::is_some);
    assert!(status.unwrap().success());
    assert_eq!(world.sessions(), ["work"]);
}

#[test]
fn the_pages_files_are_embedded_compressed_and_kept_for_good() {
    let world = World::new();
    let server = world.serve(&[]);
    let page = server.get("/").text;
    let mut files: Vec<&str> =
        page.split(['"', '\'']).filter(|word| word.starts_with("/pkg/")).collect();
    files.dedup();
    for (ending, kind) in
        [(".wasm", "application/wasm"), (".js", "javascript"), (".css", "text/css")]
    {
        let path = files.iter().find(|path| path.ends_with(ending)).unwrap();
        let file = server.request("GET", path, &[("accept-encoding", "gzip, br")], "");
        assert!(
            file.header("content-type").contains(kind)
                && file.header("cache-control").contains("immutable")
        );
        assert_eq!(file.header("content-encoding"), "br");
    }
}
