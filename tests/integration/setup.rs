//! `setup`, against stand-ins for `tailscale`, the service manager, ntfy and a push service.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    process::{Child, Stdio},
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::{
    harness::{Inbox, World, free_port, request, until},
    notifying::subscription,
    service::{AGENT, AWKWARD, Managed, UNIT},
};

const CONFIG: &str = ".config/agent-monitor/config.toml";
const HOST: &str = "laptop.tail1234.ts.net";

/// A stand-in for `tailscale`. Its JSON follows `ipnstate.Status` and `ipn.ServeConfig` in
/// Tailscale's source.
const TAILSCALE: &str = r#"
    case "$*" in
      "status --json") echo "{\"BackendState\": \"$(cat ~/state)\", \"Self\": {\"DNSName\": \"laptop.tail1234.ts.net.\"}}" ;;
      "serve status --json") cat ~/served ;;
      "serve --bg --https="*)
        echo "$*" >> ~/tailscale-calls
        [ -f ~/https-is-off ] && echo "Serve is not enabled on your tailnet." && exit 0
        port=${3#--https=}
        echo "{\"TCP\": {\"$port\": {\"HTTPS\": true}}, \"Web\": {\"laptop.tail1234.ts.net:$port\":
          {\"Handlers\": {\"/\": {\"Proxy\": \"$4\"}}}}}" > ~/served ;;
      *) exit 1 ;;
    esac"#;

/// Tailscale is always a stand-in, so that no test can reach a real one.
fn home(tailscale_state: &str, served: Value) -> Managed {
    let home = Managed::new();
    home.0.stand_in("tailscale", TAILSCALE);
    for program in ["caffeinate", "systemd-inhibit"] {
        home.0.stand_in(program, "exec cat");
    }
    home.0.write("state", tailscale_state);
    home.0.write("served", served.to_string());
    home.0.write("tailscale-calls", "");
    // This file takes precedence over any in /etc.
    home.0.write(".cloudflared/config.yml", "tunnel: unused\n");
    home
}

/// Gives the server a free port, and returns its address.
fn fix_port(world: &World, more_config: &str) -> String {
    let port = free_port();
    world.write("port", port.to_string());
    world.write(CONFIG, format!("port = {port}\n{more_config}"));
    format!("http://127.0.0.1:{port}")
}

fn read(world: &World, name: &str) -> String {
    fs::read_to_string(world.home().join(name)).unwrap_or_default()
}

/// A running `setup` command.
struct Setup<'a>(&'a World, Child);

impl<'a> Setup<'a> {
    fn start(world: &'a World, arguments: &[&str], answers: &str) -> Self {
        let log = File::create(world.home().join("said")).unwrap();
        let mut command = world.command(env!("CARGO_BIN_EXE_agent-monitor"));
        let is_named = arguments.iter().any(|argument| argument.starts_with("--manager"));
        command.arg("setup").args((!is_named).then_some("--manager=systemd"));
        command.args(arguments).env("SHELL", "/bin/bash");
        command.stdin(Stdio::piped()).stdout(log.try_clone().unwrap()).stderr(log);
        let mut child = command.spawn().unwrap();
        _ = child.stdin.take().unwrap().write_all(answers.as_bytes());
        Self(world, child)
    }

    #[track_caller]
    fn says(&self, part: &str) -> String {
        until(|| read(self.0, "said"), |said| said.contains(part))
    }

    #[track_caller]
    fn ends(mut self, success: bool, part: &str) -> String {
        let status = until(|| self.1.try_wait().unwrap(), Option::is_some).unwrap();
        let said = read(self.0, "said");
        assert!(status.success() == success && said.contains(part), "{said}");
        said
    }

    /// Opens the printed link as a phone would, and returns the phone's cookie.
    fn scan(&self, origin: &str) -> String {
        let said = self.says("Waiting for the phone");
        let code = said.rsplit_once("?code=").unwrap().1.split_whitespace().next().unwrap();
        let phone = [("user-agent", "Mozilla/5.0 (iPhone) Safari")];
        request("GET", &format!("{origin}/pair?code={code}"), &phone, "").cookie()
    }
}

impl Drop for Setup<'_> {
    fn drop(&mut self) {
        _ = self.1.kill();
        _ = self.1.wait();
    }
}

