//! Turns conversations, diffs and files into HTML on the server, so that the browser needs no
//! parser.
//!
//! All HTML is written in `maud` templates, which escape every value. So text from an agent or a
//! repository stays text, and never becomes a tag or an attribute.

mod address;
mod changed_file;
mod changes;
mod colour;
mod context;
mod conversation;
mod diff;
mod files;
mod inside;
mod lost;
mod markdown;
mod named;
mod parts;
mod receipt;
mod text;
mod turn;
mod words;

use maud::{Markup, html};

pub use self::{
    address::{Address, View},
    changed_file::changed_file,
    changes::{changes, commit_choice},
    context::Context,
    conversation::{first_message, message, remark},
    files::{file, folder},
    inside::{inside, inside_heading, subagent},
    lost::{lost_agents, start_anyway},
    named::{named_files, named_image, named_plan},
    receipt::{earlier_receipt, last_receipt},
    turn::{undo_label, undo_preview},
};

/// Says `why` an address has nothing to show, under links to other views.
pub fn nothing(address: &Address, why: &str) -> Markup {
    let links = match address.view {
        View::Files => files::bar(address, address.file.as_deref().unwrap_or_default()),
        View::Subagent => Markup::default(),
        _ => changes::scopes(&Address { base: None, ..address.clone() }),
    };
    html! { (links) (parts::note(&parts::sentence(why))) }
}

#[cfg(test)]
mod tests {
    use model::{
        Area, Change, ChangedFile, Changes, Commit, Diff, Direction, EditedFile, FileEffect,
        InputFormat, LeftFile, ListedTurn, Message, Role, Scope, Timestamp, Tone, ToolCall, Turn,
        TurnHeading, UndoPreview,
        files::{Content, File, Folder},
    };
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const PIECES: &[&str] = &[
        "<evil>",
        "<evil ",
        "</pre>",
        "\" evil=\"",
        "' evil='",
        "&lt;evil&gt;",
        "<!--",
        "[a](",
        "![a](",
        "javascript:evil",
        "https://a.example/",
        ")",
        "<",
        ">",
        "```",
        "`",
        "\n",
        "\n\n",
        "|a|\n|-|\n|",
        "- [x] ",
        "# ",
        "@@ -1 +1 @@",
        "+",
        " ",
        "/",
        "[a]: ",
        "[a]",
        "\u{202e}",
        ".png",
        ".md",
        "```js\n",
    ];

    fn everywhere(text: &str) -> String {
        let pane = "%4".parse().unwrap();
        let context = Context::of_conversation(&pane, text);
        let said = |role, tool| {
            message(
                &Message { tool, ..Message::new(0, role, Tone::Normal, text.into()) },
                true,
                &context,
            )
        };
        let called = [InputFormat::Text, InputFormat::Diff, InputFormat::Markdown].map(|format| {
            let (name, input, output) = (text.into(), text.into(), Some(text.into()));
            said(
                Role::Tool,
                Some(ToolCall {
                    name,
                    input,
                    format,
                    output,
                    status: None,
                    answers: vec![model::AnsweredQuestion {
                        question: text.into(),
                        answer: Some(text.into()),
                    }],
                    path: Some(text.into()),
                }),
            )
        });
        let given = || Some(text.to_owned());
        let (area, change, path) = (Area::Staged, Change::Renamed, text.into());
        let changed = ChangedFile {
            path,
            area,
            change,
            from: given(),
            added: None,
            removed: None,
            version: text.into(),
        };
        let commit =
            Commit { id: text.into(), subject: text.into(), author: text.into(), pushed: false };
        let all = Changes {
            root: given(),
            branch: given(),
            files: vec![changed.clone(); 3],
            base: given(),
            bases: vec![text.into()],
            commits: vec![commit],
            dirty_submodules: vec![text.into()],
            turn: Some(ListedTurn {
                id: given(),
                notes: vec![text.into()],
                ..ListedTurn::default()
            }),
            turns: vec![
                TurnHeading {
                    id: text.into(),
                    title: text.into(),
                    summary: text.into(),
                    ended_at: Timestamp(0)
                };
                2
            ],
            ..Changes::default()
        };
        let (notes, following) = (vec![text.into()], Some(changed.clone()));
        let diff = Diff {
            text: text.into(),
            summary: given(),
            notes,
            following,
            file: Some(changed),
            ..Diff::default()
        };
        let at =
            Address { scope: Some(Scope::Branch), base: given(), ..Address::of_file(&pane, text) };
        let opened = File {
            path: text.into(),
            size: 1,
            content: Content::Text { text: text.into(), next: None },
        };
        let listed = Folder { path: text.into(), entries: vec![text.into()], ..Folder::default() };
        let first = first_message(&model::FirstMessage { text: text.into(), failure: given() });
        let edited = EditedFile { path: text.into(), from: given(), ..EditedFile::default() };
        let turn =
            Turn { id: given(), files: vec![edited], notes: vec![text.into()], ..Turn::default() };
        let preview = UndoPreview {
            files: vec![FileEffect { path: text.into(), change }],
            done: vec![text.into()],
            left: vec![LeftFile { path: text.into(), reason: text.into() }],
            notes: vec![text.into()],
            not_covered: text.into(),
            obstacle: given(),
            ..UndoPreview::default()
        };
        let rest = [
            changes(&at, &all, None, true),
            commit_choice(&at, &all, &[text.into()].into()),
            changed_file(&at, &diff, true),
            earlier_receipt(&pane, &turn, text),
            undo_preview(&at, Direction::Undo, &preview),
            file(&at, &opened, 0),
            folder(&at, &listed),
            named_plan(&at, &opened),
            named_image(&at),
            nothing(&at, text),
            remark(text),
            first,
        ];
        let messages = [said(Role::User, None), said(Role::Assistant, None)];
        messages.into_iter().chain(called).chain(rest).map(String::from).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), cases: 1000, failure_persistence: None, ..Default::default() })]

        #[test]
        fn hostile_text_makes_no_tag_attribute_or_script_link(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 1..12),
        ) {
            let html = everywhere(&pieces.concat());
            for tag in html.split('<').skip(1) {
                let (tag, _) = tag.split_once('>').expect("every tag ends");
                let mut outside_values = tag.split('"').step_by(2);
                prop_assert!(!outside_values.any(|part| part.contains("evil")), "{tag}");
                prop_assert!(!tag.starts_with('!'), "{tag}");
                let is_ours = tag.starts_with("img src=\"/api/pane/file?paneId=%254");
                prop_assert!(!tag.starts_with("img") || is_ours, "{tag}");
                let is_safe = |url: &str| url.starts_with("https://") || url.starts_with("/pane/4?view=");
                prop_assert!(tag.split(" href=\"").skip(1).all(is_safe), "{tag}");
            }
            prop_assert_eq!(html.matches("<pre").count(), html.matches("</pre>").count());
        }
    }
}
