//! Compares each view with git's own answer.

mod support;

use git::changes::{Guess, Turn};
use model::{Area, ChangedFile, Comparison, DiffPage, Scope, Timestamp};
use proptest::{prelude::*, test_runner::RngSeed};

use self::support::Shop;

const NAMES: &[&str] = &["a.js", "b c", "src/é.rs", "-d", "e*"];

/// The changes that a test can make. `$f` is one of [`NAMES`].
const STEPS: &[&str] = &[
    r#"[ -L "$f" ] || echo "more $$" >> "$f""#,
    r#"rm -f "$f"; seq 5 40 | sed "s/^/$$ /" > "$f""#,
    r#"rm -f "$f"; printf 'a\0%s' $$ > "$f""#,
    r#"rm -f "$f"; printf 'one\r\ntwo' > "$f""#,
    r#"rm -f "$f""#,
    r#"ln -sf nowhere "$f""#,
    r#"[ ! -f "$f" ] || chmod +x "$f""#,
    r#"[ ! -f "$f" ] || touch -t 203001010000 "$f""#,
    r#"git mv -k "$f" "$f.moved" || true"#,
    r#"git add -A "$f" || true"#,
    r#"git rm -qf --cached "$f" || true"#,
    r#"git show "main:$f" > ../old && rm -f "$f" && mv ../old "$f""#,
    "save",
];

/// The turn begins between the last commit of the set-up and any commit that a step makes.
const TURN_START: Timestamp = Timestamp(1_700_000_000_000);

fn set_up() -> Shop {
    let fill: String =
        NAMES.iter().map(|name| format!("seq 40 | sed 's|^|{name} |' > './{name}';")).collect();
    Shop::new(&format!(
        "export GIT_COMMITTER_DATE='1600000000 +0000'; mkdir src; : > src/keep; {fill} save
        git checkout -qb topic; echo early >> a.js; save; git tag before-turn
        git checkout -q main; echo later > only-on-main; save; git checkout -q topic"
    ))
}

/// What `git diff ARGUMENTS` lists: each file's path and line counts.
fn listed_by_git(shop: &Shop, arguments: &str) -> Vec<(String, Option<u32>, Option<u32>)> {
    let printed = shop.sh(&format!("git diff -M --numstat -z {arguments}"));
    let (mut records, mut files) = (printed.split_terminator('\0'), Vec::new());
    while let Some(record) = records.next() {
        let fields: Vec<&str> = record.splitn(3, '\t').collect();
        let path =
            if fields[2].is_empty() { records.nth(1).expect("a new path") } else { fields[2] };
        files.push((path.to_owned(), fields[0].parse().ok(), fields[1].parse().ok()));
    }
    files
}

fn hunks_by_git(shop: &Shop, arguments: &str, file: &ChangedFile) -> String {
    let paths: String =
        file.from.iter().chain([&file.path]).map(|path| format!(" ':(literal){path}'")).collect();
    let patch = match file.area {
        Area::Untracked => {
            shop.sh(&format!("git diff --no-index -- /dev/null './{}' || true", file.path))
        }
        _ => shop.sh(&format!("git diff -M {arguments} --{paths}")),
    };
    let hunks = |patch: &str| patch.find("\n@@ ").map(|start| patch[start + 1..].to_owned());
    patch.split("diff --git ").filter_map(hunks).collect()
}

