//! The general reading, on the shapes and words of agents that have no profile.

use detect::{Evidence, Verdict};
use model::{ChoiceRole, Status::*};

use crate::{fixtures::*, general::*};

/// A program that prints `text` line by line, and hides the cursor.
fn inline(text: &str) -> Evidence {
    let mut evidence = printed("new-agent", RAW, None, text);
    evidence.screen.cursor_visible = false;
    evidence
}

fn roles(verdict: &Verdict) -> Vec<ChoiceRole> {
    verdict.prompt.iter().flat_map(|prompt| &prompt.options).map(|option| option.role).collect()
}

#[test]
fn a_label_gets_its_role_however_it_is_worded() {
    use ChoiceRole::*;
    for (label, role) in [
        ("Allow All for Every Session", Always),
        ("Allow for Session", Always),
        ("Yes to all", Always),
        ("Don't ask again", Always),
        ("Do not ask again this session", Always),
        ("Run Everything (shift+tab)", Always),
        ("Add Shell(cd) to allowlist? (tab)", Always),
        ("No and tell the agent what to do instead", Deny),
        ("Skip (esc or n)", Deny),
        ("Do not allow", Deny),
        ("Reject always", Deny),
        ("✗ No, cancel it", Deny),
        ("No tests", Plain),
    ] {
        let verdict = first_sight(&drawn(&format!("Run it?\n ‣ Allow once\n   {label}\n   Deny")));
        assert_eq!(roles(&verdict), [Allow, role, Deny], "{label}");
    }
}

#[test]
fn an_approval_asked_through_a_prompt_library_has_its_command_and_keeps_its_id() {
    let screen = |selected: usize| {
        let option = |(at, label): (usize, &&str)| match at == selected {
            true => format!("│  ● {label} ({label} the call)\n"),
            false => format!("│  ○ {label}\n"),
        };
        let options: String =
            ["Allow", "Always Allow", "Deny"].iter().enumerate().map(option).collect();
        inline(&format!("command: rm -r build\n\n◆  Call the above tool?\n{options}└\n"))
    };
    let seen = watch([0, 1, 2].map(|at| (10 * at as u64, screen(at))));
    let prompts: Vec<_> = seen.into_iter().map(|verdict| verdict.prompt.unwrap()).collect();
    assert_eq!(prompts[0].detail.as_deref(), Some("command: rm -r build"));
    assert!(prompts.iter().all(|prompt| prompt.id == prompts[0].id));
}

#[test]
fn an_approval_may_have_its_question_far_above_it() {
    let text = " Run this command?\n Not in allowlist: cd check,\n python3 verify.py\n \
                → Run (once) (y)\n   Skip (esc or n)\n\n ctrl+r to review changed files\n";
    assert_eq!(roles(&first_sight(&inline(text))), [ChoiceRole::Allow, ChoiceRole::Deny]);
}

#[test]
fn a_yes_or_no_may_be_typed_two_lines_under_its_question() {
    let screen = |typed| {
        let text = format!("  ls\n\n  Run this code? (y/n)\n\n{typed}");
        printed("python3 agent.py", RAW, Some(true), &text)
    };
    let seen = watch([(0, screen("  ")), (10, screen("  y")), (20, screen("  y\n"))]);
    assert_eq!(labels(&seen[0]), ["Yes", "No"]);
    assert_eq!((&seen[1].prompt, seen[1].draft.as_deref()), (&seen[0].prompt, Some("y")));
    assert_eq!(seen[2].dialog, None);
}

#[test]
fn a_turn_ends_as_its_last_words_say() {
    for (words, end) in [
        ("Ran into this error: Rate limit exceeded.\n\nPlease retry if this is transient.", Failed),
        ("Error: The operation was aborted due to timeout", Failed),
        ("Sorry, I encountered an error: 400 Invalid request", Failed),
        ("▲ **System Error:** It failed.\n\nYou can try sending the message again.", Failed),
        ("⚠ Something went wrong? Use /feedback to report issues.", Failed),
        ("Something went wrong in the build, and I have fixed it.", Done),
        ("• Run the command\n  └  Approval cancelled", Idle),
        ("It then asks:\n\nRun it?    [y]es  [n]o", Done),
        ("Stopped the dev server.", Done),
        ("Request cancelled.", Idle),
    ] {
        assert_eq!(
            first_sight(&chat(&format!("> go on\n\n{words}"), "", "")).status,
            end,
            "{words}"
        );
    }
}

