//! A LaunchAgent that macOS keeps out of a folder, or keeps waiting behind a consent dialog.

use std::process::Stdio;

use serde_json::json;

use crate::{
    doctor::assert_finds,
    harness::{Server, TOKEN, World, until},
};

/// Mounts the folder of `tests/guarded_folder.py` on each of three folders.
const GUARD: &str = r#"
    exec 4<&0
    for folder in Documents Desktop Downloads; do
        mkdir -p $folder
        exec 3<>/dev/fuse
        mount -i -t fuse -o "fd=3,rootmode=40000,user_id=$(id -u),group_id=$(id -g)" guarded $folder
        "$0" ~/consent-$folder <&4 &
    done
    exec agent-monitor 3>&- 4>&- </dev/null
"#;

/// Starts the server as launchd would, with a pane in `~/Documents/shop`. Only the server sees the
/// guards, as a terminal has grants of its own.
fn serve(world: &World, consent: &str) -> (Server, String) {
    world.write("Documents/shop/cart.js", "");
    world.write("consent-Documents", consent);
    world.write("consent-Desktop", "deny");
    world.write("consent-Downloads", "deny");
    let pane = world.session("shop", "cd Documents/shop; exec cat");
    let mut command = world.command("unshare");
    command.args(["--map-current-user", "--keep-caps", "--mount", "sh", "-ec", GUARD]);
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/guarded_folder.py"));
    command.env("AGENT_MONITOR_PORT", "0").env("AGENT_MONITOR_TOKEN", TOKEN).stdin(Stdio::piped());
    command.env("XPC_SERVICE_NAME", "agent-monitor");
    let server = Server::start(world, command);
    server.pane_when(&pane, |pane| pane["path"].as_str().unwrap().ends_with("shop"));
    (server, pane)
}

/// Asserts that every place that needs `~/Documents` says all of `parts`.
#[track_caller]
fn assert_told_everywhere(world: &World, server: &Server, pane: &str, parts: &[&str]) {
    let worktree = json!({"launcher": "shell", "path": "~/Documents/shop", "worktree": "a"});
    let tab = |view: &str| {
        let bearer = format!("Bearer {TOKEN}");
        let headers =
            [("authorization", &*bearer), ("content-type", "application/x-www-form-urlencoded")];
        let form = format!("pane=%25{}&query=view%3D{view}", &pane[1..]);
        server.request("POST", "/fn/changes", &headers, &form).text
    };
    for text in [
        server.get("/new?browse=~/Documents").text,
        server.get("/api/session/places?path=~/Documents/shop").text,
        tab("changes"),
        tab("files"),
        server.get(&format!("/api/pane/diff?paneId=%25{}", &pane[1..])).text,
        server.post("/api/session/new", worktree).text,
    ] {
        assert!(parts.iter().all(|part| text.contains(part)), "{text}");
    }
    assert_finds(world, &[], false, &[&["FAIL folders the server can't read"], parts].concat());
}

#[test]
#[ignore = "needs /dev/fuse and user namespaces; scripts/test runs it where there are"]
fn a_refusal_names_the_switch_and_folders_that_are_not_in_use_are_not_tried() {
    let world = World::new();
    let (server, pane) = serve(&world, "deny");
    let parts = ["macOS does not allow it", "switch on Documents Folder", "Full Disk Access"];
    assert_told_everywhere(&world, &server, &pane, &parts);

    let mut setup = world.command("agent-monitor");
    setup
        .env("AGENT_MONITOR_PUBLIC_URL", "https://localhost")
        .env("AGENT_MONITOR_PORT", server.port());
    let said = setup.args(["setup", "--yes", "--wait=0", "--no-service"]).output().unwrap();
    assert!(String::from_utf8_lossy(&said.stdout).contains(parts[1]), "{said:?}");

    assert!(server.get("/new?browse=~").text.contains("Downloads"));
    let was_asked = |folder| world.home().join(format!("consent-{folder}.asked")).exists();
    assert_eq!(["Documents", "Desktop", "Downloads"].map(was_asked), [true, false, false]);
    assert!(server.get("/new?browse=~/Desktop").text.contains("switch on Desktop Folder"));
}

#[test]
#[ignore = "needs /dev/fuse and user namespaces; scripts/test runs it where there are"]
fn a_wait_for_consent_points_to_the_dialog_and_ends_with_its_answer() {
    let world = World::new();
    let (server, pane) = serve(&world, "ask");
    assert_told_everywhere(&world, &server, &pane, &["choose Allow", "switch on Documents Folder"]);

    world.write("consent-Documents", "allow");
    until(
        || server.get("/api/server/folders").ok(),
        |tried| tried["folders"][0]["problem"].is_null(),
    );
    assert_finds(&world, &[], true, &["ok folders the server can read"]);
}