async fn check(shop: &Shop, edited: &[&str], committed: bool) {
    let turn = || {
        let files = edited.iter().map(|name| shop.root().join(name)).collect();
        Some(Turn::Guessed(Guess { started_at: TURN_START, files, committed }))
    };
    let mut of_turn = shop.sh("git diff --no-renames --name-only -z before-turn HEAD");
    of_turn.extend(edited.iter().map(|name| format!("{name}\0")));
    let views = [
        (Scope::Uncommitted, &[(Area::Staged, "--cached"), (Area::Changed, "")][..]),
        (Scope::Branch, &[(Area::Changed, "$(git merge-base main HEAD)")]),
        (Scope::Turn, &[(Area::Changed, "before-turn")]),
    ];
    for (scope, areas) in views {
        let index = || std::fs::read(shop.root().join(".git/index")).expect("an index");
        let (before, changes) = (index(), shop.changes(scope, turn()).await);
        assert!(before == index(), "looking has written the index");
        let counts =
            |path: &str| scope != Scope::Turn || of_turn.split('\0').any(|edited| edited == path);
        let mut expected = Vec::new();
        for (area, arguments) in areas {
            let files = listed_by_git(shop, arguments).into_iter();
            let is_in = |path: &str| {
                counts(path)
                    || counts(path.trim_end_matches(".moved"))
                        && changes.files.iter().any(|file| file.path == path && file.from.is_some())
            };
            expected.extend(files.filter(|file| is_in(&file.0)).map(|file| (*area, file)));
        }
        let untracked = shop.sh("git status --porcelain -z -uall --no-renames");
        let untracked = untracked
            .split('\0')
            .filter_map(|entry| entry.strip_prefix("?? "))
            .filter(|path| counts(path));
        expected.extend(untracked.map(|path| (Area::Untracked, (path.to_owned(), None, None))));
        let row = |file: &ChangedFile| (file.area, (file.path.clone(), file.added, file.removed));
        assert_eq!(changes.files.iter().map(row).collect::<Vec<_>>(), expected, "{scope:?}");

        let (repository, comparison) =
            (shop.open().await, Comparison { scope, ..Comparison::default() });
        for (index, file) in changes.files.iter().enumerate() {
            let (path, area) = (file.path.clone(), Some(file.area));
            let position = repository.position_of(&comparison, turn(), &path, area).await;
            assert_eq!(position, Ok(Some(index)));
            let page = DiffPage { path, area, ..DiffPage::default() };
            let found = repository.file_to_diff(&comparison, turn(), &page).await;
            let diff = found.expect("it is listed").diff(&page).await.expect("a diff");
            assert_eq!(diff.file, Some(ChangedFile { added: None, removed: None, ..file.clone() }));
            let arguments = areas.iter().find(|pair| pair.0 == file.area).map_or("", |pair| pair.1);
            assert_eq!(diff.text, hunks_by_git(shop, arguments, file), "{scope:?} {file:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(18), cases: 24, max_shrink_iters: 20, failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_view_has_the_files_counts_and_hunks_that_git_gives(
        steps in prop::collection::vec((prop::sample::select(STEPS), prop::sample::select(NAMES)), 1..12),
        edited in prop::sample::subsequence(NAMES, 0..=NAMES.len()),
    ) {
        let shop = set_up();
        for (step, name) in &steps {
            shop.sh(&format!("export GIT_LITERAL_PATHSPECS=1; f='./{name}'; {step}"));
        }
        let committed = steps.iter().any(|(step, _)| *step == "save");
        tokio::runtime::Runtime::new().unwrap().block_on(check(&shop, &edited, committed));
    }
}

#[tokio::test]
async fn the_base_is_what_the_branch_was_made_from_or_else_the_default_branch() {
    let shop = Shop::new("save; git checkout -qb develop; save");
    for (script, expected) in [
        ("git checkout -qb one; save", Some("develop")),
        ("git checkout -qb two develop; save", Some("develop")),
        ("git branch -qD develop", Some("main")),
        ("git checkout -q main", None),
        (
            "git init -q --bare ../far; git remote add origin ../far; git push -qu origin main two",
            Some("origin/main"),
        ),
        ("git branch -qD two; git checkout -q two", Some("main")),
        ("git push -q origin one:main", Some("origin/main")),
        (
            "git remote add fork ../far; git push -q fork two:three; git checkout -qb three fork/three",
            Some("origin/main"),
        ),
    ] {
        shop.sh(script);
        assert_eq!(shop.changes(Scope::Branch, None).await.base.as_deref(), expected, "{script}");
    }
    for base in ["nowhere", "--all", "main..two", "^main"] {
        let comparison = Comparison { scope: Scope::Branch, base: Some(base.into()), turn: None };
        let refusal = shop.open().await.changes(&comparison, None, 0).await.unwrap_err();
        assert_eq!(refusal.code, model::Code::BadRequest, "{base}");
    }
}

#[tokio::test]
async fn the_base_follows_a_rebase_and_a_worktree_that_was_added_by_hand() {
    let shop = Shop::new(
        "save; git checkout -qb one; touch a; save; git checkout -qb two; touch b; save
        git checkout -q main; touch c; save; git rebase -q --onto main one two",
    );
    let changes = shop.changes(Scope::Branch, None).await;
    assert_eq!((changes.base.as_deref(), changes.total), (Some("main"), 1));

    shop.sh("git worktree add -qb three ../three");
    let comparison = Comparison { scope: Scope::Branch, base: None, turn: None };
    for (script, base) in [("(cd ../three; save)", "two"), ("git checkout -qb try three", "main")] {
        shop.sh(script);
        let worktree =
            git::Repository::required(shop.root().with_file_name("three")).await.unwrap();
        assert_eq!(worktree.changes(&comparison, None, 0).await.unwrap().base.unwrap(), base);
    }
}

#[tokio::test]
async fn a_submodule_with_changes_of_its_own_is_named_and_runs_nothing() {
    let shop = Shop::new(
        "for name in clean edited; do git init -q $name; echo 1 > $name/a; (cd $name; save); done
        touch .gitmodules; save; cd edited; echo 2 > a; echo '* filter=f' > .gitattributes
        git config filter.f.clean \"touch $HOME/ran; cat\"",
    );
    let changes = shop.changes(Scope::Uncommitted, None).await;
    assert_eq!((changes.total, changes.dirty_submodules), (0, vec!["edited".to_owned()]));
    assert!(!shop.root().with_file_name("ran").exists());
}

#[tokio::test]
async fn what_is_not_in_the_lines_is_said_in_words() {
    let shop = Shop::new(
        "git init -q inner; (cd inner; save); for name in both mode link; do echo 1 > $name; done; save
        git checkout -qb other; echo 2 > both; save; git checkout -q main; echo 3 > both; save
        git merge other || true; chmod +x mode; ln -sf mode link; cd inner; save",
    );
    for scope in [Scope::Uncommitted, Scope::Branch] {
        for (path, note, line) in [
            ("both", "a conflict", "+<<<<<<<"),
            ("mode", "executable now", ""),
            ("link", "was a file, and is a symbolic link now", "+mode"),
            ("inner", "a submodule", "+Subproject commit"),
        ] {
            let (repository, comparison) =
                (shop.open().await, Comparison { scope, ..Comparison::default() });
            let page = DiffPage { path: path.into(), ..DiffPage::default() };
            let file = repository.file_to_diff(&comparison, None, &page).await.unwrap();
            let diff = file.diff(&page).await.unwrap();
            assert!(diff.notes.concat().contains(note) && diff.text.contains(line), "{diff:?}");
        }
        assert_eq!(shop.changes(scope, None).await.total, 4);
    }
}

#[tokio::test]
async fn a_path_that_the_list_lacks_has_no_diff() {
    let shop = Shop::new(
        "mkdir folder ../outside; for name in touched renamed folder/a; do seq 9 > $name; done
        printf '\\0' > binary; echo ignored > .gitignore; save
        touch -t 202001010000 touched binary; git mv renamed moved; echo 1 | tee -a folder/a ignored
        echo 1 > ../outside/secret; ln -s ../outside link; git init -q inner; echo 1 > inner/secret",
    );
    let (repository, absolute) = (shop.open().await, shop.root().join("folder/a"));
    let paths = "touched binary renamed ignored folder folder/ ./folder/a folder//a folder/* \
        link/secret inner/secret ../outside/secret .git/config :(top)folder/a . a\0";
    for scope in [Scope::Uncommitted, Scope::Branch] {
        let comparison = Comparison { scope, ..Comparison::default() };
        for path in paths.split(' ').chain(["", absolute.to_str().unwrap()]) {
            let page = DiffPage { path: path.into(), ..DiffPage::default() };
            let refusal = repository.file_to_diff(&comparison, None, &page).await.err();
            assert_eq!(refusal.map(|refusal| refusal.code), Some(model::Code::NotFound), "{path}");
        }
    }
}
