//! Every recording gets its expected status on first sight, whichever signal is missing.

use detect::{Evidence, Verdict, recording::Recording};
use model::{Line, Status};

use crate::fixtures::*;

pub fn mistake(recording: &Recording, verdict: &Verdict) -> Option<String> {
    let options = verdict.prompt.iter().flat_map(|prompt| &prompt.options);
    let labels: Vec<_> = options.map(|option| option.label.as_str()).collect();
    // A trailing key, such as "(y)", is left off.
    let same = |(want, got): (&String, &&str)| {
        want == got || want.rsplit_once(" (").is_some_and(|(label, _)| label == *got)
    };
    let right_options = recording.options.is_empty()
        || labels.len() == recording.options.len()
            && recording.options.iter().zip(&labels).all(same);
    let right = verdict.status == recording.expected && right_options;
    (!right).then(|| format!("{} by {} {labels:?}", verdict.status, verdict.rule))
}

fn agents() -> impl Iterator<Item = &'static (String, Recording)> {
    ALL.iter().filter(|(_, recording)| recording.agent != "shell" && !recording.ambiguous)
}

/// Fails unless the recordings that `vary` gets wrong are exactly `known`.
fn score(known: &[&str], vary: impl Fn(&mut Evidence)) {
    let mut wrong = Vec::new();
    for (name, recording) in agents() {
        let mut evidence = evidence(recording);
        vary(&mut evidence);
        let verdict = first_sight(&evidence);
        let is_running_agent = recording.command != "bash" && !name.contains("exec");
        let agent = verdict.agent.as_ref().map(|agent| agent.id.clone());
        let misnamed = is_running_agent && agent.as_ref() != Some(&recording.agent);
        let mistake = mistake(recording, &verdict).or(misnamed.then(|| format!("{agent:?}")));
        if mistake.is_some() != known.contains(&name.as_str()) {
            wrong.push(format!("{name}: {mistake:?}"));
        }
    }
    assert!(agents().count() > 250);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_agent_screen_gets_its_status_and_options() {
    score(&[], |_| {});
}

#[test]
fn an_agent_is_read_without_its_process_name_or_title() {
    score(&[], behind_ssh);
}

#[test]
fn an_agent_is_read_without_styles_either() {
    // Only colour tells these errors from a message, and shows which of Crush's buttons is
    // selected.
    let by_colour = ["opencode-error-400", "kilo-error", "crush-error", "crush-approval"];
    let known = by_colour.map(|name| ["120x40", "80x24"].map(|size| format!("{name}-{size}")));
    score(&known.iter().flatten().map(String::as_str).collect::<Vec<_>>(), |evidence| {
        behind_ssh(evidence);
        evidence.screen.rows.iter_mut().for_each(|row| *row = Line::plain(&row.text()));
    });
}

#[test]
fn every_shell_screen_gets_its_status_with_and_without_proc() {
    let mut wrong = Vec::new();
    let shells = ALL
        .iter()
        .filter(|(name, r)| r.agent == "shell" && !r.ambiguous && !name.starts_with("dead"));
    for (name, recording) in shells {
        let is = |part: &str| name.contains(part);
        let blocked = recording.expected == Status::Waiting;
        let raw =
            is("npm-init") || is("fish-read") || !blocked && recording.expected != Status::Running;
        for reading in [Some(blocked), None] {
            let command = if is("script") {
                "bash deploy.sh"
            } else if is("pager") {
                "less"
            } else {
                &recording.command
            };
            let evidence = Evidence {
                foreground: job(command, reading.filter(|_| !raw)),
                tty: if raw { RAW } else { COOKED },
                ..evidence(recording)
            };
            wrong.extend(
                mistake(recording, &first_sight(&evidence))
                    .map(|m| format!("{name} {reading:?}: {m}")),
            );
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
