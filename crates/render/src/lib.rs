//! Turns conversations, diffs and files into HTML on the server, so that the browser needs no
//! parser.
//!
//! All HTML is written in `maud` templates, which escape every value. So text from an agent or a
//! repository stays text, and never becomes a tag or an attribute.

mod calls;
mod colour;
mod context;
mod conversation;
mod diff;
mod document;
mod inside;
mod lost;
mod markdown;
mod named;
mod parts;
mod receipt;
mod text;
mod words;

pub use self::{
    calls::step,
    colour::free_unused_syntaxes,
    context::Context,
    conversation::{first_message, message, remark},
    diff::{changed_line_ends, diff_lines},
    document::{document, file_lines},
    inside::{inside, inside_heading, subagent_status},
    lost::{lost_agents, start_anyway},
    named::{named_files, named_image, named_plan},
    receipt::Receipts,
};

#[cfg(test)]
mod tests {
    use model::{
        ConversationImage, EditedFile, InputFormat, Message, Role, Tone, ToolCall, Turn,
        files::{Content, File},
        view::Address,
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
        "---\na: ",
        "\n---\n",
        "#",
    ];

    fn everywhere(text: &str) -> String {
        let pane = "%4".parse().unwrap();
        let (conversation, subagent, image) = (text.into(), Some(text.into()), String::new());
        let context = Context {
            prompt: Some(String::new()),
            images: Some(ConversationImage { conversation, subagent, image }),
            ..Context::in_folder(&pane, text)
        };
        let said = |role, tool| {
            let plain = Message::new(0, role, Tone::Normal, text.into());
            message(&Message { tool, images: vec![text.into()], ..plain }, &context)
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
        let at = Address::of_file(&pane, text);
        let opened = File {
            path: text.into(),
            size: 1,
            content: Content::Text { text: text.into(), next: None },
        };
        let first = first_message(&model::FirstMessage { text: text.into(), failure: given() });
        let edited = EditedFile { path: text.into(), from: given(), ..EditedFile::default() };
        let turn =
            Turn { id: given(), files: vec![edited], notes: vec![text.into()], ..Turn::default() };
        let rest = [
            Receipts { pane: &pane, folder: text, may_undo: true }.earlier(&turn),
            document(&pane, text, text),
            named_plan(&at, &opened),
            named_image(&at),
            remark(text),
            first,
        ];
        let messages = [said(Role::User, None), said(Role::Assistant, None)];
        let lines = diff_lines(text, text).into_iter().chain(file_lines(text, text.lines(), 0));
        let html = messages.into_iter().chain(called).chain(rest).map(String::from);
        html.chain(lines.map(|line| line.html)).collect()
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
                let is_ours = ["file", "conversation/image"].iter().any(|route| {
                    tag.starts_with(&format!("img src=\"/api/pane/{route}?paneId=%254"))
                });
                prop_assert!(!tag.starts_with("img") || is_ours, "{tag}");
                let is_safe = |url: &str| url.starts_with("https://") || url.starts_with("/pane/4?view=");
                prop_assert!(tag.split(" href=\"").skip(1).all(is_safe), "{tag}");
            }
            prop_assert_eq!(html.matches("<pre").count(), html.matches("</pre>").count());
        }
    }
}
