//! The general reading, on programs that have no profile, and on the six agents that use this
//! reading with their profiles switched off.

use std::{sync::LazyLock, time::Duration};

use detect::{
    Evidence, Rules, Tracker, Verdict,
    plan::{Move, Plan},
};
use model::{Answer, Line, NamedKey, PromptKind, Status, Status::*};

use crate::{fixtures::*, score::mistake};

const SIX: [&str; 6] = ["aider", "cline", "copilot", "crush", "kilo", "qwen"];

/// OpenCode's profile is switched off too, because that profile would read its fork Kilo.
static WITHOUT: LazyLock<Rules> = LazyLock::new(|| {
    let off = format!("format = 1\noff = {:?}", [&SIX[..], &["opencode"]].concat());
    Rules::with_overrides("rules.toml", &off).unwrap()
});

/// A recording as the screen of a program that we have never heard of.
fn unknown(name: &str) -> Evidence {
    let (command, foreground) = ("node".into(), job("node /opt/new-agent", None));
    Evidence { command, foreground, ..recorded(name) }
}

/// Looks at each screen at its time, in tenths of a second.
pub fn watch(looks: impl IntoIterator<Item = (u64, Evidence)>) -> Vec<Verdict> {
    let (mut tracker, mut changed) = (Tracker::default(), (0, Vec::new()));
    let look = |(time, evidence): (u64, Evidence)| {
        if changed.1 != evidence.screen.rows {
            changed = (time, evidence.screen.rows.clone());
        }
        let [clock, quiet_for] =
            [time, time - changed.0].map(|tenths| Duration::from_millis(tenths * 100));
        tracker.observe(&WITHOUT, &Evidence { clock, quiet_for, ..evidence })
    };
    looks.into_iter().map(look).collect()
}

pub fn statuses(looks: impl IntoIterator<Item = (u64, Evidence)>) -> Vec<Status> {
    watch(looks).iter().map(|verdict| verdict.status).collect()
}

/// A full-screen program that shows `text`, with a `|` where its cursor is.
pub fn drawn(text: &str) -> Evidence {
    let mut evidence = printed("new-agent", RAW, None, &text.replace('|', ""));
    let caret = text
        .split('\n')
        .enumerate()
        .find_map(|(row, line)| Some((line.chars().position(|c| c == '|')? as u16, row as u16)));
    let screen = &mut evidence.screen;
    (screen.cursor, screen.cursor_visible) = (caret.unwrap_or_default(), caret.is_some());
    screen.rows.resize(24, Line::default());
    screen.alternate = true;
    evidence
}

pub fn chat(transcript: &str, draft: &str, footer: &str) -> Evidence {
    let rule = "─".repeat(60);
    drawn(&format!("{transcript}\n\n{rule}\n> {draft}|\n{rule}\n{footer}"))
}

pub fn labels(verdict: &Verdict) -> Vec<String> {
    verdict
        .prompt
        .iter()
        .flat_map(|prompt| &prompt.options)
        .map(|option| option.label.clone())
        .collect()
}

