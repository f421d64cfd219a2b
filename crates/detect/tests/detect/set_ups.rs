//! People's own languages, prompts and editors.

use detect::{
    AgentSession, AgentState, Process,
    plan::{Move, Plan},
};
use model::{Answer, ChoiceRole, PromptKind, Status::*};

use crate::fixtures::*;

fn labels(verdict: &detect::Verdict) -> Vec<&str> {
    verdict
        .prompt
        .iter()
        .flat_map(|prompt| &prompt.options)
        .map(|option| option.label.as_str())
        .collect()
}

#[test]
fn a_program_that_reads_after_some_words_is_asking_in_any_language() {
    for question in ["继续吗？", "名前", "Продолжить", "هل تريد المتابعة؟", "Name"]
    {
        let mut asking = printed("python3 ask.py", COOKED, Some(true), question);
        asking.screen.cursor.0 = unicode_width::UnicodeWidthStr::width(question) as u16;
        assert_eq!(first_sight(&asking).reason, question);
    }
    let mut without_proc = printed("python3 ask.py", COOKED, None, "继续吗？");
    without_proc.screen.cursor.0 = 8;
    assert_eq!(first_sight(&without_proc).status, Waiting);
    assert_eq!(first_sight(&printed("cat", COOKED, Some(true), "half a line")).status, Running);
}

#[test]
fn a_prompts_first_line_is_not_the_commands_last() {
    for first in ["shop", "~", "root in 🌐 box in shop on  main [?] via 🐍 v3.11", "…/shop  main"]
    {
        let text = format!(
            "\n{first}\n❯ python3 -c '1/0'\nZeroDivisionError: division by zero\n\n{first}\n❯ "
        );
        for text in [text.replace('❯', "⬢ [Docker] ❯"), text] {
            assert_eq!(first_sight(&printed("zsh", RAW, None, &text)).status, Failed, "{text}");
        }
    }
}

#[test]
fn a_prompt_that_turns_red_is_a_failure_and_one_that_is_always_red_is_not() {
    for (before, status) in [(32, Failed), (31, Idle)] {
        let mut shell = printed("zsh", RAW, None, "❯ false\n❯ ");
        shell.screen.rows =
            tmux::ansi::parse(&format!("\x1b[{before}m❯\x1b[0m false\n\x1b[31m❯\n"));
        assert_eq!(first_sight(&shell).status, status);
    }
}

#[test]
fn select_has_buttons_in_every_round_and_gets_enter() {
    let command = "select x in red green; do echo $x; done";
    for (shell, tty, text) in [
        ("zsh", RAW, format!("box% {command}\n1) red    2) green\n?# ")),
        ("zsh", RAW, format!("box% {command}\n1) red    2) green\n?# 1\nred\n?# ")),
        ("bash", COOKED, format!("me@box:~$ {command}\n1) red\n2) green\n#? 1\nred\n#? ")),
        ("bash", COOKED, format!("me@box:~$ {command}\n1) red\n2) green\nPick: 1\nred\nPick: ")),
    ] {
        let verdict = first_sight(&printed(shell, tty, None, &text));
        assert_eq!(labels(&verdict), ["red", "green"], "{text}");
        let dialog = verdict.dialog.unwrap();
        let mut plan = Plan::new(&dialog, &Answer { choices: vec![1], text: None }).unwrap();
        assert!(plan.next(&dialog) == Ok(Move::Line("2".into())), "{text}");
    }
}

#[test]
fn a_question_about_a_password_is_no_password() {
    for tty in [COOKED, RAW] {
        let verdict =
            first_sight(&printed("bash a.sh", tty, None, "Reset password for bob? [y/N]: "));
        assert_eq!(labels(&verdict), ["Yes", "No"]);
    }
    let echoed = first_sight(&printed("bash a.sh", COOKED, Some(true), "Name of the token: "));
    assert_eq!(echoed.prompt.unwrap().kind, PromptKind::Text);
}

#[test]
fn a_loop_is_named_by_the_command_in_it() {
    let text = "$ for i in 1 2; do sleep 5; done\n^C\n$ ";
    assert_eq!(first_sight(&printed("bash", RAW, None, text)).reason, "sleep 5 interrupted");
}

#[test]
fn an_agent_in_an_editors_terminal_is_known_by_its_status_file() {
    let mut editor = printed("nvim", RAW, None, "~\n~");
    let claude = Process { pid: 7, argv: vec!["claude".into()] };
    editor.foreground.as_mut().unwrap().nested.push(claude);
    editor.agent_session = Some(AgentSession { pid: 7, ..Default::default() });
    editor.reports.status_file = Some(AgentState::Waiting);
    let verdict = first_sight(&editor);
    assert_eq!((verdict.status, &*verdict.reason), (Waiting, "Claude needs an answer in nvim"));
    assert!(verdict.prompt.is_none() && !verdict.accepts_text);
}

#[test]
fn yes_to_an_api_key_is_for_good() {
    let prompt = first_sight(&recorded("claude-start-api-key-80x24")).prompt.unwrap();
    assert_eq!(prompt.options[0].role, ChoiceRole::Always);
}

#[test]
fn a_pane_too_low_for_the_command_still_shows_it() {
    let prompt = first_sight(&recorded("gemini-approve-cut-80x11")).prompt.unwrap();
    assert_eq!(prompt.detail.as_deref(), Some("touch deploy.lock && echo locked"));
}

#[test]
fn a_turn_that_has_scrolled_off_a_low_pane_is_read_from_its_history() {
    let whole = detect::Evidence { command: "gemini".into(), ..recorded("gemini-error-400-80x24") };
    let mut low = whole.clone();
    let start =
        low.screen.rows.iter().rposition(|row| row.text().contains("for shortcuts")).unwrap();
    low.screen.rows.drain(..start);
    (low.screen.scrolled, low.screen.cursor.1) = (start as u32, 0);
    let mut tracker = detect::Tracker::default();
    assert!(tracker.observe(&RULES, &low).wants_history);
    let with_history = detect::Evidence { history: Some(whole.screen.rows), ..low.clone() };
    for evidence in [with_history, low] {
        let verdict = tracker.observe(&RULES, &evidence);
        assert_eq!((verdict.status, verdict.wants_history), (Failed, false));
    }
}

#[test]
fn a_page_of_figures_is_named_by_its_tab_and_asks_nothing() {
    let verdict = first_sight(&recorded("claude-usage-80x24"));
    assert_eq!(
        (verdict.status, &*verdict.reason, verdict.accepts_text),
        (Idle, "shows Usage", false)
    );
}

#[test]
fn ticks_are_submitted_on_the_submit_row_though_an_option_follows_it() {
    let dialog = first_sight(&recorded("claude-2.1.100-ask-multi-80x24")).dialog.unwrap();
    let mut plan = Plan::new(&dialog, &Answer { choices: Vec::new(), text: None }).unwrap();
    assert!(plan.next(&dialog) == Ok(Move::Prepare(model::NamedKey::Down.into())));
}
