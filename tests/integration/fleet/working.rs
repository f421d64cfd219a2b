//! New sessions and queries, on a member.

use serde_json::json;

use super::Machine;
use crate::{
    harness::{Agent, TOKEN, World, until},
    working::{
        inside, restoring,
        watched::{self, Watched},
        worktrees,
    },
};

#[test]
fn a_session_is_started_on_a_member_and_its_changes_are_read_from_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.write("shop/cart.js", "total\n");
    assert!(world.command("git").args(["init", "-q", "shop"]).status().unwrap().success());
    let _member = hub.add("devbox", world, &[]);
    let places = hub.server.get("/api/session/places?machine=devbox").ok();
    assert_eq!(places["folders"][0], "shop");
    hub.world.write("blog/post.md", "");
    assert_eq!(hub.server.get("/api/session/places?path=&machine=").ok()["folders"][0], "blog");

    let body = json!({"machine": "devbox", "launcher": "shell", "path": "~/shop"});
    assert_eq!(hub.server.post("/api/session/new", body).ok()["paneId"], "devbox/%0");
    let diff = || hub.server.get("/api/pane/diff/file?paneId=devbox/%250&path=cart.js").json;
    until(diff, |diff| diff["text"] == "@@ -0,0 +1 @@\n+total\n");
    assert_eq!(hub.ids(), ["devbox/%0"]);
}

#[test]
fn the_subagent_of_a_members_agent_is_read_from_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    Agent::start(&world, "shop").converse(1, &[inside::request("delegate")]);
    inside::subagent(&world, 1, "a", "Add payment", "shop/pay.js");
    let _member = hub.add("devbox", world, &[]);
    let page = || hub.server.get("/pane/devbox/0").text;
    until(page, |page| page.contains("/pane/devbox/0?view=subagent&amp;subagent=a"));
    let own = hub.server.get("/api/pane/subagent?paneId=devbox/%250&subagent=a").ok();
    assert_eq!(own["messages"][1]["text"], "Write pay.js");
    hub.server.get("/api/pane/subagent?paneId=devbox/%250&subagent=b").refused(404, "not_found");
}

#[test]
fn the_new_session_page_offers_each_machine_and_starts_on_the_chosen_one() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    world.write("shop/cart.js", "");
    let _member = hub.add("devbox", world, &[]);
    until(|| hub.server.get("/new").text, |page| page.contains("/new?machine=devbox"));
    assert!(hub.server.get("/new?machine=devbox&browse=~").text.contains("shop"));
    let token = format!("Bearer {TOKEN}");
    let kind = ("content-type", "application/x-www-form-urlencoded");
    let headers = [("authorization", &*token), kind, ("accept", "text/html")];
    let form = "request=1&machine=devbox&launcher=shell&path=~/shop";
    let started = hub.server.request("POST", "/fn/start_session", &headers, form);
    assert_eq!(started.header("location"), "/pane/devbox/0");
}

#[test]
fn a_member_has_worktrees_and_conversations_and_restores_what_the_hub_shows() {
    let hub = Machine::hub(&[("HIDE_SESSIONS", "secret")]);
    let member = hub.add("devbox", worktrees::shop(restoring::world_with_claude()), &[]);
    let start = |name| json!({"machine": "devbox", "launcher": "claude", "path": "~/shop", "worktree": "a", "name": name});
    hub.server.post("/api/session/new", start("secret")).refused(400, "bad_request");
    hub.server.post("/api/session/new", start("cart")).ok();
    restoring::run(&member.world, "secret", "claude");
    restoring::remembered(&member.world, 2);
    let past = hub.server.get("/api/session/conversations?machine=devbox&path=~/shop-a").ok();
    assert_eq!(past["conversations"][0]["title"], "private words");
    member.world.kill_tmux();

    until(|| hub.server.get("/").text, |page| page.contains("Restore 1 agent"));
    let [lost] = &restoring::restorable(&hub.server)[..] else { panic!() };
    assert_eq!((&lost["machine"], &lost["session"]), (&json!("devbox"), &json!("cart")));
    let hidden =
        format!("devbox/{}", restoring::restorable(&member.server)[1]["id"].as_str().unwrap());
    let results = hub
        .server
        .post("/api/sessions/restore", json!({"ids": [lost["id"], hidden]}))
        .ok()["results"]
        .take();
    assert_eq!(
        (&results[0]["paneId"], &results[1]["code"]),
        (&json!("devbox/%0"), &json!("not_found"))
    );
    assert_eq!(member.world.sessions(), ["cart"]);

    // While tmux is on its way out, no one can say which panes are in a worktree.
    member.world.session("other", "sleep 600");
    hub.server.post("/api/pane/kill", json!({"paneId": "devbox/%0"})).ok();
    let worktree = hub.server.get("/api/worktrees").ok()["worktrees"][0].take();
    assert_eq!(worktree["machine"], "devbox");
    hub.server.post("/api/worktree/remove", worktree).ok();
    assert!(!member.world.home().join("shop-a").exists());
}