#[test]
fn the_keys_under_an_input_box_do_not_make_a_list_above_it_a_menu() {
    let rule = "─".repeat(60);
    let text = format!(
        "> go on\n\nWhich?\n\n1. \x1b[1mRedis\x1b[0m\n2. In memory\n\n{rule}\n> █\n{rule}\nEnter to send"
    );
    let mut screen = drawn("");
    screen.screen.rows = tmux::ansi::parse(&text);
    let verdict = first_sight(&screen);
    assert_eq!((verdict.status, verdict.accepts_text), (Done, true));
}

#[test]
fn a_menu_is_the_same_prompt_while_its_highlight_is_ahead_of_its_pointer() {
    let screen = |pointer: usize, highlight: usize| {
        let option = |(at, label): (usize, &&str)| {
            let style = if at == highlight { "\x1b[43m" } else { "" };
            format!("{style}{} {label}\x1b[0m\n", if at == pointer { '>' } else { ' ' })
        };
        let options: String = ["Yes", "No", "Always"].iter().enumerate().map(option).collect();
        let rule = "─".repeat(60);
        let mut screen = drawn("");
        screen.screen.rows =
            tmux::ansi::parse(&format!("Confirm?\n\n{options}\n{rule}\nType your message\n{rule}"));
        screen
    };
    let seen = watch([(0, screen(0, 0)), (10, screen(0, 1)), (11, screen(1, 1))]);
    assert_eq!(labels(&seen[0]), ["Yes", "No", "Always"]);
    assert!(
        seen[1].dialog.is_none() && seen.iter().all(|verdict| verdict.prompt == seen[0].prompt)
    );
}

#[test]
fn a_greeting_that_takes_the_place_of_a_wait_is_no_turn() {
    let waits = chat("Agent 1.0\n\nConnecting to server...", "", "");
    let greets = chat("Agent 1.0\n\nReady! What would you like to build?\nEnter sends", "", "");
    let looks =
        [(0, drawn("")), (10, waits.clone()), (90, waits), (100, greets.clone()), (200, greets)];
    assert_eq!(statuses(looks), [Idle; 5]);
}

#[test]
fn a_pop_up_message_over_the_input_box_is_no_draft() {
    let (rule, gap) = ("─".repeat(78), " ".repeat(45));
    let verdict =
        first_sight(&drawn(&format!("Hello\n\n{rule}\n> |{gap}▌ ripgrep is missing\n{rule}")));
    assert_eq!((verdict.rule.as_str(), verdict.draft), ("general.ready", None));
    let indented = first_sight(&drawn(&format!("Hello\n\n{rule}\n> |\n{gap}return\n{rule}")));
    assert_eq!(indented.draft.as_deref(), Some("return"));
}

#[test]
fn a_red_row_right_under_an_answer_is_an_error() {
    let mut screen = chat("> go on\n\n  It rounds.\nThe provider said no", "", "");
    screen.screen.rows[3] = tmux::ansi::parse("\x1b[31mThe provider said no").remove(0);
    assert_eq!(first_sight(&screen).status, Failed);
}

#[test]
fn text_at_a_prompt_with_no_caret_is_a_draft() {
    let screen = |draft| inline(&format!("Hello\n\n>>> {draft}\nmodel (~/shop)\n5k tokens\n"));
    let seen = watch([(0, screen("")), (50, screen("half a thought"))]);
    assert_eq!((seen[1].status, seen[1].draft.as_deref()), (Idle, Some("half a thought")));
}

#[test]
fn a_shells_prompt_behind_ssh_is_no_input_box() {
    for prompt in ["╭─ ~/shop\n╰─ ", "~/shop\n▶ "] {
        let rule = |program| first_sight(&printed(program, RAW, None, prompt)).rule;
        assert_eq!(rule("new-agent"), "general.ready");
        assert!(!rule("ssh devbox").starts_with("general."), "{prompt}");
    }
}

#[test]
fn the_status_line_of_another_tmux_is_no_option() {
    let text = "Proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel\n\n[3] 0:bash*";
    assert_eq!(labels(&first_sight(&drawn(text))), ["Yes", "No"]);
}

#[test]
fn an_approval_that_is_asked_again_lower_down_is_another_prompt() {
    let first = inline("copied\n? Overwrite?\n❯ Yes\n  No\n  Yes to all\n");
    let mut second = first.clone();
    second.screen.scrolled += 2;
    let seen = watch([(0, first), (10, second)]);
    assert_ne!(seen[0].prompt.as_ref().unwrap().id, seen[1].prompt.as_ref().unwrap().id);
}
