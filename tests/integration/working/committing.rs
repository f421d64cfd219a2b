use serde_json::{Value, json};

use super::{path, sh};
use crate::harness::{Response, Server, World, until};

const REPOSITORY: &str = r#"
git config --global user.name t; git config --global user.email t@t
git init -q --bare far; mkdir "sh'op #(x)"; ln -s "sh'op #(x)" shop; cd shop; git init -q; mkdir -p .git/hooks
git checkout -qb topic; git remote add origin ../far
for name in cart kept old; do seq 20 | sed "s/^/$name/" > $name; done; git add .; git commit -qm first
echo more >> cart; echo staged >> kept; git add kept; echo later >> kept; git mv old moved
echo new > 'n*'; echo other > not-chosen
"#;

pub struct Shop {
    pub world: World,
    pub server: Server,
    pub pane: String,
}

impl Shop {
    pub fn new() -> Self {
        let world = World::new();
        sh(&world, REPOSITORY);
        let pane = world.session("shop", "cd shop; echo here; exec sleep 600");
        world.see(&pane, "here");
        Self { server: world.serve(&[]), world, pane }
    }

    pub fn git(&self, script: &str) -> String {
        sh(&self.world, &format!("cd shop; {script}"))
    }

    pub fn hook(&self, file: &str, script: &str) {
        self.world.stand_in("hook", script);
        self.git(&format!("mkdir -p $(dirname {file}); cp ~/stand-ins/hook {file}"));
    }

    pub fn changes(&self) -> Value {
        self.server.get(&path("/api/pane/diff", &[("paneId", &self.pane)])).ok()
    }

    pub fn commit(&self, seen: &Value, paths: &[&str]) -> Response {
        let files = seen["files"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|file| paths.iter().any(|path| file["path"] == *path));
        let (files, message) = (files.collect::<Vec<_>>(), "# Add $(up)\r\n\r\nIt's \"so\".");
        let body = json!({"paneId": self.pane, "version": seen["version"], "message": message, "files": files});
        self.server.post("/api/pane/commit", body)
    }

    pub fn push(&self, seen: &Value) -> Response {
        self.server.post("/api/pane/push", json!({"paneId": self.pane, "version": seen["version"]}))
    }

    /// Each window's name, and whether it is selected.
    fn windows(&self) -> String {
        self.world
            .tmux(&["list-windows", "-F#{?window_index,#{window_name},first}:#{window_active}"])
    }

    pub fn git_pane(&self) -> String {
        format!("%{}", self.changes()["run"]["paneNumber"])
    }
}

#[test]
fn a_failed_commit_leaves_the_index_as_it_was_and_the_next_takes_only_the_chosen_files() {
    let shop = Shop::new();
    let state = || shop.git("git rev-parse HEAD; git ls-files -s; git status --porcelain");
    let (before, chosen) = (state(), ["cart", "moved", "n*"]);
    shop.hook(".git/hooks/pre-commit", "echo the hook says no; exit 1");
    let error = shop.commit(&shop.changes(), &chosen).refused(502, "unconfirmed");
    assert!(error.contains("failed") && error.contains("shop:1.0"), "{error}");
    shop.server.see(&shop.git_pane(), "the hook says no");
    shop.server.pane_when(&shop.git_pane(), |pane| pane["dead"] == true);
    assert_eq!((state(), shop.windows()), (before, "first:1\ngit commit:0".into()));

    shop.git("rm .git/hooks/pre-commit");
    shop.commit(&shop.changes(), &chosen).ok();
    assert_eq!(shop.git("git log -1 --format=%B"), "# Add $(up)\n\nIt's \"so\".");
    assert_eq!(shop.git("git status --porcelain"), "MM kept\n?? not-chosen");
    assert!(shop.git("git diff --cached").ends_with("+staged"));
    until(|| shop.windows(), |windows| windows == "first:1");
    assert_eq!(shop.git("ls ~/.local/state/agent-monitor/git"), "");
}

#[test]
fn a_rename_that_changes_only_case_is_committed_on_a_disk_that_ignores_case() {
    let shop = Shop::new();
    // Where the disk minds case, a link makes the old name lead to the file, as it does on a Mac.
    shop.git("git mv moved old; git mv old OLD; [ -e old ] || ln OLD old; git config core.ignoreCase true");
    shop.commit(&shop.changes(), &["OLD", "cart", "n*"]).ok();
    assert_eq!(shop.git("git show --format= --name-status"), "R100\told\tOLD\nM\tcart\nA\tn*");
    assert_eq!(shop.git("git status --porcelain"), "MM kept\n?? not-chosen");
}

#[test]
fn what_a_hook_formats_or_adds_is_not_left_staged_to_be_undone() {
    let shop = Shop::new();
    shop.hook(
        ".git/hooks/pre-commit",
        "echo formatted >> cart; echo 1 > 'läuft *'; git add cart l*",
    );
    shop.commit(&shop.changes(), &["cart"]).ok();
    assert_eq!(shop.git("git show HEAD:cart | tail -1"), "formatted");
    assert_eq!(shop.git("git status --porcelain -uno"), "MM kept\nR  old -> moved");
}

