//! Compares a turn's snapshots with git's own answer, and undoes and redoes turns.

mod support;

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

use git::{
    changes::Turn,
    snapshot::{Differences, FILE_BYTES, Obstacle, Omission, Plan, Snapshots, Taken, TurnTrees},
};
use model::{Area, Code, Comparison, DiffPage, Direction, Scope};
use proptest::{prelude::*, test_runner::RngSeed};

use self::support::Shop;

const NAMES: &[&str] = &["a.js", "b c", "src/é.rs", "-d", "e*", "new\nline", "deep/er/f"];

/// The changes that a test can make. `$f` is one of [`NAMES`], and `clear` makes room for it.
const STEPS: &[&str] = &[
    r#"[ ! -f "$f" ] || [ -L "$f" ] || echo "more $$" >> "$f""#,
    r#"clear; seq 5 40 | sed "s/^/$$ /" > "$f""#,
    r#"clear; printf 'a\0%s' $$ > "$f""#,
    r#"clear; printf 'one\r\ntwo' > "$f""#,
    r#"clear; : > "$f""#,
    "clear",
    r#"clear; ln -s .. "$f""#,
    r#"clear; mkdir "$f"; echo inside > "$f/file""#,
    r#"[ ! -f "$f" ] || chmod +x "$f""#,
    r#"[ ! -f "$f" ] || chmod 600 "$f""#,
    r#"[ ! -f "$f" ] || touch -t 203001010000 "$f""#,
    r#"[ ! -f "$f" ] || mv "$f" "$f.moved$$""#,
    "[ ! -d src ] || mv src lib$$",
    "rm -rf deep; echo flat > deep",
    "echo $$ > ignored.log",
    r#"git add -A "$f" || true"#,
    r#"git rm -qf --cached "$f" || true"#,
    "save",
];

const CLEAR: &str = r#"clear() { [ -d deep ] || rm -f deep; rm -rf "$f"; mkdir -p "${f%/*}"; }"#;

/// Enough files for the first snapshot to borrow from the repository.
const MANY: &str = "mkdir many; for n in $(seq 220); do echo $n > many/$n; done;";

struct Checkout {
    shop: Shop,
    snapshots: Snapshots,
}

impl Checkout {
    fn new(script: &str) -> Self {
        let shop = Shop::new(script);
        let snapshots = Snapshots::new(&shop.root(), &shop.root().with_file_name("ours"), 8 << 20);
        Self { shop, snapshots }
    }

    async fn take(&self) -> Taken {
        self.snapshots.take(&[]).await.expect("a snapshot").1
    }

    /// Runs `script` as a turn.
    async fn turn(&self, script: &str) -> (TurnTrees, Differences) {
        // The files so far must be older than the turn by the disk's clock too.
        tokio::time::sleep(Duration::from_millis(15)).await;
        let start = self.take().await;
        self.shop.sh(script);
        let (repository, end) = self.snapshots.take(&[&start]).await.expect("a snapshot");
        let changes = self.snapshots.changes_between(&repository, &start, &end).await;
        let mut changes = changes.expect("two snapshots can be compared");
        let trees = self.snapshots.keep(&mut changes, [&start, &end], None).await;
        (trees.expect("the turn is kept"), changes)
    }

    async fn plan(&self, turns: &[&TurnTrees], direction: Direction) -> Plan {
        let survey = self.snapshots.survey(turns, None).await.expect("the files can be read");
        survey.plan(direction).await.expect("a plan")
    }

    /// Returns the files that were left alone.
    async fn go(&self, turns: &[&TurnTrees], direction: Direction) -> Vec<(PathBuf, Obstacle)> {
        let plan = self.plan(turns, direction).await;
        self.snapshots.restore(&plan.steps, &[]).await.expect("the files can be written");
        plan.left
    }

    /// The mode and bytes of each file and link, apart from git's own and the ignored one.
    fn files(&self) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
        let mut files = contents(&self.shop.root());
        files.retain(|path, _| !path.starts_with(".git") && path != Path::new("ignored.log"));
        files
    }

    /// The name of a tree with the working files, by git alone.
    fn tree_by_git(&self) -> String {
        let script = "export GIT_INDEX_FILE=../index; rm -f ../index; git add -A; git write-tree";
        self.shop.sh(script).trim().to_owned()
    }
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let read = |entry: walkdir::DirEntry| {
        let link = fs::read_link(entry.path()).map(|to| to.into_os_string().into_encoded_bytes());
        let bytes = link.or_else(|_| fs::read(entry.path())).ok()?;
        Some((
            entry.path().strip_prefix(folder).ok()?.into(),
            (entry.metadata().ok()?.mode(), bytes),
        ))
    };
    entries.filter_map(read).collect()
}