#[test]
fn one_screen_of_an_unknown_agent_gives_its_status_options_and_draft() {
    let of_the_six = ALL.iter().filter(|(_, recording)| SIX.contains(&recording.agent.as_str()));
    let mut wrong = Vec::new();
    for (name, recording) in of_the_six.chain(GENERAL.iter()) {
        let verdict = Tracker::default().observe(&WITHOUT, &unknown(name));
        let draft = name.ends_with("-draft").then_some(match &*recording.agent {
            "cecli" | "omp" | "ra-aid" => "half a thought",
            _ => "look for a while",
        });
        // These two agents mark a message only by its colour, so a turn is known only by watching
        // it.
        let needs_history = name.starts_with(['p', 'c'])
            && matches!(recording.expected, Done | Failed)
            && ["pi", "cn"].contains(&&*recording.agent);
        let mistake = mistake(recording, &verdict).filter(|_| !needs_history);
        let is_right = verdict.agent.is_none() && verdict.draft.as_deref() == draft;
        if mistake.is_some() || !is_right {
            wrong.push(format!(
                "{name}: {mistake:?} {:?} {:?}",
                verdict.draft,
                verdict.agent.map(|agent| agent.id.clone())
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_unknown_agent_is_followed_through_five_states() {
    let six = SIX.map(|agent| (agent, "-80x24"));
    for (agent, size) in six.into_iter().chain([("cn", ""), ("vibe", "")]) {
        let screens = ["idle", "working", "done", "approval", "error"]
            .map(|state| unknown(&format!("{agent}-{state}{size}")));
        let looks = screens.into_iter().zip(0..).flat_map(|(screen, step)| {
            let later = if step == 1 { 10 } else { 50 };
            [(step * 100, screen.clone()), (step * 100 + later, screen)]
        });
        let settled: Vec<_> = statuses(looks).into_iter().skip(1).step_by(2).collect();
        assert_eq!(settled, [Idle, Running, Done, Waiting, Failed], "{agent}");
    }
}

#[test]
fn a_dialog_like_a_known_agents_names_it_only_until_another_input_box_shows() {
    let other = chat("Hello", "", "");
    let seen =
        watch([(0, unknown("gemini-approve-command-80x24")), (100, other.clone()), (150, other)]);
    assert_eq!(seen[0].agent.as_ref().unwrap().id, "gemini");
    assert!(seen[2].agent.is_none() && seen[2].accepts_text, "{:?}", seen[2]);
}

#[test]
fn an_approval_shows_its_command_and_takes_no_text() {
    let all = ALL.iter().chain(GENERAL.iter());
    let is_general = |agent: &str| GENERAL.iter().any(|(_, recording)| recording.agent == agent);
    let own = |agent: &str| SIX.contains(&agent) || is_general(agent);
    for (name, recording) in
        all.filter(|(name, recording)| name.contains("approval") && own(&recording.agent))
    {
        let with_profile = first_sight(&recorded(name));
        if SIX.contains(&&*recording.agent) && !name.contains("long") {
            assert_eq!(
                with_profile.reason, "asks to run: touch deploy.lock && echo locked",
                "{name}"
            );
        }
        for verdict in [with_profile, Tracker::default().observe(&WITHOUT, &unknown(name))] {
            let prompt = verdict.prompt.expect(name);
            let shown =
                prompt.detail.unwrap_or_default().contains("touch deploy.lock && echo locked");
            assert!(if name.contains("long") { prompt.truncated } else { shown }, "{name}");
            let asks_on_a_line = ["aider", "interpreter"].contains(&&*recording.agent);
            assert!(!verdict.accepts_text || asks_on_a_line, "{name}");
        }
    }
}

#[test]
fn each_shape_of_menu_gets_the_keys_that_it_takes() {
    let (prepare, enter) =
        (|key: NamedKey| Move::Prepare(key.into()), Move::Commit(NamedKey::Enter.into()));
    for (name, choice, expected) in [
        ("cline-approval-80x24", 1, Move::Commit('n'.into())),
        ("copilot-approval-80x24", 1, prepare(NamedKey::Down)),
        ("copilot-approval-80x24", 2, Move::Commit(NamedKey::Escape.into())),
        ("cecli-approval", 1, Move::Commit('n'.into())),
        ("letta-approval", 2, Move::Commit(NamedKey::Escape.into())),
        ("questionary-rawselect", 2, Move::Prepare('3'.into())),
        ("crush-approval-80x24", 0, enter.clone()),
        ("crush-approval-80x24", 2, prepare(NamedKey::Right)),
        ("aider-approval-80x24", 1, Move::Word("n".into())),
        ("vibe-approval", 3, prepare(NamedKey::Down)),
        ("clack-confirm", 1, prepare(NamedKey::Right)),
        ("clack-multi", 0, prepare(NamedKey::Space)),
        ("inquirer-checkbox", 1, prepare(NamedKey::Down)),
        ("inquirer-rawlist", 1, Move::Word("2".into())),
        ("questionary-checkbox", 0, prepare(NamedKey::Space)),
        ("questionary-select", 0, enter),
    ] {
        let dialog = Tracker::default().observe(&WITHOUT, &unknown(name)).dialog.expect(name);
        let mut plan = Plan::new(&dialog, &Answer { choices: vec![choice], text: None }).unwrap();
        assert!(plan.next(&dialog) == Ok(expected), "{name}");
    }
}

#[test]
fn a_librarys_field_is_text_or_a_secret() {
    for (name, _) in GENERAL.iter() {
        let kind = match name.rsplit('-').next() {
            Some("text" | "input") => PromptKind::Text,
            Some("password") => PromptKind::Secret,
            _ => continue,
        };
        assert_eq!(first_sight(&unknown(name)).prompt.expect(name).kind, kind, "{name}");
    }
}

#[test]
fn options_are_read_in_other_shapes_too() {
    for (text, expected) in [
        ("Run it?\n\n  rm -r build\n\n[y] Approve [n] Deny", &["Approve", "Deny"][..]),
        ("Run it?\n\n(y) Yes  (n) No  (a) Always", &["Yes", "No", "Always"]),
        ("Run it?\n\n[y] Allow\n[n] Deny\n\nmodel · ~/shop", &["Allow", "Deny"]),
        ("rm -r build\n\nRun it? (y/n)\n\nmodel · ~/shop", &["Yes", "No"]),
        ("Run it?\n\n ▶ Allow   Deny", &["Allow", "Deny"]),
        ("Which?\nUse arrow keys\n » Red\n   Green", &["Red", "Green"]),
        ("Which?\n (•) Red\n ( ) Green\n\nenter to select", &["Red", "Green"]),
        ("Which?\n\n* Red\n  Green", &["Red", "Green"]),
        ("Go on?\n ❯ 1. Yes\n  2.Yes, always\n   3. No", &["Yes", "Yes, always", "No"]),
    ] {
        assert_eq!(labels(&first_sight(&drawn(text))), expected, "{text}");
    }
}

#[test]
fn a_menu_that_is_read_only_in_part_waits_without_buttons() {
    for screen in [
        unknown("clack-long"),
        drawn("Go on?\n ❯ 2. Yes, always\n   3. No\n\nenter to select"),
        drawn("Run rm -r build?\n\n   Allow    Deny\n\nenter to confirm"),
    ] {
        let verdict = first_sight(&screen);
        let seen = (verdict.status, verdict.prompt, verdict.accepts_text);
        assert_eq!(seen, (Waiting, None, false), "{}", Line::join(&screen.screen.rows));
    }
}

#[test]
fn a_dialog_that_an_unknown_agent_quotes_is_no_prompt() {
    let waiting =
        ALL.iter().chain(GENERAL.iter()).filter(|(_, recording)| recording.expected == Waiting);
    for (name, recording) in waiting {
        let quoted: String = recording
            .screen
            .trim_end()
            .lines()
            .map(|line| format!("\n    {}", line.replace('|', "")))
            .collect();
        let mut screen = chat(&format!("> show it\n{quoted}"), "", "model · ~/shop");
        screen.screen.rows =
            printed("", RAW, None, &format!("> show it\n{quoted}\n\n{0}\n>\n{0}", "─".repeat(60)))
                .screen
                .rows;
        screen.screen.width = 250;
        let verdict = first_sight(&screen);
        assert!(verdict.status != Waiting && verdict.accepts_text, "{name}: {}", verdict.rule);
    }
}

#[test]
fn sustained_change_is_work_and_stillness_after_it_is_an_end() {
    for (last, end) in [("It is all in order.", Done), ("Error: no credit", Failed)] {
        let rest = [(0, chat("Hello", "", "")), (50, chat("Hello", "", ""))];
        let words = ["one", "one two", "one two three", "one two three four"];
        let work = words.iter().zip(0..).map(|(words, at)| (60 + 5 * at, chat(words, "", "")));
        let ended = [80, 95, 120].map(|time| (time, chat(&format!("one\n\n{last}"), "", "")));
        let seen = statuses(rest.into_iter().chain(work).chain(ended));
        assert_eq!(seen, [Idle, Idle, Idle, Idle, Running, Running, Running, Running, end]);
    }
}

#[test]
fn a_message_with_nothing_after_it_is_being_worked_on() {
    let (sent, answered) = (chat("fix it", "", ""), chat("fix it\n\nIt is fixed.", "", ""));
    let looks = [
        (0, chat("", "fix it", "")),
        (5, sent.clone()),
        (200, sent),
        (210, answered.clone()),
        (250, answered),
    ];
    assert_eq!(statuses(looks), [Idle, Running, Running, Running, Done]);
}

#[test]
fn typing_a_clock_a_logo_and_starting_up_are_no_turn() {
    let frames: [fn(usize) -> Evidence; 4] = [
        // The draft is erased now and then.
        |at| chat("Hello", &"word ".repeat(at % 8), ""),
        |at| chat("Hello", "", &format!("12:00:{at:02}")),
        |at| chat(&format!("{}\n\nHello", "⢸⣀".repeat(at + 1)), "", ""),
        |at| {
            if at == 0 {
                drawn("")
            } else {
                chat(if at < 8 { "⠙ Connecting…" } else { "Welcome back." }, "", "")
            }
        },
    ];
    for (kind, frame) in frames.into_iter().enumerate() {
        let seen = statuses((0..20).map(|at| (5 * at as u64, frame(at))));
        assert!(!seen.contains(&Done) && seen.last() == Some(&Idle), "{kind}: {seen:?}");
        assert!(kind == 3 || !seen.contains(&Running), "{kind}: {seen:?}");
    }
}

#[test]
fn monitors_editors_and_log_viewers_stay_idle_even_behind_ssh() {
    let frames: [fn(&str) -> String; 4] = [
        |word| format!("Load average: 0.1\n1 root {word}\nF9Kill F10Quit"),
        |word| format!("> {word}|\n~\n~\n-- INSERT --"),
        |word| format!("10:00:01 up\n10:00:02 {word}\n10:00:03 Error: {word}"),
        |word| format!("pods\nweb {word}\n\n<q> quit"),
    ];
    for frame in frames {
        let looks = (0..30).map(|at| {
            let mut screen = drawn(&frame(&"x".repeat(at.min(15))));
            behind_ssh(&mut screen);
            (5 * at as u64, screen)
        });
        assert!(statuses(looks).iter().all(|status| *status == Idle), "{}", frame(""));
    }
}

#[test]
fn a_box_with_one_side_and_a_drawn_cursor_is_found_under_its_label() {
    let screen = |transcript: &str, draft: &str| {
        let mut screen =
            drawn(&format!("Welcome\n\n{transcript}What next?\n\n┃ {draft}\n\nnormal mode"));
        let row = screen.screen.rows.iter().rposition(|row| row.text().starts_with('┃')).unwrap();
        screen.screen.carets = (0..24).map(|at| (at == row).then_some(2 + draft.len())).collect();
        screen
    };
    let failed = screen("┃ fix it\n\nError: no credit\n\n", "");
    let seen = watch([
        (0, screen("", "")),
        (50, screen("", "fix it")),
        (60, failed.clone()),
        (120, failed),
    ]);
    assert_eq!((seen[1].draft.as_deref(), seen[3].status), (Some("fix it"), Failed));
}

#[test]
fn the_field_that_a_refusal_opens_is_no_input_box() {
    let field = "┃  △ Reject permission\n┃  Tell Kilo what to do differently\n┃\n┃  |\n┃  enter confirm  esc cancel";
    for command in ["kilo", "new-agent"] {
        let verdict = first_sight(&Evidence { command: command.into(), ..drawn(field) });
        assert!(verdict.status == Waiting && !verdict.accepts_text, "{command}");
        assert!(verdict.dialog.unwrap().is_empty_reason_field());
    }
}

#[test]
fn a_menu_that_is_caught_between_erasing_and_drawing_is_still_the_same_prompt() {
    let id = |verdict: &Verdict| verdict.prompt.as_ref().map(|prompt| prompt.id.clone());
    for name in ["clack-multi", "clack-select", "inquirer-checkbox", "questionary-select"] {
        let whole = unknown(name);
        let is_text = |row: &Line| !row.text().trim().is_empty();
        let last = whole.screen.rows.iter().rposition(is_text).unwrap();
        for row in (0..=last).filter(|row| is_text(&whole.screen.rows[*row])) {
            for rows in [row..=row, row..=last] {
                let mut erased = whole.clone();
                erased.screen.cursor = (0, row as u16);
                erased.screen.rows[rows.clone()].fill(Line::default());
                let seen = watch([(0, whole.clone()), (10, erased), (11, whole.clone())]);
                assert!(seen[1].dialog.is_none() && !seen[1].accepts_text, "{name} {rows:?}");
                assert!(id(&seen[0]).is_some(), "{name}");
                assert!(seen.iter().all(|verdict| id(verdict) == id(&seen[0])), "{name} {rows:?}");
            }
            let mut moved = whole.clone();
            moved.screen.cursor = (0, row as u16);
            let seen = watch([(0, whole.clone()), (10, moved), (11, whole.clone())]);
            assert_eq!(id(&seen[2]), id(&seen[0]), "{name}, with the cursor in row {row}");
        }

        let mut gone = whole.clone();
        gone.screen.rows.fill(Line::default());
        let seen = watch([(0, whole.clone()), (10, gone.clone()), (13, gone), (14, whole)]);
        assert_eq!(id(&seen[2]), None, "{name} stayed erased");
        assert_ne!(id(&seen[3]), id(&seen[0]), "{name} was asked again");
    }
}