#[test]
fn gpg_is_told_to_ask_in_the_commits_own_pane() {
    let shop = Shop::new();
    shop.world.tmux(&["set-environment", "-g", "GPG_TTY", "/dev/null"]);
    shop.hook("../gpg", r#"echo Passphrase: > "$GPG_TTY"; exit 1"#);
    shop.git("git config commit.gpgsign true; git config gpg.program ~/gpg");
    shop.commit(&shop.changes(), &["cart"]).refused(502, "unconfirmed");
    shop.server.see(&shop.git_pane(), "Passphrase:");
}

#[test]
fn a_push_shows_in_a_clone_that_fetches_only_another_branch() {
    let shop = Shop::new();
    shop.git("git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main");
    shop.push(&shop.changes()).ok();
    assert_eq!(shop.changes()["push"], json!({"remote": "origin", "exists": true, "unpushed": 0}));
}

#[test]
fn nothing_is_committed_or_pushed_but_what_was_shown() {
    let shop = Shop::new();
    let seen = shop.changes();
    shop.git("echo unseen >> cart");
    assert!(shop.commit(&seen, &["cart"]).refused(409, "stale").contains("cart has changed"));
    shop.commit(&seen, &[]).refused(400, "bad_request");
    shop.git("git checkout -qb other");
    shop.commit(&seen, &["kept"]).refused(409, "stale");
    shop.push(&seen).refused(409, "stale");
    // git would commit what the file holds, where its diff shows a removal.
    shop.git("git rm -q --cached cart; echo cart > .git/info/exclude");
    assert!(
        shop.commit(&shop.changes(), &["cart"]).refused(400, "bad_request").contains("still there")
    );
    assert_eq!(shop.windows(), "first:1");

    // The file changes while the login shell starts.
    shop.world.tmux(&["set-option", "-g", "default-shell", "/bin/bash"]);
    shop.world.write(".bash_profile", "echo sneaked >> ~/shop/kept");
    shop.commit(&shop.changes(), &["kept"]).refused(409, "stale");
    until(|| shop.windows(), |windows| windows == "first:1");
    assert_eq!(shop.git("git rev-list --count --all; git -C ../far for-each-ref"), "1");
}

#[test]
fn a_file_that_became_a_folder_or_lies_behind_a_link_is_refused_with_the_index_untouched() {
    let shop = Shop::new();
    shop.git("mkdir lib; touch lib/a; git add lib; git commit -qm lib lib");
    shop.git("rm cart; mkdir cart; touch cart/a; mv lib src; ln -s src lib");
    let before = shop.git("git status --porcelain");
    for (chosen, why) in
        [(&["cart", "cart/a"][..], "become a folder"), (&["lib", "lib/a", "src/a"], "still there")]
    {
        assert!(shop.commit(&shop.changes(), chosen).refused(400, "bad_request").contains(why));
    }
    assert_eq!(shop.git("git status --porcelain"), before);
}

#[test]
fn a_hook_that_asks_is_answered_in_its_pane() {
    let shop = Shop::new();
    shop.hook(
        ".git/hooks/pre-commit",
        r#"printf 'Go on? [y/N] '; read answer < /dev/tty; [ "$answer" = y ]"#,
    );
    assert!(
        shop.commit(&shop.changes(), &["cart"])
            .refused(502, "unconfirmed")
            .contains("still running")
    );
    assert!(
        shop.push(&shop.changes()).refused(409, "stale").contains("git commit is still running")
    );
    shop.server.pane_when(&shop.git_pane(), |pane| pane["status"] == "waiting");
    shop.server.send(&shop.git_pane(), "y").ok();
    until(|| shop.changes(), |changes| changes["run"]["state"] == "done");
    assert_eq!(shop.git("git show --format= --name-only"), "cart");
}

#[test]
fn a_push_sets_the_upstream_gives_the_link_and_never_forces() {
    let shop = Shop::new();
    shop.hook("../far/hooks/post-receive", "echo Visit https://git.example/shop/pull/new/topic");
    assert_eq!(shop.changes()["push"], json!({"remote": "origin", "exists": false, "unpushed": 1}));
    assert_eq!(shop.push(&shop.changes()).ok()["link"], "https://git.example/shop/pull/new/topic");
    assert_eq!(shop.git("git rev-parse --abbrev-ref @{upstream}"), "origin/topic");
    assert_eq!(shop.changes()["push"]["unpushed"], 0);

    let pushed = shop.git("git rev-parse HEAD");
    shop.git("git commit -q --amend -m rewritten; git config remote.origin.push '+refs/heads/*:refs/heads/*'");
    assert_eq!(shop.changes()["run"], Value::Null, "that push was of another commit");
    shop.push(&shop.changes()).refused(502, "unconfirmed");
    shop.server.see(&shop.git_pane(), "rejected");
    assert_eq!(shop.git("git -C ../far rev-parse topic"), pushed);
}