fn paths(changes: &Differences) -> Vec<String> {
    changes.keys().map(|path| path.display().to_string()).collect()
}

fn script(steps: &[(&str, &str)]) -> String {
    let each = steps.iter().map(|(step, name)| format!("f='./{name}'; {step}\n"));
    format!("export GIT_LITERAL_PATHSPECS=1; {CLEAR}\n{}", each.collect::<String>())
}

async fn check_list(checkout: &Checkout, trees: &TurnTrees, by_git: &str) {
    let (shop, turn) =
        (&checkout.shop, Turn::Recorded(checkout.snapshots.clone(), trees.clone().into()));
    let (changes, mut listed) =
        (shop.changes(Scope::Turn, Some(turn.clone())).await, String::new());
    let (repository, comparison) =
        (shop.open().await, Comparison { scope: Scope::Turn, ..Comparison::default() });
    for file in &changes.files {
        let [added, removed] = [file.added, file.removed]
            .map(|count| count.map_or("-".into(), |count| count.to_string()));
        let from = file.from.as_ref().map(|from| format!("\0{from}\0")).unwrap_or_default();
        listed += &format!("{added}\t{removed}\t{from}{}\0", file.path);

        let found =
            repository.changed_file(&comparison, Some(turn.clone()), &file.path, None).await;
        let diff = found.expect("it is listed").diff(&DiffPage::default()).await.expect("a diff");
        let named: String = file
            .from
            .iter()
            .chain([&file.path])
            .map(|path| format!(" ':(literal){path}'"))
            .collect();
        let patch = shop.sh(&format!("git diff -M {by_git} --{named}"));
        let hunks = |patch: &str| patch.find("\n@@ ").map(|start| patch[start + 1..].to_owned());
        // git also shows what is in a folder that has the file's name.
        let is_own = |patch: &&str| {
            let heading = patch.lines().next().unwrap_or_default().trim_end_matches('"');
            !heading.ends_with("/file") || file.path.ends_with("/file")
        };
        let is_flat = |patch: &&str| {
            !file.from.iter().chain([&file.path]).any(|path| path == "deep")
                || !patch.starts_with("a/deep/")
        };
        let expected: String =
            patch.split("diff --git ").filter(is_own).filter(is_flat).filter_map(hunks).collect();
        assert_eq!(diff.text, expected, "{file:?}");
    }
    assert_eq!(listed, shop.sh(&format!("git diff -M --numstat -z {by_git}")));
}

async fn check(is_large: bool, earlier: &[(&str, &str)], turns: &[Vec<(&str, &str)>]) {
    let fill: String = NAMES
        .iter()
        .map(|name| format!("f='./{name}'; clear; seq 40 | sed \"s|^|{} |\" > \"$f\";", name.len()))
        .collect();
    let many = if is_large { MANY } else { "" };
    let checkout =
        Checkout::new(&format!("{CLEAR}; echo '*.log' > .gitignore; {fill} {many} save"));
    checkout.shop.sh(&script(earlier));
    let (mut states, mut kept) = (vec![checkout.files()], Vec::new());
    for steps in turns {
        let before = checkout.tree_by_git();
        let (trees, _) = checkout.turn(&script(steps)).await;
        check_list(&checkout, &trees, &format!("{before} {}", checkout.tree_by_git())).await;
        states.push(checkout.files());
        kept.push(trees);
    }
    let kept: Vec<&TurnTrees> = kept.iter().collect();
    checkout.snapshots.prune(&[], &kept).await.expect("the rest can be deleted");
    for first in (0..kept.len()).rev() {
        for (direction, state) in
            [(Direction::Undo, &states[first]), (Direction::Redo, &states[kept.len()])]
        {
            assert_eq!(checkout.go(&kept[first..], direction).await, []);
            assert_eq!(checkout.files(), *state, "{direction:?} from turn {first}");
        }
    }
}

fn steps(most: usize) -> impl Strategy<Value = Vec<(&'static str, &'static str)>> {
    prop::collection::vec((prop::sample::select(STEPS), prop::sample::select(NAMES)), 0..most)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(26), cases: 24, max_shrink_iters: 40, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_turns_diff_is_gits_and_undo_and_redo_give_back_identical_trees(
        is_large: bool,
        earlier in steps(4),
        turns in prop::collection::vec(steps(8), 1..4),
    ) {
        tokio::runtime::Runtime::new().unwrap().block_on(check(is_large, &earlier, &turns));
    }
}

