//! The words of a Markdown answer, for a dashboard row or a notification.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// The text without its markup and without the addresses of links. Fenced code becomes `…`, unless
/// the text has nothing else.
pub fn of(markdown: &str) -> String {
    let (mut words, mut code, mut is_fenced) = (String::new(), String::new(), false);
    for (event, source) in Parser::new(markdown).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => is_fenced = true,
            Event::Text(text) if is_fenced => code.push_str(&text),
            Event::End(TagEnd::CodeBlock) if is_fenced => {
                is_fenced = false;
                words.push_str(" … ");
            }
            Event::Start(Tag::Item) => {
                let marker = markdown[source].split_whitespace().next().unwrap_or_default();
                words.extend([" ", marker, " "]);
            }
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                words.push_str(&text);
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item) => words.push(' '),
            _ => {}
        }
    }
    if words.trim_matches([' ', '…']).is_empty() { code } else { words }
}

#[cfg(test)]
mod tests {
    use crate::opening::opening;

    #[test]
    fn markup_addresses_and_fenced_code_are_left_out() {
        for (markdown, words) in [
            ("## Summary\n**Fixed** `__init__.py`,\n*twice*.", "Summary Fixed __init__.py, twice."),
            ("Changed [cart.js](/shop/cart.js:12).", "Changed cart.js."),
            ("Now:\n```js\nlet a = 1;\n```\nTests pass.", "Now: … Tests pass."),
            ("Cut short:\n```js\nlet a", "Cut short: …"),
            ("```sh\nnpm test\n```", "npm test"),
            ("Did:\n1. tax\n   - VAT\n2. cart", "Did: 1. tax - VAT 2. cart"),
            ("42.", "42."),
            ("A Vec<String> of 2 * 3 snake_case_names", "A Vec<String> of 2 * 3 snake_case_names"),
        ] {
            assert_eq!(opening(&super::of(markdown)), words);
        }
    }
}
