//! Programs and prompts that no recording has.

use model::Status::*;

use crate::fixtures::*;

#[test]
fn a_finished_command_is_judged_by_its_output() {
    for (output, status, reason) in [
        ("go test ./...\nok  \tshop\t0.1s", Done, "go test finished"),
        ("go test\n--- FAIL: TestA (0.0s)\nFAIL\nok  \tb\t0.1s\nFAIL", Failed, "go test failed"),
        (
            "./app\npanic: nil map\n\ngoroutine 1 [running]:\nexit status 2",
            Failed,
            "app failed: panicked",
        ),
        (
            "npx jest\nTests:       2 failed, 38 passed, 40 total",
            Failed,
            "npx jest failed: 2 of 40",
        ),
        ("./check\ntest result: ok. 4 passed; 0 failed", Done, "check passed: 4 tests"),
        ("./report\nerrors: 0, 0 failed", Idle, "at the shell prompt"),
        ("./job\nValueError: no", Failed, "job failed: ValueError: no"),
        ("node a\n  code: 'GONE'\n}\n\nNode.js v22.1.0", Failed, "node a failed"),
        ("git push\nfatal: no remote", Failed, "git push failed: no remote"),
        (
            "cat gone\ncat: gone: No such file or directory",
            Failed,
            "cat gone failed: No such file or directory",
        ),
    ] {
        for (shell, prompt) in [
            ("bash", "me@box:~$ "),
            ("zsh", "➜  shop "),
            ("zsh", "❯ "),
            ("ssh box", "[me@box ~]$ "),
            ("bash", "Laptop:shop me$ "),
            ("bash", "shop → "),
            ("zsh", "\nshop on main via v1.2\n❯ "),
            ("bash", "┌──(me㉿box)-[~]\n└─$ "),
        ] {
            let verdict =
                first_sight(&printed(shell, RAW, None, &format!("{prompt}{output}\n{prompt}")));
            assert_eq!((verdict.status, &*verdict.reason), (status, reason), "{prompt}{output}");
        }
    }
}

#[test]
fn a_draft_is_found_behind_a_powerline_or_an_arrow() {
    for prompt in
        [" me@box \u{e0b0} ~/shop \u{e0b0} ", "➜ ", "➜  shop ", "➜ ~/shop ", "➜ shop git:(main) ✗ "]
    {
        let draft =
            |typed| first_sight(&printed("zsh", RAW, None, &format!("{prompt}{typed}"))).draft;
        assert_eq!([draft(""), draft("rm")], [None, Some("rm".into())], "{prompt}");
    }
}

#[test]
fn a_menu_that_is_asked_again_further_down_is_a_new_prompt() {
    let (rules, mut tracker) = (detect::Rules::builtin(), detect::Tracker::default());
    let mut id = |above: &str, options: &str| {
        let text = format!("{above}\n? Delete this file? (Use arrow keys)\n{options}");
        let mut evidence = printed("python3 tidy.py", RAW, None, &text);
        evidence.screen.cursor_visible = false;
        tracker.observe(&rules, &evidence).prompt.unwrap().id
    };
    let first = id("a.txt", " » Yes\n   No");
    assert_eq!(id("a.txt", "   Yes\n » No"), first);
    assert_ne!(id("a.txt\n? Delete this file? No\nb.txt", " » Yes\n   No"), first);
}

#[test]
fn a_password_is_known_by_its_words_behind_ssh() {
    for line in [
        "Password for 'https://bob@example.com:8443': ",
        "Enter PEM pass phrase:",
        "[sudo] Passwort für bob: ",
    ] {
        let prompt = first_sight(&printed("ssh box", RAW, None, line)).prompt;
        assert_eq!(prompt.map(|prompt| prompt.kind), Some(model::PromptKind::Secret), "{line}");
    }
}