#[test]
fn by_tailscale_it_leads_to_a_push_and_a_second_run_changes_nothing() {
    let (home, inbox) = (home("Running", json!(null)), Inbox::new());
    let world = &home.0;
    let origin = fix_port(world, &format!("push_services = '{}'\n", inbox.origin));
    let setup = Setup::start(world, &[], "y\ny\ny\ny\nyes\ny\n");
    setup.says(&format!("Public address: https://{HOST}/pair?code="));
    let cookie = setup.scan(&origin);
    setup.says("tap Turn on");
    let body = subscription(&inbox.url("/push")).to_string();
    request("POST", &format!("{origin}/api/push/subscribe"), &[("cookie", &cookie)], &body).ok();
    let said = setup.ends(true, "All set");
    assert!(said.contains("Paired: Safari on iPhone"), "{said}");
    assert!(said.contains("To undo: tailscale serve --https=443 off"), "{said}");
    assert!(inbox.expect("/push", 1).headers.contains("aes128gcm"));
    assert_eq!(read(world, "tailscale-calls"), format!("serve --bg --https=443 {origin}\n"));
    // Debian's login shell reads this file before ~/.local/bin is on its PATH.
    let mut bash = world.command("bash");
    let used = bash.args(["-c", "PATH=/nowhere; . ~/.bashrc; cx"]).output().unwrap();
    let said = String::from_utf8_lossy(&used.stderr);
    assert!(said.starts_with("agent-monitor: there is no terminal"), "{said}");

    assert!(read(world, CONFIG).contains("keep_awake = true"));

    let files = || [CONFIG, ".bashrc", "tailscale-calls"].map(|name| read(world, name));
    let before = files();
    home.calls();
    assert!(!Setup::start(world, &["--yes"], "").ends(true, "All set").contains("To undo"));
    assert_eq!((files(), home.calls()), (before, Vec::new()));
    inbox.expect("/push", 2);

    let said = Setup::start(world, &["--wait=1"], "no\n").ends(false, "no phone was paired");
    assert!(said.contains("Paired already: Safari on iPhone"), "{said}");
}