#[tokio::test]
async fn the_bytes_on_disk_come_back_and_nothing_of_the_repository_is_run_or_written() {
    for many in ["", MANY] {
        let checkout = Checkout::new(&format!(
            r#"git config filter.crypt.clean 'touch ../ran; tr a-z n-za-m'
            git config filter.crypt.smudge 'touch ../ran; tr a-z n-za-m'
            git config core.autocrlf true; git config core.splitIndex true
            printf 'secret filter=crypt\nid ident\n' > .gitattributes; echo '*.env' > .gitignore
            echo plain > secret; chmod 600 secret; printf 'a\r\nb\n' > mixed; echo '$Id: 1 $' > id
            echo 1 > skipped; echo 1 > assumed; echo 1 > forced.env; echo 1 > own.env; {many}
            git add -f forced.env; save 2> /dev/null
            git update-index --skip-worktree skipped; git update-index --assume-unchanged assumed
            git config core.fsmonitor 'touch ../ran'; rm ../ran"#
        ));
        let (root, before) = (checkout.shop.root(), checkout.files());
        let times = || {
            let entries = walkdir::WalkDir::new(root.join(".git")).into_iter().flatten();
            let time = |entry: walkdir::DirEntry| {
                Some((entry.metadata().ok()?.modified().ok()?, entry.into_path()))
            };
            // git marks a split index as used whenever it reads it.
            Vec::from_iter(
                entries
                    .filter_map(time)
                    .filter(|(_, path)| !path.to_string_lossy().contains("sharedindex")),
            )
        };
        let untouched = times();
        let script =
            "rm secret mixed id; for f in skipped assumed forced.env; do echo 2 > $f; done";
        let (trees, changes) = checkout.turn(script).await;
        assert_eq!(paths(&changes), ["assumed", "forced.env", "id", "mixed", "secret", "skipped"]);
        assert_eq!(checkout.go(&[&trees], Direction::Undo).await, []);
        assert_eq!(checkout.files(), before);
        assert!(!root.with_file_name("ran").exists());
        assert_eq!(times(), untouched);
    }
}

#[tokio::test]
async fn a_turn_outlives_the_repositorys_objects_and_a_file_that_is_lost_before_is_named() {
    let checkout = Checkout::new(&format!("{MANY} save"));
    let (before, (trees, _)) = (checkout.files(), checkout.turn("rm many/1").await);
    checkout.shop.sh("rm -rf .git; git init -q");
    checkout.go(&[&trees], Direction::Undo).await;
    assert_eq!(checkout.files(), before);

    let (trees, _) = checkout.turn("echo other > many/2").await;
    let lost = (PathBuf::from("many/2"), Obstacle::Omitted(Omission::Lost));
    assert_eq!(checkout.go(&[&trees], Direction::Undo).await, [lost]);
}

#[tokio::test]
async fn a_file_that_has_changed_since_is_left_alone_and_no_link_is_followed() {
    let checkout = Checkout::new("mkdir src ../outside; echo 1 | tee a b c src/d > src/e; save");
    let (trees, _) = checkout.turn("echo 2 | tee a b c > src/d; rm src/e").await;
    checkout.shop.sh("echo mine > a; mv src/d ../outside; rmdir src; ln -s ../outside src");
    let plan = checkout.plan(&[&trees], Direction::Undo).await;
    let left = [
        ("a", Obstacle::ChangedSince),
        ("src/d", Obstacle::ChangedSince),
        ("src/e", Obstacle::InTheWay),
    ];
    assert_eq!(plan.left, left.map(|(path, why)| (path.into(), why)));

    checkout.shop.sh("echo 'after the plan' > b");
    checkout.snapshots.restore(&plan.steps, &[]).await.unwrap();
    assert_eq!(checkout.shop.sh("cat a b c ../outside/*"), "mine\nafter the plan\n1\n2\n");
}

#[tokio::test]
async fn an_undo_that_stopped_midway_can_be_finished_or_taken_back() {
    let checkout = Checkout::new("echo 1 | tee a b > c; save");
    let before = checkout.files();
    let (trees, _) = checkout.turn("echo 2 > a; mv b d; rm c").await;
    let after = checkout.files();
    for taken in 0..4 {
        for (direction, state) in [(Direction::Undo, &before), (Direction::Redo, &after)] {
            checkout.go(&[&trees], Direction::Redo).await;
            let plan = checkout.plan(&[&trees], Direction::Undo).await;
            checkout.snapshots.restore(&plan.steps[..taken], &[]).await.unwrap();
            assert_eq!(checkout.go(&[&trees], direction).await, []);
            assert_eq!(checkout.files(), *state);
        }
    }
}

#[tokio::test]
async fn a_change_of_the_ignore_rules_adds_and_deletes_no_file() {
    let checkout = Checkout::new("echo .env > .gitignore; save; echo key > .env; echo 1 > notes");
    let (trees, changes) = checkout.turn("echo notes > .gitignore; echo 1 > new").await;
    assert_eq!(paths(&changes), [".env", ".gitignore", "new"]);
    let left = checkout.go(&[&trees], Direction::Undo).await;
    assert_eq!(left, [(".env".into(), Obstacle::Omitted(Omission::Ignored))]);
    assert_eq!(checkout.shop.sh("cat .env notes; ls"), "key\n1\nnotes\n");
    let (_, changes) = checkout.turn("echo other > .env").await;
    assert!(changes.is_empty(), "{changes:?}");
}

