//! What the search box looks through.

use model::Pane;

use crate::display::low_context;

/// Gives a Greek sigma the same form at the end of a word as inside one, so that the start of a word
/// finds the word.
pub fn lower_case(text: &str) -> String {
    text.to_lowercase().replace('ς', "σ")
}

/// Whether each of `words`, in [`lower_case`], stands somewhere in the pane's row or page.
pub fn mentions(pane: &Pane, preview: &[String], words: &[&str]) -> bool {
    let mut text = format!("{} {}", pane.team_status(), pane.agent_name().unwrap_or_default());
    let mut add =
        |parts: &mut dyn Iterator<Item = &String>| parts.for_each(|part| text.extend(["\n", part]));
    let Pane { target, window_name, command, path, title, reason, machine, .. } = pane;
    add(&mut [target, window_name, command, path, title, reason, machine].into_iter());
    add(&mut pane.task.iter().chain(&pane.activity).chain(&pane.tags).chain(preview));
    add(&mut pane.git.iter().flat_map(|git| [&git.branch, &git.repository]));
    add(&mut pane.progress.iter().map(|progress| &progress.label));
    add(&mut pane.notice.iter().flat_map(|notice| [&notice.title, &notice.subtitle, &notice.body]));
    add(&mut pane.scheduled.iter().map(|reply| &reply.text));
    if let Some(team) = &pane.team {
        add(&mut team.in_process.iter().map(|member| &member.name).chain([&team.member]));
    }
    if let Some(prompt) = &pane.prompt {
        add(&mut prompt.detail.iter().chain([&prompt.question]));
        add(&mut prompt
            .options
            .iter()
            .flat_map(|choice| choice.description.iter().chain([&choice.label])));
    }
    if let Some(turn) = &pane.last_turn {
        add(&mut [&turn.request, &turn.answer, &turn.summary()].into_iter());
        add(&mut turn.files.iter().map(|file| &file.path));
    }
    text.extend(pane.ports.iter().map(|port| format!("\n:{port}")));
    text.extend(low_context(pane).map(|words| format!("\n{words}")));
    let marks = [(pane.unread, "\nunread"), (pane.question, "\nquestion"), (pane.muted, "\nmuted")];
    text.extend(marks.into_iter().filter(|(is, _)| *is).map(|(_, word)| word));
    let text = lower_case(&text);
    words.iter().all(|word| text.contains(word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_mark_on_a_card_finds_only_the_panes_that_have_it() {
        let time = model::Timestamp(0);
        let plain = json!({
            "id": "%1", "uid": "", "job": "", "machine": "", "target": "", "session": "",
            "windowIndex": "0", "windowName": "", "paneIndex": "0", "command": "", "path": "",
            "active": true, "dead": false, "pid": 1, "title": "", "width": 80, "height": 24,
            "status": "idle", "reason": "", "since": time, "updatedAt": time, "tags": [],
            "question": false, "acceptsText": true, "preview": [], "usage": {"contextLeft": 90},
        });
        for (field, value, word) in [
            ("muted", json!(true), "muted"),
            ("usage", json!({"contextLeft": 8}), "context"),
            ("scheduled", json!([{"id": "1", "text": "Deploy it"}]), "deploy"),
        ] {
            let mut marked = plain.clone();
            marked[field] = value;
            let is_found = |pane| mentions(&serde_json::from_value(pane).unwrap(), &[], &[word]);
            assert_eq!([plain.clone(), marked].map(is_found), [false, true], "{word}");
        }
    }
}
