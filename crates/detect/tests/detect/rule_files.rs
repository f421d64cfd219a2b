//! A user's changes to the rules.

use detect::{AgentState, Evidence, Rules, Tracker, Verdict};
use model::Status;

use crate::fixtures::{COOKED, RAW, printed, recorded};

const RULE: &str =
    "[[rules]]\nid = 'claude.mine'\nin = 'last'\nmatch = '(Hello)'\nstatus = 'failed'\n";

fn judge(file: &str) -> (Status, String) {
    let rules = Rules::with_overrides("rules.toml", file).unwrap();
    let verdict = Tracker::default().observe(&rules, &recorded("claude-done-simple-80x24"));
    (verdict.status, verdict.rule)
}

#[test]
fn a_rule_can_be_added_or_switched_off_and_a_pattern_replaced() {
    let added = format!("format = 1\n{RULE}");
    assert_eq!(judge(&added), (Status::Failed, "claude.mine".into()));
    assert_eq!(judge(&format!("\u{feff}{}", added.replace('\n', "\r\n"))), judge(&added));
    assert_eq!(judge("format = 1\noff = ['claude.finished']").1, "agent.answered");
    assert_eq!(judge("format = 1\n[patterns]\n'claude.input' = '^%'").1, "agent.unread");
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    for (file, line, cause) in [
        ("\nformat = 4".to_owned(), 2, "format = 1"),
        (RULE.to_owned(), 1, "format"),
        ("format = 1\noff = ['claude.gone']".into(), 2, "no rule claude.gone"),
        ("format = 1\n[patterns]\n'claude.inptu' = 'a'".into(), 3, "no pattern claude.inptu"),
        (format!("format = 1\n{}", RULE.replace("(Hello)", "(")), 5, "unclosed group"),
        (format!("format = 1\n{}", RULE.replace("last", "output")), 4, "can only be in"),
        (format!("format = 1\n{}", RULE.replace("claude.", "")), 3, "an id starts with"),
        (format!("format = 1\n{RULE}colour = 1"), 7, "colour"),
    ] {
        let error = Rules::with_overrides("rules.toml", &file).unwrap_err().to_string();
        assert!(
            error.starts_with(&format!("rules.toml, line {line}: ")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_users_profile_adds_a_fork_of_an_agent_in_a_few_lines() {
    let file = "format = 1\n[agent]\nid = 'fork'\nname = 'Fork'\nbased-on = 'opencode'\n\
                screen = 'opencode'\nkeys = { submit = 'alt+enter', stop = ['ctrl+c'] }";
    let rules = Rules::with_overrides("fork.toml", file).unwrap();
    let evidence = detect::Evidence { command: "fork".into(), ..recorded("opencode-done-80x24") };
    let verdict = Tracker::default().observe(&rules, &evidence);
    assert_eq!((&*verdict.agent.unwrap().name, &*verdict.rule), ("Fork", "fork.finished"));
    let keys = verdict.keys.unwrap();
    assert!(keys.submit.alt && keys.stop == [model::Keystroke::ctrl('c')]);

    for (wrong, cause) in [
        (file.replace("ctrl+c", "hyper+c"), "is no key"),
        (file.replace("on = 'opencode'", "on = 'gone'"), "no agent gone"),
        (file.replace("'fork'", "'shell'"), "can't be an agent's id"),
        (file.replace("name =", "nmae ="), "nmae"),
    ] {
        let error = Rules::with_overrides("fork.toml", &wrong).unwrap_err().to_string();
        assert!(error.starts_with("fork.toml, line ") && error.contains(cause), "{error}");
    }
}

/// Checks that a user's rule gives the same verdict with the id `builtin` as with any other id.
fn assert_id_is_only_shown(builtin: &str, file: impl Fn(&str) -> String, evidence: &Evidence) {
    let other = format!("{builtin}-of-mine");
    let [named_alike, named_otherwise] = [builtin, &other].map(|id| {
        let rules = Rules::with_overrides("rules.toml", &file(id)).unwrap();
        Verdict { rule: String::new(), ..Tracker::default().observe(&rules, evidence) }
    });
    assert_eq!(named_alike, named_otherwise, "{builtin}");
}

fn title_rule(id: &str, status: &str) -> String {
    format!(
        "[[rules]]\nid = '{id}'\nin = 'title'\nmatch = ''\nstatus = '{status}'\nreason = 'mine'"
    )
}

#[test]
fn a_programs_rule_with_the_id_of_a_builtin_verdict_steers_nothing() {
    for (id, status, evidence) in [
        ("program.running", "running", printed("bash", COOKED, None, "$ read line\nhalf")),
        ("program.full-screen", "idle", printed("tool", RAW, None, "⠹ Thinking…\n")),
        ("program.confirm", "waiting", printed("aider", RAW, None, "Hello.\n\nask> ")),
    ] {
        let file = |id: &str| format!("format = 1\n{}", title_rule(id, status));
        assert_id_is_only_shown(id, file, &evidence);
    }
}

#[test]
fn an_agents_rule_with_the_id_of_a_builtin_verdict_steers_nothing() {
    const PROFILE: &str = "format = 1\n[agent]\nid = 'agent'\nname = 'Agent'\n\
                           based-on = 'claude'\nscreen = 'claude'\nstatus-file = true";
    let mut evidence = recorded("claude-done-simple-80x24");
    (evidence.command, evidence.foreground) = ("agent".into(), None);
    evidence.reports.status_file = Some(AgentState::Waiting);
    // A low pane, in which a turn may have scrolled off.
    let screen = &mut evidence.screen;
    screen.rows.retain(|row| !row.is_blank());
    screen.rows.drain(..screen.rows.len().saturating_sub(8));
    (screen.alternate, screen.scrolled, screen.cursor.1) = (false, 16, 0);
    let file = |id: &str| format!("{PROFILE}\n{}", title_rule(id, "running"));
    for id in ["agent.page", "agent.ready", "agent.unread"] {
        assert_id_is_only_shown(id, file, &evidence);
    }

    evidence.reports.status_file = None;
    let rules = Rules::with_overrides("rules.toml", &file("agent.unread")).unwrap();
    let verdict = Tracker::default().observe(&rules, &evidence);
    assert_eq!((&*verdict.rule, verdict.is_unrecognized), ("agent.unread", false));
}
