//! A commit or a push does what git would do at the desk, and says how it really went.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{committing::Shop, path, sh};
use crate::harness::{Server, until};

/// A hook that runs until the test lets it end.
const SLOW_HOOK: &str = "touch ~/in-hook; until [ -e ~/go ]; do sleep 0.05; done";

fn in_hook(shop: &Shop) {
    until(|| shop.world.home().join("in-hook").exists(), |is_there| *is_there);
}

fn ended_run(server: &Server, pane: &str) -> Value {
    let run = || server.get(&path("/api/pane/diff", &[("paneId", pane)])).ok()["run"].take();
    until(run, |run| run["state"] == "done" || run["state"] == "failed")
}

#[test]
fn a_push_goes_to_the_fork_that_the_branch_names_by_its_address() {
    let shop = Shop::new();
    shop.git(
        "git init -q --bare ~/fork; git push -q ~/fork topic:fix
         git config branch.topic.remote ~/fork; git config branch.topic.pushRemote ~/fork
         git config branch.topic.merge refs/heads/fix; git commit -qm second",
    );
    assert!(shop.changes()["pushObstacle"].as_str().unwrap().contains("refs/heads/fix"));
    shop.push(&shop.changes()).refused(400, "bad_request");

    shop.git("git config push.default upstream");
    assert_eq!(shop.changes()["push"]["branch"], "fix");
    shop.push(&shop.changes()).ok();
    assert_eq!(
        shop.git("git -C ~/fork branch --format='%(refname:short) %(subject)'"),
        "fix second"
    );
    assert_eq!(shop.git("git -C ~/far branch"), "");
}

#[test]
fn nothing_is_committed_in_a_stopped_rebase_or_merge_or_on_a_detached_head() {
    let shop = Shop::new();
    shop.git("git commit -qam second; git branch side HEAD~; git checkout -q side; touch a; git add a; git commit -qm a");
    for (begin, name, end) in [
        ("GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD~", "rebase", "git rebase --abort"),
        ("git merge -q --no-commit topic", "merge", "git merge --abort"),
        ("git checkout -q --detach", "detached", "git checkout -q side"),
    ] {
        let before = shop.changes();
        shop.git(begin);
        let seen = shop.changes();
        assert!(seen["commitObstacle"].as_str().unwrap().contains(name), "{seen}");
        shop.commit(&before, &["not-chosen"]).refused(409, "stale");
        assert!(shop.commit(&seen, &["not-chosen"]).refused(409, "stale").contains(name));
        let page = shop
            .server
            .get(&format!("/pane/{}?view=changes&scope=uncommitted", &shop.pane[1..]))
            .text;
        assert!(
            page.contains(seen["commitObstacle"].as_str().unwrap())
                && !page.contains("view=commit"),
            "{page}"
        );
        assert_eq!(shop.git(&format!("{end}; cat not-chosen")), "other");
    }
}

#[test]
fn a_commit_finishes_although_the_server_stops_during_its_hook() {
    let mut shop = Shop::new();
    shop.hook(".git/hooks/pre-commit", SLOW_HOOK);
    shop.commit(&shop.changes(), &["n*"]).refused(502, "unconfirmed");
    kill_process(Pid::from_child(&shop.server.child), Signal::TERM).unwrap();
    shop.server.child.wait().unwrap();

    shop.server = shop.world.serve(&[]);
    assert_eq!(shop.changes()["run"]["state"], "running");
    shop.world.write("go", "");
    assert_eq!(ended_run(&shop.server, &shop.pane)["state"], "done");
    assert_eq!(shop.git("git show --format=%s --name-only"), "# Add $(up)\n\nn*");
}

#[test]
fn a_commit_that_lands_on_another_branch_is_not_ok() {
    let shop = Shop::new();
    shop.hook(".git/hooks/pre-commit", SLOW_HOOK);
    let answer = std::thread::scope(|scope| {
        let commit = scope.spawn(|| shop.commit(&shop.changes(), &["cart"]));
        in_hook(&shop);
        shop.git("git branch agents; git symbolic-ref HEAD refs/heads/agents; touch ~/go");
        commit.join().unwrap()
    });
    assert!(answer.refused(502, "unconfirmed").contains("on agents"));
    assert_eq!(shop.changes()["run"]["landedOn"], "agents");
}

#[test]
fn a_commit_that_was_made_is_not_called_failed_when_its_window_is_killed() {
    let shop = Shop::new();
    shop.hook(".git/hooks/post-commit", SLOW_HOOK);
    std::thread::scope(|scope| {
        let commit = scope.spawn(|| shop.commit(&shop.changes(), &["cart"]));
        in_hook(&shop);
        shop.world.tmux(&["kill-window", "-t", "shop:1"]);
        commit.join().unwrap().ok();
    });
    assert_eq!(shop.git("git log -1 --format=%s"), "# Add $(up)");
}

