//! Removing a worktree never destroys the only copy of anything.

use serde_json::{Value, json};

use super::{
    path,
    restoring::run,
    sh,
    worktrees::{git, shop, start},
};
use crate::harness::{Response, Server, World, until};

/// A repository that ignores `.env` and `inner`, with a session that keeps tmux running.
fn setting() -> (World, Server) {
    let world = shop(World::new());
    world.write("shop/.git/info/exclude", ".env\ninner\n*.db\n");
    sh(&world, "git config --global user.name t; git config --global user.email t@t");
    world.session("work", "sleep 600");
    let server = world.serve(&[]);
    (world, server)
}

/// Makes the worktree `~/shop-a`, and waits until no pane is in it.
fn unused_worktree(world: &World, server: &Server) {
    let pane = start(server, "~/shop", "a").ok()["paneId"].take();
    world.tmux(&["kill-pane", "-t", pane.as_str().unwrap()]);
    until(|| listed(server), |worktree| worktree["obstacle"].is_null());
}

fn listed(server: &Server) -> Value {
    server.get("/api/worktrees").ok()["worktrees"][0].take()
}

fn remove(server: &Server, seen: Value) -> Response {
    server.post("/api/worktree/remove", seen)
}

#[test]
fn work_that_git_status_does_not_show_is_an_obstacle() {
    let (world, server) = setting();
    unused_worktree(&world, &server);
    for (work, cause, undo) in [
        (
            "git clone -q ~/shop inner; git -C inner commit -qm only --allow-empty",
            "inner",
            "rm -rf inner",
        ),
        (
            "git worktree add -q inner; echo edit >> inner/web/cart.js",
            "inner",
            "git worktree remove -f inner",
        ),
        (
            "git update-index --skip-worktree web/cart.js; echo edit >> web/cart.js",
            "cart.js",
            "echo total > web/cart.js",
        ),
        ("git worktree lock .", "locked", "git worktree unlock ."),
    ] {
        sh(&world, &format!("cd shop-a; {work}"));
        let seen = listed(&server);
        assert!(
            seen["obstacle"].as_str().is_some_and(|obstacle| obstacle.contains(cause)),
            "{work}: {seen}"
        );
        remove(&server, seen).refused(409, "stale");
        sh(&world, &format!("cd shop-a; {undo}"));
    }
    remove(&server, listed(&server)).ok();
}

#[test]
fn ignored_files_go_only_with_consent_to_the_list_that_names_them() {
    let (world, server) = setting();
    unused_worktree(&world, &server);
    let before = listed(&server);
    let env = world.write("shop-a/.env", "KEY=1");
    assert!(remove(&server, before).refused(409, "stale").contains(".env"));
    let seen = listed(&server);
    assert_eq!(seen["ignored"], json!([".env"]));
    world.write("shop-a/web/orders.db", "");
    remove(&server, seen).refused(409, "stale");
    assert!(env.exists());
    remove(&server, listed(&server)).ok();
    assert!(!env.exists());
    assert_eq!(git(&world, "shop", "worktree list").lines().count(), 1);
    until(|| world.home().join("shop/.git/agent-monitor-removed").exists(), |exists| !exists);
}

#[test]
fn an_agents_folder_is_where_it_was_told_to_work() {
    let (world, server) = setting();
    unused_worktree(&world, &server);
    world.stand_in("codex", "while :; do sleep 1; done");
    let pane = run(&world, "elsewhere", "codex --cd ../shop-a");
    server.pane_when(&pane, |pane| pane["path"] == json!(world.home().join("shop-a")));
    assert!(remove(&server, json!({"path": "~/shop-a"})).refused(409, "stale").contains("Codex"));
    assert_eq!(server.get(&path("/api/pane/diff", &[("paneId", &pane)])).ok()["branch"], "a");
}

#[test]
fn a_session_that_races_a_removal_is_in_its_worktree_or_is_refused() {
    let (world, server) = setting();
    for delay in (0..160).step_by(20) {
        unused_worktree(&world, &server);
        let started = std::thread::scope(|scope| {
            scope.spawn(|| remove(&server, json!({"path": "~/shop-a"})));
            std::thread::sleep(std::time::Duration::from_millis(delay));
            server.post("/api/session/new", json!({"launcher": "shell", "path": "~/shop-a"}))
        });
        if let Some(pane) = started.json["paneId"].as_str() {
            assert_eq!(server.pane(pane)["path"], json!(world.home().join("shop-a")));
            assert_eq!(git(&world, "shop-a", "status --short"), "");
            world.tmux(&["kill-pane", "-t", pane]);
        }
    }
}