#[tokio::test]
async fn a_file_that_no_snapshot_had_survives_the_undo_of_a_turn_that_brings_it_into_view() {
    const ANCHORED: &str =
        "mkdir app; echo 1 > app/a; echo /app/key > .gitignore; save; echo k > app/key";
    const INNER: &str = "git init -q app; echo k > app/key";
    let cases = [
        (ANCHORED, "git mv app web", "web/key"),
        (ANCHORED, "mv app/key key", "key"),
        (ANCHORED, "git add -f app/key", "app/key"),
        (ANCHORED, ": > .gitignore; cp app/key copy; mv copy app/key", "app/key"),
        (
            "mkdir -p .git/info; echo key > .git/info/exclude; echo k > key",
            ": > .git/info/exclude",
            "key",
        ),
        (
            "echo key > ../rules; git config core.excludesFile ../rules; echo k > key",
            ": > ../rules",
            "key",
        ),
        ("mkdir app; echo '*' > app/.gitignore; echo k > app/key", "rm app/.gitignore", "app/key"),
        ("echo k > ../key", "mv ../key .", "key"),
        (INNER, "rm -rf app/.git; cp app/key copy; mv copy app/key", "app/key"),
        (INNER, "rm -rf app/.git; mv app web", "web/key"),
    ];
    for (before, turn, kept) in cases {
        let checkout = Checkout::new(before);
        let (trees, _) = checkout.turn(&format!("{turn}; echo 1 > new")).await;
        let left = checkout.go(&[&trees], Direction::Undo).await;
        assert!(left.iter().any(|(path, _)| Path::new(kept).starts_with(path)), "{turn}: {left:?}");
        assert_eq!(checkout.shop.sh(&format!("cat {kept}; [ ! -e new ]")), "k\n", "{turn}");
    }
}

#[tokio::test]
async fn a_file_that_is_moved_and_rewritten_or_changed_and_then_ignored_comes_back() {
    let checkout = Checkout::new("echo 1 > a; echo old > key; echo 1 > same; save");
    let before = checkout.files();
    let script = "mv a b; echo other > b; git rm -q --cached key same; echo new > key; touch same
        printf 'key\nsame' > .gitignore";
    let ((trees, changes), after) = (checkout.turn(script).await, checkout.files());
    assert_eq!(paths(&changes), [".gitignore", "a", "b", "key"]);
    for (direction, expected) in [(Direction::Undo, before), (Direction::Redo, after)] {
        assert_eq!(checkout.go(&[&trees], direction).await, []);
        assert_eq!(checkout.files(), expected);
    }
}

#[tokio::test]
async fn a_large_file_and_an_inner_repository_are_left_out_and_too_many_bytes_are_refused() {
    let checkout =
        Checkout::new("echo 1 > grows; git init -q inner; echo 1 > inner/a; mkfifo pipe");
    let grow = |name: &str, bytes: u64| {
        format!("dd if=/dev/null of={name} bs=1 seek={bytes} 2> /dev/null;")
    };
    let script = grow("grows", FILE_BYTES + 1) + "echo 2 > inner/a; echo 1 > small";
    let (trees, changes) = checkout.turn(&script).await;
    assert_eq!(paths(&changes), ["grows", "small"]);
    let listed = checkout
        .shop
        .changes(
            Scope::Turn,
            Some(Turn::Recorded(checkout.snapshots.clone(), trees.clone().into())),
        )
        .await;
    assert_eq!(
        Vec::from_iter(listed.files.iter().map(|file| (&*file.path, file.area))),
        [("small", Area::Untracked)]
    );
    let left = checkout.go(&[&trees], Direction::Undo).await;
    assert_eq!(left, [("grows".into(), Obstacle::Omitted(Omission::TooLarge))]);
    assert!(checkout.turn("true").await.1.is_empty());

    checkout.shop.sh(&grow("data", 9 << 20));
    let refusal = checkout.snapshots.take(&[]).await.err().expect("a refusal");
    assert_eq!(
        (refusal.code, &*refusal.error),
        (Code::TooLarge, "9 MiB of files would have to be copied, and `snapshot_size` is 8 MiB")
    );
}

#[tokio::test]
async fn a_damaged_index_is_made_again() {
    let checkout = Checkout::new("echo 1 > a; save");
    let first = checkout.take().await;
    checkout.shop.sh("for f in ../ours/index-*; do echo damaged > $f; done");
    assert_eq!(checkout.take().await.snapshot, first.snapshot);
}
