//! A file of a repository: its coloured lines, or a Markdown file as a document.

use maud::{Markup, html};
use model::{
    PaneId,
    code::{CodeLine, LineKind},
};

use crate::{
    Context,
    colour::{self, Budget, Highlighter},
    markdown,
    parts::code_box,
};

/// `lines` of the file `path`, which has `from` lines before them.
pub fn file_lines<'a>(
    path: &str,
    lines: impl Iterator<Item = &'a str>,
    from: usize,
) -> Vec<CodeLine> {
    let budget = Budget::default();
    let mut highlighter = Highlighter::new(path, &budget);
    let line = |(number, text)| CodeLine {
        kind: LineKind::Same,
        old: None,
        new: Some(number),
        html: highlighter.line(text, &[]).into_string(),
    };
    (from as u64 + 1..).zip(lines).map(line).collect()
}

/// The Markdown file `path`, with headings that a link can lead to.
pub fn document(pane: &PaneId, path: &str, source: &str) -> Markup {
    with_front_matter(source, &Context { has_anchors: true, ..Context::of_document(pane, path) })
}

/// Markdown would take the fences of front matter for a rule and a heading, so it is shown as code.
pub(crate) fn with_front_matter(source: &str, context: &Context) -> Markup {
    let source = source.trim_start_matches('\u{feff}');
    let found = [("---", "yaml"), ("+++", "toml")].into_iter().find_map(|(fence, language)| {
        let mut lines = source.split_inclusive('\n');
        let start = lines.next().filter(|line| line.trim_end() == fence)?.len();
        let length: usize = lines.take_while(|line| line.trim_end() != fence).map(str::len).sum();
        let (matter, rest) = source[start..].split_at(length);
        let is_matter = !matter.starts_with(['\n', '\r']) && matter.contains([':', '=']);
        Some((language, matter.trim_end(), rest.strip_prefix(fence).filter(|_| is_matter)?))
    });
    html! {
        @if let Some((language, matter, _)) = found {
            (code_box(colour::block(language, matter, &context.budget)))
        }
        (markdown::html(found.map_or(source, |(.., rest)| rest), context))
    }
}

#[cfg(test)]
mod tests {
    fn html(source: &str) -> String {
        super::document(&"%4".parse().unwrap(), "docs/a.md", source).into_string()
    }

    #[test]
    fn front_matter_is_code_and_a_rule_is_not_front_matter() {
        let page = html("---\r\ntitle: Plan\r\n---\r\n# Steps\n");
        assert!(page.starts_with(r#"<div class="code">"#) && !page.contains("<hr>"), "{page}");
        assert!(page.ends_with(r#"<h4 id="heading-steps">Steps</h4>"#), "{page}");
        assert_eq!(html("---\n\nA: b\n\n---\n"), "<hr><p>A: b</p><hr>");
        assert_eq!(html("---\na: b"), "<hr><p>a: b</p>");
    }

    #[test]
    fn headings_have_githubs_anchors() {
        let page = html("# What's `new`?\n## Café\n## Café\n[a](#whats-new) [b](b.md#Caf%C3%A9)");
        for part in [
            r#"id="heading-whats-new""#,
            r#"id="heading-café""#,
            r#"id="heading-café-1""#,
            r#"file=docs%2Fa.md#heading-whats-new""#,
            r#"file=docs%2Fb.md#heading-café""#,
        ] {
            assert!(page.contains(part), "{part} in {page}");
        }
    }

    #[test]
    fn a_relative_link_leads_to_any_file_or_folder_of_the_repository() {
        for (link, file) in [
            ("../LICENSE", "LICENSE"),
            ("images/", "docs%2Fimages%2F"),
            ("/src/a.js#L3", "src%2Fa.js&amp;line=3"),
            ("./b.md?plain=1", "docs%2Fb.md"),
        ] {
            let page = html(&format!("[a]({link})"));
            assert!(page.contains(&format!("view=files&amp;file={file}\"")), "{page}");
        }
        assert_eq!(html("[a](../../b) [c](//d.example) [e](mailto:f)"), "<p>a c e</p>");
    }
}