#[test]
fn a_session_that_only_the_hub_hides_gives_away_no_conversation_worktree_or_linked_window() {
    let hub = Machine::hub(&[("HIDE_SESSIONS", "secret")]);
    let member = hub.add("devbox", worktrees::shop(restoring::world_with_claude()), &[]);
    member.world.session("main", "sleep 600");
    let start = json!({"launcher": "claude", "path": "~/shop", "worktree": "a", "name": "secret"});
    member.server.post("/api/session/new", start).ok();
    let id = member.server.pane_when("%1", |pane| pane["conversation"].is_string())["conversation"]
        .take();
    // Reports arrive in order, so once the hub shows this session it has the earlier report too.
    member.world.session("later", "sleep 600");
    hub.server.pane("devbox/%2");

    let past = hub.server.get("/api/session/conversations?machine=devbox&path=~/shop-a").ok();
    assert_eq!(past["conversations"], json!([]));
    assert_eq!(hub.server.get("/api/worktrees").ok()["worktrees"], json!([]));
    let resume =
        json!({"machine": "devbox", "launcher": "claude", "path": "~/shop-a", "resume": id});
    hub.server.post("/api/session/new", resume).refused(404, "not_found");

    member.world.tmux(&["link-window", "-d", "-s", "main:0", "-t", "secret:5"]);
    until(|| hub.ids(), |ids| ids == &["devbox/%2"]);
}

#[test]
fn a_member_that_can_not_list_its_worktrees_is_named() {
    let hub = Machine::hub(&[]);
    let member = hub.add("devbox", World::new(), &[]);
    assert_eq!(hub.server.get("/api/worktrees").ok()["problems"], json!([]));

    member.world.write(".local/state/agent-monitor/worktrees.json", "{");
    let problem = hub.server.get("/api/worktrees").ok()["problems"][0].to_string();
    assert!(problem.contains("devbox") && problem.contains("worktrees.json"), "{problem}");
    assert!(hub.server.get("/tidy").text.contains("Those on devbox are not listed"));
}

#[test]
fn a_members_branch_and_files_are_read_committed_and_pushed_from_the_hub() {
    let (hub, world) = (Machine::hub(&[]), World::new());
    let script = "git config --global user.name t; git config --global user.email t@t
        git init -q --bare far; git init -q shop; cd shop; git checkout -qb main; git remote add origin ../far
        git commit -q --allow-empty -m first; git checkout -qb topic; echo total > cart.js";
    assert!(world.command("sh").args(["-ec", script]).status().unwrap().success());
    world.see(&world.session("shop", "cd shop; echo here; exec sleep 600"), "here");
    let _member = hub.add("devbox", world, &[]);
    hub.server.pane("devbox/%0");
    let changes = || hub.server.get("/api/pane/diff?paneId=devbox/%250&scope=branch").ok();

    assert_eq!(hub.server.get("/api/pane/file?paneId=devbox/%250&path=cart.js").text, "total\n");
    let seen = changes();
    let commit = json!({"paneId": "devbox/%0", "version": seen["version"], "files": seen["files"], "message": "Add"});
    hub.server.post("/api/pane/commit", commit).ok();
    let seen = changes();
    assert_eq!(
        json!([seen["base"], seen["commits"][0]["subject"], seen["commits"][0]["pushed"]]),
        json!(["main", "Add", false])
    );
    hub.server
        .post("/api/pane/push", json!({"paneId": "devbox/%0", "version": seen["version"]}))
        .ok();
    assert_eq!(changes()["commits"][0]["pushed"], true);
    let page = hub.server.get("/pane/devbox/0?view=changes").text;
    for part in ["Compared with main", "Seen: cart.js", ">total<"] {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn a_read_only_members_changes_offer_no_commit() {
    let hub = Machine::hub(&[]);
    for (name, read_only) in [("open", "0"), ("watched", "1")] {
        let world = World::new();
        let script = "git init -q shop; echo new > shop/cart; git -C shop add cart";
        assert!(world.command("sh").args(["-ec", script]).status().unwrap().success());
        world.see(&world.session("shop", "cd shop; echo here; exec sleep 600"), "here");
        let _member = hub.add(name, world, &[("READ_ONLY", read_only)]);
        hub.server.pane_when(&format!("{name}/%0"), |_| true);
        let page = hub.server.get(&format!("/pane/{name}/0?view=changes")).text;
        assert!(
            page.contains("cart") && page.contains("Commit 1 file") == (name == "open"),
            "{name}"
        );
    }
}

#[test]
fn a_members_turn_is_undone_from_the_hub() {
    let hub = Machine::hub(&[]);
    let member = hub.add("devbox", World::new(), &[]);
    let agent = watched::shop(&member.world);
    let pane = Watched { agent: &agent, server: &hub.server, id: format!("devbox/{}", agent.pane) };
    hub.server.pane_when(&pane.id, |pane| pane["status"] == "idle" && pane["agent"] == "claude");
    let (before, list) = (pane.files(), pane.turn("rm notes"));
    assert_eq!(watched::rows(&list), ["deleted notes +0 -1"]);
    hub.server.pane_when(&pane.id, |pane| pane["lastTurn"]["accuracy"] == "exact");
    assert_eq!(pane.post("undo", &list, json!({})).ok()["done"], json!(["notes"]));
    assert_eq!(pane.files(), before);
}
