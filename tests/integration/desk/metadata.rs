use serde_json::{Value, json};

use super::run_in;
use crate::harness::World;

#[test]
fn a_pane_follows_its_repository_and_runs_none_of_its_code() {
    let world = World::new();
    world.write("shop/src/file", "one");
    let setup = "cd shop; git init -qb trunk; git add .; git -c user.name=t -c user.email=t@t commit -qm 1
        echo '* filter=f' > .git/info/attributes; touch -t 200001010000 src/file
        git config core.fsmonitor 'touch ~/ran; false'; git config filter.f.clean 'touch ~/ran; cat'";
    assert!(world.command("sh").args(["-ec", setup]).status().unwrap().success());
    let pane = world.shell("work");
    let server = world.serve(&[]);
    let shop = world.home().join("shop");
    let on = |branch, dirty| json!({"branch": branch, "dirty": dirty, "repository": shop});
    for (line, git) in [
        ("cd shop/src", on("trunk", false)),
        ("touch new", on("trunk", true)),
        ("git branch -m 修/x", on("修/x", true)),
        ("cd ~", Value::Null),
    ] {
        run_in(&world, &pane, line);
        server.pane_when(&pane, |pane| pane["git"] == git);
    }
    assert!(!world.home().join("ran").exists());
}

#[test]
fn a_port_is_shown_on_its_own_pane_while_something_there_listens() {
    let world = World::new();
    let (pane, other) = (world.shell("web"), world.shell("other"));
    let server = world.serve(&[]);
    let script = "import socket, time\ntime.sleep(1)\nlistener = socket.create_server(('127.0.0.1', 0))\n\
        open('port', 'w').write(str(listener.getsockname()[1]))\ntime.sleep(600)";
    world.write("silent.py", script);
    world.type_line(&pane, "sh -c 'python3 silent.py; true'");
    let seen = server.pane_when(&pane, |pane| pane["ports"].is_array());
    let port = std::fs::read_to_string(world.home().join("port")).unwrap();
    assert_eq!(seen["ports"].to_string(), format!("[{port}]"));
    assert_eq!(server.pane(&other).get("ports"), None);
    world.tmux(&["send-keys", "-t", &pane, "C-c"]);
    server.pane_when(&pane, |pane| pane.get("ports").is_none());
}

#[test]
fn with_no_page_open_the_first_request_has_the_ports() {
    for route in ["/api/snapshot", "/api/pane?paneId=%250"] {
        let world = World::new();
        let pane = world.shell("web");
        let server = world.serve(&[]);
        world.type_line(&pane, "python3 -um http.server --bind 127.0.0.1 0");
        let screen = world.see(&pane, "Serving HTTP");
        let port = screen.split(" port ").nth(1).unwrap().split(' ').next().unwrap();
        let found = server.get(route).ok().to_string();
        assert!(found.contains(&format!("\"ports\":[{port}]")), "{found}");
    }
}