#[test]
fn on_the_local_network_it_leads_to_a_message_on_a_new_ntfy_topic() {
    let (home, ntfy) = (home("Stopped", json!({})), Inbox::new());
    let origin = fix_port(&home.0, "");
    let setup = Setup::start(&home.0, &["--yes", "--ntfy-server", &ntfy.origin], "");
    setup.scan(&origin);
    let said = setup.ends(true, "All set");
    assert!(said.contains("Not using Tailscale: its state is Stopped"), "{said}");
    let topic = ntfy.expect("/", 1).json["topic"].as_str().unwrap().to_owned();
    assert!(topic.len() > 24 && said.contains(&format!("subscribe to {}/{topic}", ntfy.origin)));
    let config = read(&home.0, CONFIG);
    assert!(config.contains(r#"host = "0.0.0.0""#) && config.contains(&topic), "{config}");
}

#[test]
fn a_change_of_way_deals_with_the_settings_of_the_old_one() {
    let home = home("Running", json!({}));
    fix_port(&home.0, &format!("# mine\nPUBLIC_URL = 'https://{HOST}'\n"));
    let arguments = ["--yes", "--way=lan", "--wait=0", "--ntfy-server=http://127.0.0.1:9"];
    Setup::start(&home.0, &arguments, "").ends(true, "remove public_url");
    let config = read(&home.0, CONFIG);
    assert!(config.contains("# mine") && !config.contains(HOST), "{config}");
    Setup::start(&home.0, &["--dry-run"], "").ends(true, "also opens the port to your network");
}

#[test]
fn an_address_on_the_internet_is_not_taken_for_the_local_network() {
    let home = home("Stopped", json!({}));
    home.0.write(CONFIG, "host = '93.184.216.34'\n");
    Setup::start(&home.0, &["--dry-run"], "").ends(false, "is on the internet");
    Setup::start(&home.0, &["--dry-run", "--way=lan"], "").ends(true, "dry run");
}

#[test]
fn without_a_yes_it_changes_nothing() {
    let home = home("Running", json!({}));
    let world = &home.0;
    Setup::start(world, &["--dry-run"], "y\ny\ny\ny\n").ends(true, &format!("at https://{HOST}\n"));
    Setup::start(world, &[], "").ends(false, "--yes");
    Setup::start(world, &[], "\n").ends(false, "nothing was changed");
    Setup::start(world, &[], "y\nno\n").ends(false, "nothing was changed");
    assert!(home.calls().is_empty() && read(world, "tailscale-calls").is_empty());
    for name in [".config", ".bashrc", ".local/state"] {
        assert!(!world.home().join(name).exists(), "{name}");
    }
}

#[test]
fn staying_awake_is_offered_until_the_person_has_chosen() {
    let home = home("Running", json!({}));
    let offers = |flags: &[&str]| {
        let said =
            Setup::start(&home.0, &[&["--dry-run"], flags].concat(), "").ends(true, "dry run");
        said.contains("keep_awake = true")
    };
    assert!(offers(&[]) && !offers(&["--no-keep-awake"]));
    home.0.write(CONFIG, "keep_awake = false\n");
    assert!(!offers(&[]));
}

#[test]
fn what_tailscale_serves_already_is_left_alone() {
    let site = json!({"Handlers": {"/": {"Proxy": "http://127.0.0.1:3000"}}});
    let served = json!({
        "TCP": {"443": {"HTTPS": true}}, "Web": {format!("{HOST}:443"): site},
        "Foreground": {"a1": {"TCP": {"8443": {"TCPForward": "127.0.0.1:22"}}}},
    });
    let home = home("Running", served);
    let said =
        Setup::start(&home.0, &["--dry-run"], "").ends(true, &format!("https://{HOST}:8444"));
    assert!(said.contains("--https=8444 http://127.0.0.1:8797"), "{said}");
}

#[test]
fn a_tailnet_without_https_is_reported_and_no_setting_is_written() {
    let home = home("Running", json!({}));
    home.0.write("https-is-off", "");
    Setup::start(&home.0, &["--yes"], "").ends(false, "switch on HTTPS certificates");
    assert!(!home.0.home().join(CONFIG).exists());
}

#[test]
fn a_cloudflare_tunnel_is_used_if_a_whole_hostname_leads_here() {
    let home = home("NeedsLogin", json!({}));
    let other = "\u{feff}ingress:\r\n  - {hostname: blog.example.com, service: 'http://localhost:80'}\r\n  \
                 - {hostname: part.example.com, path: /a, service: 'http://localhost:8797'}\r\n";
    home.0.write(".cloudflared/config.yml", other);
    Setup::start(&home.0, &["--way=cloudflare"], "").ends(false, "no ingress rule");
    let ours = "  - hostname: agents.example.com # mine\r\n    service: http://127.0.0.1:8797\r\n";
    home.0.write(".cloudflared/config.yml", format!("{other}{ours}"));
    Setup::start(&home.0, &["--dry-run"], "").ends(true, "tunnel, at https://agents.example.com");
}

#[test]
fn the_config_file_keeps_its_comments_spellings_line_ends_and_link() {
    let home = home("Running", json!({}));
    let world = &home.0;
    let old =
        "# mine\r\nHOST = '127.0.0.1' # for now\r\n\r\n[launchers]\r\ncc = 'claude' # asks\r\n";
    let target = world.write("dotfiles/config.toml", format!("\u{feff}{old}"));
    fs::create_dir_all(world.home().join(".config/agent-monitor")).unwrap();
    symlink(&target, world.home().join(CONFIG)).unwrap();
    let arguments = ["--yes", "--way=lan", "--wait=0", "--ntfy-server=http://127.0.0.1:9"];
    Setup::start(world, &arguments, "").ends(true, "set host back to '127.0.0.1'");
    let new = fs::read_to_string(&target).unwrap();
    let added = new.lines().find(|line| line.starts_with("ntfy_url")).unwrap();
    let changed = format!("\"0.0.0.0\" # for now\r\n{added}\r\nkeep_awake = true");
    let expected = old.replace("'127.0.0.1' # for now", &changed);
    assert_eq!(new.trim_start_matches('\u{feff}'), expected);
    assert_eq!(fs::metadata(target).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_installed_service_keeps_its_settings() {
    for (manager, file) in [("--manager=systemd", UNIT), ("--manager=launchd", AGENT)] {
        let home = home("Running", json!({}));
        let world = &home.0;
        fix_port(world, "");
        let given = ["--read-only", "--hide-sessions", AWKWARD, "--host", "127.0.0.1"];
        assert!(
            world.run(&[&["service", manager, "install"], &given[..]].concat()).status.success()
        );
        let settings = || {
            let lines = read(world, file).lines().map(str::to_owned).collect::<Vec<_>>();
            lines.into_iter().filter(|line| line.contains("AGENT_MONITOR_")).collect::<Vec<_>>()
        };
        let before = settings();
        assert!(before.len() >= 3, "{before:?}");
        Setup::start(world, &[manager, "--yes", "--wait=0"], "")
            .ends(true, "The service is running");
        assert_eq!(settings(), before);
        Setup::start(world, &[manager, "--way=lan", "--no-service"], "")
            .ends(false, "--host that `service install` was given");
        let arguments =
            [manager, "--way=lan", "--yes", "--wait=0", "--ntfy-server=http://127.0.0.1:9"];
        Setup::start(world, &arguments, "")
            .ends(true, "without the --host that `service install` was given");
        let service = read(world, file);
        assert!(service.contains("_READ_ONLY") && !service.contains("_HOST"), "{service}");
    }
}

#[test]
fn a_second_run_takes_a_corrected_ntfy_server_and_shows_the_topic() {
    let home = home("Stopped", json!({}));
    fix_port(&home.0, "");
    let topic_after = |flags: &[&str]| {
        let arguments = [&["--yes", "--way=lan", "--wait=0"], flags].concat();
        let said = Setup::start(&home.0, &arguments, "").ends(true, "subscribe to ");
        let (topic, rest) = said.split_once("subscribe to ").unwrap().1.split_once('\n').unwrap();
        assert!(rest.contains('█') && read(&home.0, CONFIG).contains(topic), "{said}");
        topic.to_owned()
    };
    assert!(topic_after(&["--ntfy-server=http://127.0.0.1:9/typo"]).contains("/typo/agents-"));
    let corrected = topic_after(&["--ntfy-server=http://127.0.0.1:9"]);
    assert!(corrected.starts_with("http://127.0.0.1:9/agents-"), "{corrected}");
    assert_eq!(topic_after(&["--ntfy-server=http://127.0.0.1:9/"]), corrected);
    assert_eq!(topic_after(&[]), corrected);
}

#[test]
fn a_second_run_gives_the_running_service_a_corrected_setting() {
    let home = home("Running", json!({}));
    fix_port(&home.0, "");
    let installs = |glob: &str| {
        let setup = ["--hide-sessions", glob, "setup", "--manager=systemd", "--yes", "--wait=0"];
        let said = home.0.cli(&setup);
        assert!(read(&home.0, UNIT).contains(glob), "{said}");
        said.contains("The service is running")
    };
    assert_eq!(["secert", "secret", "secret"].map(installs), [true, true, false]);
}

#[test]
fn a_variable_that_would_override_the_file_is_named() {
    let home = home("Running", json!({}));
    let mut command = home.0.command(env!("CARGO_BIN_EXE_agent-monitor"));
    command.env("AGENT_MONITOR_HOST", "127.0.0.1").args(["setup", "--way=lan", "--dry-run"]);
    let error = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(error.contains("AGENT_MONITOR_HOST would override host"), "{error}");
}

#[test]
fn with_no_service_it_runs_the_server_itself_and_says_what_is_missing() {
    let home = home("Running", json!({}));
    home.0.stand_in("systemctl", "echo Failed to connect to bus >&2; exit 1");
    let origin = fix_port(&home.0, "");
    let setup = Setup::start(&home.0, &["--yes", "--no-shell", "--wait=1"], "");
    setup.says("no phone was paired");
    request("GET", &format!("{origin}/healthz"), &[], "").ok();
    kill_process(Pid::from_child(&setup.1), Signal::INT).unwrap();
    setup.ends(true, "/pair?code=");
    assert!(!home.0.home().join(".bashrc").exists());
}

#[test]
fn the_status_line_is_offered_once_and_added_only_after_a_yes() {
    let home = home("Running", json!({}));
    fix_port(&home.0, "");
    home.0.write(".claude/settings.json", "{}");
    let arguments = ["--wait=0", "--no-shell", "--no-keep-awake"];
    let plan = |more: &[&str]| {
        let arguments = [&["--dry-run"], more].concat();
        Setup::start(&home.0, &arguments, "").ends(true, "dry run")
    };
    assert!(plan(&[]).contains("To undo: agent-monitor status-line remove"));
    assert!(!plan(&["--no-status-line"]).contains("status line"));

    Setup::start(&home.0, &arguments, "y\ny\nn\ny\n").ends(true, "Show Claude Code's quota?");
    assert_eq!(read(&home.0, ".claude/settings.json"), "{}");
    Setup::start(&home.0, &arguments, "y\n").ends(true, "Show Claude Code's quota?");
    assert!(read(&home.0, ".claude/settings.json").contains("statusLine"));
    assert!(!plan(&[]).contains("status line"));
}
