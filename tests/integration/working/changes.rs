use serde_json::{Value, json};

use super::path;
use crate::harness::{Response, Server, World};

const REPOSITORY: &str = r#"
    echo outside > secret; mkdir -p shop/src; cd shop; git init -q; git checkout -qb topic
    seq 3 > src/cart.js; seq 50 > old; seq 9 > both; echo x > gone; echo same > same
    echo ignored > .gitignore; echo 1 > huge; echo 1 > long
    git add .; git -c user.name=t -c user.email=t@t commit -qm first
    echo 4 >> src/cart.js; git mv old new; rm gone
    echo staged >> both; git add both; echo later >> both
    echo key > ignored; printf 'a\0b' > binary; ln -s ../secret link; seq 1000000 > huge; seq 100000 > long
    for name in - '--output=x' '*' "$(printf 'a\nb <c>')"; do echo odd > "./$name"; done
"#;

/// A pane in a subfolder of [`REPOSITORY`].
fn shop(world: &World) -> String {
    assert!(world.command("sh").args(["-ec", REPOSITORY]).status().unwrap().success());
    let pane = world.session("shop", "cd shop/src; echo here; exec sleep 600");
    world.see(&pane, "here");
    pane
}

fn diff(server: &Server, pane: &str, file: &str, area: Option<&str>) -> Response {
    let pairs =
        [("paneId", pane), ("path", file)].into_iter().chain(area.map(|area| ("area", area)));
    server.get(&path("/api/pane/diff/file", &pairs.collect::<Vec<_>>()))
}

#[test]
fn every_kind_of_change_is_listed_and_shown_or_summarised() {
    let world = World::new();
    let (pane, server) = (shop(&world), world.serve(&[]));
    let changes = server.get(&path("/api/pane/diff", &[("paneId", &pane)])).ok();
    assert_eq!(changes["branch"], "topic");
    let row = |file: &Value| json!([file["area"], file["change"], file["path"], file["added"]]);
    let rows: Vec<Value> = changes["files"].as_array().unwrap().iter().map(row).collect();
    let untracked = ["*", "-", "--output=x", "a\nb <c>", "binary", "link"];
    let mut expected = vec![
        json!(["staged", "modified", "both", 1]),
        json!(["staged", "renamed", "new", 0]),
        json!(["changed", "modified", "both", 1]),
        json!(["changed", "deleted", "gone", 0]),
        json!(["changed", "modified", "huge", null]),
        json!(["changed", "modified", "long", 99_999]),
        json!(["changed", "modified", "src/cart.js", 1]),
    ];
    expected.extend(untracked.map(|name| json!(["untracked", "added", name, null])));
    assert_eq!(rows, expected);

    let part = |file, area, field: &str| {
        diff(&server, &pane, file, area).ok()[field].as_str().unwrap().to_owned()
    };
    assert_eq!(part("src/cart.js", None, "text"), "@@ -1,3 +1,4 @@\n 1\n 2\n 3\n+4\n");
    assert!(part("both", Some("staged"), "text").ends_with("\n+staged\n"));
    assert!(part("both", Some("changed"), "text").ends_with("\n staged\n+later\n"));
    for name in &untracked[..4] {
        assert_eq!(part(name, None, "text"), "@@ -0,0 +1 @@\n+odd\n");
    }
    assert!(part("link", None, "text").contains("+../secret"), "the link, not what it leads to");
    assert!(part("binary", None, "summary").contains("binary"));
    assert!(part("huge", None, "summary").contains("huge"));
    assert!(part("long", None, "summary").contains("first 192 KiB"));
    assert_eq!(part("new", None, "summary"), "No lines changed.");
}

#[test]
fn nothing_but_a_changed_file_of_a_visible_pane_can_be_read() {
    let world = World::new();
    let (pane, plain) = (shop(&world), world.session("plain", "sleep 600"));
    let server = world.serve(&[("READ_ONLY", "1")]);
    let list =
        |server: &Server, pane: &str| server.get(&path("/api/pane/diff", &[("paneId", pane)]));
    let secret = world.home().join("secret");
    for file in ["../secret", secret.to_str().unwrap(), ".git/config", "ignored", "same", "s*", ""]
    {
        diff(&server, &pane, file, None).refused(404, "not_found");
    }
    assert_eq!(diff(&server, &pane, "-", None).ok()["text"], "", "untracked, and read-only");
    assert_ne!(diff(&server, &pane, "both", None).ok()["text"], "");
    assert_eq!(list(&server, &plain).ok()["root"], Value::Null);

    let mut git = world.command("git");
    git.args(["-C", "shop", "config", "core.worktree"]).arg(world.home()).status().unwrap();
    assert!(list(&server, &pane).refused(400, "bad_request").contains("another folder"));
    drop(server);
    list(&world.serve(&[("HIDE_SESSIONS", "shop")]), &pane).refused(404, "not_found");
}
