//! Turns conversations and diffs into HTML on the server, so that the browser needs no parser.
//!
//! Every tag and attribute name is a literal in this crate. Whatever came from an agent or a
//! repository passes through `escape`, and can only be text.

mod changes;
mod conversation;
mod diff;
mod escape;
mod markdown;

pub use self::{
    changes::{changed_file, changes, file_key},
    conversation::{first_message, message, remark},
};

#[cfg(test)]
mod tests {
    use model::{
        Area, Change, ChangedFile, Changes, Diff, InputFormat, Message, Role, Tone, ToolCall,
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
    ];

    fn everywhere(text: &str) -> String {
        let said = |role, tool| {
            message(&Message { at: 0, role, tone: Tone::Normal, text: text.into(), tool }, true)
        };
        let called = [InputFormat::Text, InputFormat::Diff, InputFormat::Markdown].map(|format| {
            let (name, input, output) = (text.into(), text.into(), Some(text.into()));
            said(Role::Tool, Some(ToolCall { name, input, format, output }))
        });
        let given = || Some(text.to_owned());
        let (area, change, path) = (Area::Staged, Change::Renamed, text.into());
        let file = ChangedFile { path, area, change, from: given(), added: None, removed: None };
        let all = Changes { root: given(), branch: given(), files: vec![file; 3], more: false };
        let diff = Diff { text: text.into(), summary: given() };
        let first = first_message(&model::FirstMessage { text: text.into(), failure: given() });
        let rest = [changes(&all), changed_file(&all, 1, &diff), remark(text), first];
        [said(Role::User, None), said(Role::Assistant, None), called.concat(), rest.concat()]
            .concat()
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
                prop_assert!(!tag.starts_with("img") && !tag.starts_with('!'), "{tag}");
                prop_assert!(!tag.starts_with("a ") || tag.starts_with("a href=\"https://"), "{tag}");
            }
            prop_assert_eq!(html.matches("<pre").count(), html.matches("</pre>").count());
        }
    }
}
