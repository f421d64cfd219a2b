//! A network folder that has stopped answering stalls only itself.

use std::{process::Stdio, thread};

use crate::{
    access::{pair, snapshot},
    devices::id,
    harness::{Server, TOKEN, World},
    working::{
        restoring::{remembered, run, world_with_claude},
        worktrees::{git, shop},
    },
};

/// Mounts a FUSE folder on `~/nas` that never answers. `cat` holds the mount open until the test
/// has ended.
const STALL: &str = r#"
    exec 3<>/dev/fuse 4<&0
    mount -i -t fuse -o "fd=3,rootmode=40000,user_id=$(id -u),group_id=$(id -g)" nas ~/nas
    cat <&4 &
    exec agent-monitor 3>&- 4>&- </dev/null
"#;

/// Starts the server in a mount namespace, so that only the server sees the stalled folder.
fn serve_with_stalled_folder(world: &World) -> Server {
    let mut command = world.command("unshare");
    command.args(["--map-current-user", "--keep-caps", "--mount", "sh", "-ec", STALL]);
    command.env("AGENT_MONITOR_PORT", "0").env("AGENT_MONITOR_TOKEN", TOKEN).stdin(Stdio::piped());
    Server::start(world, command)
}

#[test]
#[ignore = "needs /dev/fuse and user namespaces; scripts/test runs it where there are"]
fn other_panes_and_revoking_go_on() {
    let world = shop(world_with_claude());
    let far = run(&world, "nas", "claude");
    world.see(&far, "? for shortcuts");
    let server = serve_with_stalled_folder(&world);
    let phone = pair(&world, &server, &[]);
    let changes = format!("/api/pane/diff?paneId={}", far.replace('%', "%25"));
    thread::scope(|scope| {
        for _ in 0..=thread::available_parallelism().unwrap().get() {
            scope.spawn(|| assert!(server.get(&changes).json["error"].is_string()));
        }
    });

    let near = run(&world, "shop", "claude");
    remembered(&world, 2);
    git(&world, "shop", "checkout -qb other");
    let shell = world.shell("work");
    server.pane(&shell);
    server.send(&shell, "cd shop; echo $((6 * 7))").ok();
    server.pane_when(&shell, |pane| pane["git"]["branch"] == "other");
    server.pane_when(&near, |pane| pane["task"] == "private words");

    world.cli(&["devices", "revoke", &id(&server, &phone)]);
    snapshot(&server, &phone).refused(401, "unauthorized");
}