#[test]
fn a_running_program_waits_only_when_it_asks() {
    let cases = [
        ("cat", COOKED, "error: old\nwatching for changes\n", Running),
        ("cat", COOKED, "log\nContinue? [y/N] ", Waiting),
        ("apt install x", COOKED, "Do you want to continue? [Y/n] ", Waiting),
        ("bash go.sh", COOKED, "Proceed? (y/n)\n", Waiting),
        ("ssh box", RAW, "[sudo] password for me: ", Waiting),
        ("ssh box", COOKED, "Are you sure you want to continue (yes/no/[fingerprint])? ", Waiting),
        ("ssh box", RAW, "me@box:~$ make\ncc -c a.c\n", Running),
        ("python3 get.py", COOKED, "Downloading: ", Running),
        ("bash", RAW, "me@box:~$ read -e -p 'Name: ' x\nName: ", Waiting),
        ("bash", COOKED, "me@box:~$ echo Your name:; read x\nYour name:\n", Waiting),
        ("bash", COOKED, "me@box:~$ sleep 9 & wait\n[1] 42\n", Running),
        ("bash", RAW, "me@box:~$ ls\n(reverse-i-search)`': ", Idle),
        ("zsh", RAW, "box% echo \"a\ndquote> ", Waiting),
        ("sh", COOKED, "test result: FAILED\n# ", Failed),
    ];
    for (command, tty, text, status) in cases {
        assert_eq!(first_sight(&printed(command, tty, None, text)).status, status, "{text}");
    }
}

#[test]
fn a_menu_never_seen_before_is_waiting_and_quoted() {
    let rule = "─".repeat(80);
    for (command, text, question) in [
        (
            "claude",
            format!(
                "{rule}\n What do you want to do?\n\n ❯ Wait for the reset\n   Upgrade\n\n Enter to confirm · Esc to cancel"
            ),
            "What do you want to do?",
        ),
        (
            "node a.js",
            "? Pick one (Use arrow keys)\n❯ Wait for the reset\n  Upgrade".into(),
            "Pick one (Use arrow keys)",
        ),
        (
            "tool",
            "Limit reached\n\n> 1. Wait for the reset\n  2. Upgrade\n\nenter select · esc back"
                .into(),
            "Limit reached",
        ),
    ] {
        let verdict = first_sight(&printed(command, RAW, None, &text));
        let labels: Vec<_> =
            verdict.prompt.expect(&text).options.into_iter().map(|o| o.label).collect();
        assert_eq!(labels, ["Wait for the reset", "Upgrade"]);
        assert_eq!((&*verdict.reason, verdict.accepts_text), (question, false));
    }
}

#[test]
fn a_draft_is_seen_after_any_prompt() {
    for prompt in ["me@box:~$ ", "Laptop:shop me$ ", "[12:00:01] ~ (main) $ ", "~ > shop → "] {
        let draft =
            |typed| first_sight(&printed("bash", RAW, None, &format!("{prompt}{typed}"))).draft;
        assert_eq!(draft(""), None, "{prompt}");
        assert!(draft("rm -r a").is_some_and(|draft| draft.ends_with("rm -r a")), "{prompt}");
    }
}

#[test]
fn a_default_in_brackets_is_no_half_typed_answer() {
    let verdict = first_sight(&printed("npm exec", RAW, None, "Ok to proceed? (y) "));
    assert_eq!((verdict.draft, verdict.prompt.unwrap().options.len()), (None, 2));
}

#[test]
fn behind_ssh_a_line_that_may_be_a_draft_is_asked_about() {
    for (text, is_unsure) in [
        ("╭─ ~/shop\n╰─ ", false),
        ("╭─ ~/shop\n╰─ touch a", true),
        ("me@box:~$ sleep 9\n", false),
        ("me@box:~$ sleep 9\ntouch a", true),
        ("me@box:~$ echo a > ", true),
    ] {
        assert_eq!(
            first_sight(&printed("ssh box", RAW, None, text)).is_draft_unsure,
            is_unsure,
            "{text}"
        );
    }
}

#[test]
fn a_folders_name_after_an_arrow_is_part_of_the_prompt() {
    let evidence =
        detect::Evidence { path: "/srv/shop".into(), ..printed("zsh", RAW, None, "➜ shop ") };
    let verdict = first_sight(&evidence);
    assert_eq!((verdict.draft, verdict.is_draft_unsure), (None, false));
}
