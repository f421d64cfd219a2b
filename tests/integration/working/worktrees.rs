//! Starting sessions in git worktrees, and removing the worktrees.

use serde_json::{Value, json};

use super::restoring::{run, world_with_claude};
use crate::harness::{Response, Server, World};

pub fn git(world: &World, folder: &str, line: &str) -> String {
    let mut git = world.command("git");
    let output = git
        .args(["-c", "user.name=t", "-c", "user.email=t@t", "-C", folder])
        .args(line.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Makes `~/shop` a repository with one commit on `main`.
pub fn shop(world: World) -> World {
    world.write("shop/web/cart.js", "total\n");
    for line in ["init -qb main", "add .", "commit -qm first"] {
        git(&world, "shop", line);
    }
    world
}

pub fn start(server: &Server, path: &str, branch: &str) -> Response {
    server.post("/api/session/new", json!({"launcher": "shell", "path": path, "worktree": branch}))
}

fn folder(server: &Server, started: Response) -> Value {
    server.pane(started.ok()["paneId"].as_str().unwrap())["path"].take()
}

#[test]
fn a_branch_gets_one_worktree_beside_its_repository_and_no_hook_runs() {
    let world = shop(world_with_claude());
    world.stand_in("post-checkout", "touch ~/ran");
    git(&world, "shop", "config core.hooksPath ~/stand-ins");
    git(&world, "shop", "branch agent-1");
    world.write("shop-fix-cart/taken", "");
    let agent = run(&world, "shop", "claude");
    let server = world.serve(&[]);
    server.pane_when(&agent, |pane| pane["agent"] == "claude");
    let at = |name: &str| json!(world.home().join(name));

    assert_eq!(
        folder(&server, start(&server, "~/shop/web", "fix/cart")),
        at("shop-fix-cart-2/web")
    );
    assert_eq!(folder(&server, start(&server, "~/shop", "fix/cart")), at("shop-fix-cart-2"));
    assert_eq!(folder(&server, start(&server, "~/shop-fix-cart-2", "agent-1")), at("shop-agent-1"));
    assert_eq!(git(&world, "shop", "reflog --format=%gs fix/cart"), "branch: Created from main");
    assert_eq!(git(&world, "shop", "branch --show-current"), "main");
    assert!(!world.home().join("ran").exists());

    let places = server.get("/api/session/places?path=~/shop/web").ok();
    assert_eq!(places["agents"], json!(["Claude"]));
    assert_eq!(places["repository"]["freeBranch"], "agent-2");
    assert_eq!(
        places["repository"]["worktrees"][0],
        json!({"branch": "agent-1", "path": "~/shop-agent-1", "agents": []})
    );
}

#[test]
fn a_refused_session_leaves_no_branch_or_worktree() {
    let world = shop(World::new());
    git(&world, ".", "init -q empty");
    world.session("work", "sleep 600");
    let server = world.serve(&[("HIDE_SESSIONS", "*secret*")]);
    for branch in [
        "",
        "-f",
        "a b",
        "../up",
        "a..b",
        "HEAD",
        "@{-1}",
        "a\nb",
        "$(touch ran)",
        &"a".repeat(300),
    ] {
        assert!(
            start(&server, "~/shop", branch).refused(400, "bad_request").contains("branch's name")
        );
    }
    for (path, branch, cause) in [
        ("~", "a", "repository"),
        ("~/empty", "a", "commit"),
        ("~/shop", "main", "main checkout"),
        ("~/shop", "secret", "hides"),
        ("~/shop", "main/a", "git refused"),
    ] {
        let error = start(&server, path, branch).refused(400, "bad_request");
        assert!(error.contains(cause), "{error}");
    }
    let taken = json!({"launcher": "shell", "path": "~/shop", "worktree": "a", "name": "work"});
    server.post("/api/session/new", taken).refused(400, "bad_request");
    assert_eq!(git(&world, "shop", "branch"), "* main");
    assert_eq!(git(&world, "shop", "worktree list").lines().count(), 1);
    assert_eq!(world.sessions(), ["work"]);
}

#[test]
fn only_a_worktree_of_ours_that_is_unused_clean_and_merged_is_removed() {
    let world = shop(World::new());
    git(&world, "shop", "worktree add -q ../shop-old");
    git(&world, "shop", "worktree add -q ../theirs");
    let stored = include_str!("../fixtures/worktrees-1.json")
        .replace("/home/dev", world.home().to_str().unwrap());
    world.write(".local/state/agent-monitor/worktrees.json", stored);
    world.session("work", "sleep 600");
    let server = world.serve(&[("HIDE_SESSIONS", "secret")]);
    let remove = |path: &str| server.post("/api/worktree/remove", json!({"path": path}));
    let kept =
        |cause: &str| assert!(remove("~/shop-a").refused(409, "stale").contains(cause), "{cause}");
    let listed = || server.get("/api/worktrees").ok()["worktrees"].take();

    let pane = start(&server, "~/shop", "a").ok()["paneId"].as_str().unwrap().to_owned();
    assert_eq!(listed()[1]["obstacle"], "a pane is open in it");
    world.tmux(&["rename-session", "-t", &pane, "secret"]);
    kept("a pane is open");
    assert_eq!(
        listed(),
        json!([{"machine": null, "branch": "old", "task": null, "path": "~/shop-old", "folder": world.home().join("shop-old"), "obstacle": null, "ignored": [], "ignoredVersion": null}])
    );
    world.tmux(&["kill-pane", "-t", &pane]);
    world.write("shop-a/new.js", "");
    git(&world, "shop", "config status.showUntrackedFiles no");
    kept("not committed");
    git(&world, "shop-a", "add .");
    git(&world, "shop-a", "commit -qm second");
    kept("not merged into main");
    git(&world, "shop", "merge -q a");

    for path in ["~/shop", "~/theirs", "~/shop-a/web", "relative"] {
        remove(path).refused(404, "not_found");
    }
    remove("~/shop-a").ok();
    assert!(!world.home().join("shop-a").exists() && listed().as_array().unwrap().len() == 1);
    assert_eq!(git(&world, "shop", "branch --list a"), "a");
}

#[test]
fn a_branch_that_only_a_remote_has_is_checked_out_with_its_files() {
    let world = shop(World::new());
    git(&world, "shop", "checkout -qb fix/cart");
    world.write("shop/fixed", "");
    for line in
        ["add .", "commit -qm fix", "checkout -q main", "branch agent-1", "clone -q . ../copy"]
    {
        git(&world, "shop", line);
    }
    let server = world.serve(&[]);
    let places = server.get("/api/session/places?path=~/copy").ok();
    assert_eq!(places["repository"]["freeBranch"], "agent-2");
    start(&server, "~/copy", "fix/cart").ok();
    assert!(world.home().join("copy-fix-cart/fixed").exists());
    assert_eq!(git(&world, "copy-fix-cart", "rev-parse --abbrev-ref @{u}"), "origin/fix/cart");
}

#[test]
fn a_new_worktree_is_never_one_that_exists_or_an_old_branch() {
    let world = shop(World::new());
    git(&world, "shop", "branch used-before");
    let server = world.serve(&[]);
    let new = |branch| {
        let body =
            json!({"launcher": "shell", "path": "~/shop", "worktree": branch, "base": "main"});
        server.post("/api/session/new", body)
    };
    assert_eq!(new("used-before").json["ok"], false);
    let answers = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| new("agent-1"))).map(|thread| thread.join().unwrap())
    });
    assert_eq!(answers.iter().filter(|answer| answer.json["ok"] == true).count(), 1, "{answers:?}");
    assert_eq!(world.sessions().len(), 1);
}

#[test]
fn a_worktree_gets_its_files_through_the_filters_that_the_users_shell_finds() {
    let world = shop(World::new());
    world.write(".profile", format!("PATH=~/tools:{}", std::env::var("PATH").unwrap()));
    world.stand_in("rot13", "tr a-z n-za-m");
    super::sh(
        &world,
        r#"mkdir tools; mv stand-ins/rot13 tools; PATH=~/tools:$PATH; cd shop; git-crypt init
           git config filter.rot.clean rot13; git config filter.rot.smudge rot13
           printf 'secret filter=git-crypt\nlarge filter=rot\n' > .gitattributes
           echo key > secret; echo real > large; git add .; git -c user.name=t -c user.email=t@t commit -qm two"#,
    );
    start(&world.serve(&[]), "~/shop", "a").ok();
    let files =
        super::sh(&world, "PATH=~/tools:$PATH; cd shop-a; cat secret large; git status --short");
    assert_eq!(files, "key\nreal");
}