#[test]
fn a_hook_finds_what_only_an_interactive_shell_puts_on_the_path() {
    for (shell, file, line) in [
        ("zsh", ".zshrc", "PATH=~/tools:$PATH"),
        ("bash", ".bash_profile", "[[ $- = *i* ]] && PATH=~/tools:$PATH"),
        ("fish", ".config/fish/config.fish", "status is-interactive; and set -p PATH ~/tools"),
    ] {
        let shop = Shop::new();
        shop.world.write(file, line);
        shop.hook("../tools/lint-staged", "touch ~/linted");
        shop.hook(".git/hooks/pre-commit", "lint-staged");
        let program = sh(&shop.world, &format!("command -v {shell}"));
        shop.world.tmux(&["set-option", "-g", "default-shell", &program]);
        shop.commit(&shop.changes(), &["cart"]).ok();
        assert!(shop.world.home().join("linted").exists(), "{shell}");
    }
}

#[test]
fn pinentry_is_a_waiting_pane_that_takes_the_passphrase_as_a_password() {
    let shop = Shop::new();
    shop.git(
        r#"mkdir -m700 ~/keys; export GNUPGHOME=~/keys
           printf 'pinentry-program %s\ns2k-count 65536\n' "$(command -v pinentry-curses)" > ~/keys/gpg-agent.conf
           gpg -q --batch --pinentry-mode loopback --passphrase 'open sesame' --quick-gen-key 't <t@t>' ed25519 sign 2>&1
           gpgconf --kill gpg-agent; git config commit.gpgsign true"#,
    );
    let keys = shop.world.home().join("keys");
    shop.world.tmux(&["set-environment", "-g", "GNUPGHOME", keys.to_str().unwrap()]);
    shop.commit(&shop.changes(), &["cart"]).refused(502, "unconfirmed");
    let pane = shop.git_pane();
    for (passphrase, shown) in [("wrong", "OpenPGP"), ("open sesame", "try 2")] {
        let asks = |pane: &Value| {
            pane["prompt"]["detail"].as_str().is_some_and(|detail| detail.contains(shown))
        };
        let asking = shop.server.pane_when(&pane, asks);
        assert_eq!(
            (&asking["status"], &asking["prompt"]["kind"]),
            (&json!("waiting"), &json!("secret"))
        );
        let answer =
            json!({"paneId": pane, "promptId": asking["prompt"]["id"], "text": passphrase});
        shop.server.post("/api/answer", answer).ok();
    }
    let run = ended_run(&shop.server, &shop.pane);
    shop.git("GNUPGHOME=~/keys gpgconf --kill gpg-agent");
    assert_eq!(run["state"], "done");
    assert!(shop.git("git cat-file -p HEAD").contains("gpgsig"));
}

#[test]
fn the_commit_form_has_every_file_once_with_the_counts_that_the_commit_will_have() {
    let shop = Shop::new();
    shop.git("for n in $(seq 600); do echo $n > file$n; done; git checkout -q kept; seq 21 | sed s/^/kept/ > kept");
    let page = shop.server.get(&format!("/pane/{}?view=commit", &shop.pane[1..])).text;
    let form =
        page.split_once("Commit to").unwrap().1.split_once("A file is committed whole").unwrap().0;
    let rows: Vec<&str> = form.split("<label").skip(2).collect();
    assert_eq!(rows.len(), 605);
    let kept = rows.iter().find(|row| row.contains(":kept\"")).unwrap();
    assert!(kept.contains("+1<") && !kept.contains("−1"), "{kept}");

    let all: Vec<Value> = (rows.iter().filter(|row| row.contains(":file")))
        .map(|row| {
            row.split_once("value=\"")
                .unwrap()
                .1
                .split('"')
                .next()
                .unwrap()
                .split_once(':')
                .unwrap()
        })
        .map(|(version, path)| json!({"path": path, "version": version}))
        .collect();
    let body = json!({"paneId": shop.pane, "version": shop.changes()["version"], "message": "All", "files": all});
    shop.server.post("/api/pane/commit", body).ok();
    assert_eq!(shop.git("git show --format= --name-only").lines().count(), 600);
}

#[test]
fn a_file_that_git_can_not_read_is_an_error_and_not_empty() {
    let shop = Shop::new();
    // The object is deleted after the diff has listed it, as when git collects garbage.
    let object = shop.git("echo $PWD/.git/objects/$(git rev-parse HEAD:cart | sed 's,..,&/,')");
    let git = shop.git("command -v git");
    let script = format!(r#"case "$*" in *cat-file*) rm -f {object}; esac; exec {git} "$@""#);
    shop.world.stand_in("git", &script);
    let file =
        path("/api/pane/file", &[("paneId", &shop.pane), ("path", "cart"), ("side", "before")]);
    let answer = shop.server.get(&file);
    assert_eq!(answer.json["ok"], false, "{answer:?}");
}
