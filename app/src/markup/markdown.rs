//! Markdown with no raw HTML. Links lead only to the web and to a pane's files, and only those
//! files are shown as images.

use model::files::{is_image, mentions};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TextMergeStream};

use super::{
    Address, Context, colour,
    escape::{exact, text},
};

pub const CODE: [&str; 2] = [
    r#"<div class="code"><button class="copy" aria-label="Copy code"></button><pre tabindex="0"><code>"#,
    "</code></pre></div>",
];

const LINK_END: &str = "</a>";

pub fn html(source: &str, context: &Context) -> String {
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    // The parser pads every short row to its table's width, so a few bytes could make millions of
    // cells. A table that is written out takes at least a byte for each.
    options.set(Options::ENABLE_TABLES, most_table_cells(source) <= source.len());
    let (mut html, mut closers) = (String::new(), Vec::new());
    // The language of the code block that is open.
    let mut language: Option<String> = None;
    let mut open_links = 0_usize;
    for event in TextMergeStream::new(Parser::new_ext(source, options)) {
        let words = |words: &str| if open_links > 0 { text(words) } else { context.linked(words) };
        match event {
            Event::Start(tag) => {
                language = match &tag {
                    Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                        info.split([' ', ',']).next().map(str::to_owned)
                    }
                    Tag::CodeBlock(_) => Some(String::new()),
                    _ => None,
                };
                let (opener, closer) = element(&tag, closers.last() == Some(&HEAD_END), context);
                html += &opener;
                open_links += usize::from(closer == LINK_END);
                closers.push(closer);
            }
            Event::End(_) => {
                language = None;
                let closer = closers.pop().unwrap_or_default();
                open_links -= usize::from(closer == LINK_END);
                html += closer;
            }
            Event::Text(content) => match &language {
                Some(language) => html += &colour::block(language, &content, &context.budget),
                None => html += &words(&content),
            },
            Event::Html(content) | Event::InlineHtml(content) => html += &text(&content),
            Event::Code(content) => html += &format!("<code>{}</code>", words(&content)),
            Event::SoftBreak if context.is_document => html += " ",
            // Agents write for a terminal, where a line end is one.
            Event::SoftBreak | Event::HardBreak => html += "<br>",
            Event::Rule => html += "<hr>",
            Event::TaskListMarker(done) => html += if done { "☑ " } else { "☐ " },
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }
    html
}

/// An upper bound on the cells of all tables: each line from a `|---|` row to the next blank line
/// counts as a whole row.
fn most_table_cells(source: &str) -> usize {
    let (mut columns, mut cells) = (0, 0_usize);
    for line in source.lines().flat_map(|line| line.split('\r')) {
        if line.bytes().all(|byte| b" \t".contains(&byte)) {
            columns = 0;
        } else if line.chars().all(|c| "|-:>".contains(c) || c.is_whitespace()) {
            columns = columns.max(line.split('|').filter(|cell| cell.contains('-')).count());
        }
        cells = cells.saturating_add(columns);
    }
    cells
}

const HEAD_END: &str = "</tr></thead>";

fn element(tag: &Tag, in_table_head: bool, context: &Context) -> (String, &'static str) {
    let (opener, closer) = match tag {
        Tag::Paragraph => ("<p>", "</p>"),
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => ("<h4>", "</h4>"),
        Tag::Heading { .. } => ("<h5>", "</h5>"),
        Tag::BlockQuote(_) => ("<blockquote>", "</blockquote>"),
        Tag::CodeBlock(_) => CODE.into(),
        Tag::HtmlBlock => (r#"<p class="raw">"#, "</p>"),
        Tag::List(None) => ("<ul>", "</ul>"),
        Tag::List(Some(first)) => return (format!(r#"<ol start="{first}">"#), "</ol>"),
        Tag::Item => ("<li>", "</li>"),
        Tag::Table(_) => (r#"<div class="table" tabindex="0"><table>"#, "</table></div>"),
        Tag::TableHead => ("<thead><tr>", HEAD_END),
        Tag::TableRow => ("<tr>", "</tr>"),
        Tag::TableCell if in_table_head => ("<th>", "</th>"),
        Tag::TableCell => ("<td>", "</td>"),
        Tag::Emphasis => ("<em>", "</em>"),
        Tag::Strong => ("<strong>", "</strong>"),
        Tag::Strikethrough => ("<del>", "</del>"),
        // In a message, an image is shown below its words.
        Tag::Image { dest_url, .. }
            if context.is_document
                && is_image(dest_url)
                && let Some(file) = file_at(dest_url, context) =>
        {
            return (format!(r#"{}<span class="unseen">"#, file.image(None, "")), "</span>");
        }
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if let Some(file) = file_at(dest_url, context) =>
        {
            return (format!("<a {}>", file.href()), LINK_END);
        }
        Tag::Link { dest_url, .. } => return link(dest_url, ""),
        Tag::Image { dest_url, .. } => return link(dest_url, "Image: "),
        _ => ("", ""),
    };
    (opener.to_owned(), closer)
}

/// The file that a link leads to, if it leads to one.
fn file_at(url: &str, context: &Context) -> Option<Address> {
    let url = url
        .split_once('#')
        .filter(|(_, place)| !place.starts_with('L'))
        .map_or(url, |parts| parts.0);
    let url = percent_decode_str(url).decode_utf8_lossy();
    // All of it is one word, whatever spaces it has.
    let word = url.replace(' ', "_");
    let mention = mentions(&word).next().filter(|mention| mention.range == (0..url.len()))?;
    Some(Address { line: mention.line, ..context.address(&url[..mention.path.len()])? })
}

fn link(url: &str, prefix: &str) -> (String, &'static str) {
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return (prefix.to_owned(), "");
    }
    let url = exact(url);
    (format!(r#"<a href="{url}" target="_blank" rel="noopener noreferrer">{prefix}"#), LINK_END)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(source: &str) -> String {
        super::html(source, &Context::default())
    }

    #[test]
    fn paths_lead_to_the_panes_files_from_where_the_text_stands() {
        let pane = "%4".parse().unwrap();
        let said = super::html(
            "In `src/a_b.js:3`, [c.js](../c.js)",
            &Context::of_conversation(&pane, "/shop/web"),
        );
        assert!(
            said.contains("file=%2Fshop%2Fweb%2Fsrc%2Fa_b.js&amp;line=3\">src/a_b.js:3</a></code>"),
            "{said}"
        );
        assert!(
            said.ends_with("file=%2Fshop%2Fc.js\">c.js</a></p>")
                && said.matches("<a ").count() == 2
        );
        let written = super::html("![](a.png)", &Context::of_document(&pane, "docs/b.md"));
        assert!(written.contains(r#"<img src="/api/pane/file?paneId=%254&amp;path=docs%2Fa.png""#));
        let spaced = "![](my%20shot.png) [plan](<My Plan.md>)";
        let spaced = super::html(spaced, &Context::of_document(&pane, "docs/b.md"));
        assert!(spaced.contains("docs%2Fmy+shot.png") && spaced.contains("My+Plan.md"), "{spaced}");
    }

    #[test]
    fn lists_tables_and_code_keep_their_structure() {
        assert_eq!(
            html("3. a *b*\n4. `<c>`"),
            r#"<ol start="3"><li>a <em>b</em></li><li><code>&lt;c&gt;</code></li></ol>"#
        );
        assert!(
            html("|a|\n|-|\n|b|").contains("<thead><tr><th>a</th></tr></thead><tr><td>b</td></tr>")
        );
        assert_eq!(html("```\na < b\n```"), CODE.join("a &lt; b\n"));
    }

    #[test]
    fn ragged_tables_give_output_in_proportion() {
        for end in ["\n", "\r\n"] {
            let (head, rule) = ("|a".repeat(500), "|-".repeat(500));
            let table = format!("{head}{end}{rule}{end}{}{end}", format!("|x{end}").repeat(500));
            let source = table.repeat(40);
            let html = html(&source);
            assert!(html.len() < 10 * source.len(), "{} from {}", html.len(), source.len());
            assert_eq!(html.matches('x').count(), source.matches('x').count());
        }
        assert!(html("|a|b|\n|-|-|\n|c").contains("<td>c</td><td></td>"));
    }

    #[test]
    fn html_images_and_other_links_are_words() {
        assert_eq!(html("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>");
        assert_eq!(html("[a](javascript:b) [c](/fn/act) ![d](data:e)"), "<p>a c Image: d</p>");
        assert!(html("![a](https://a.example/b.png)").contains(r#"noreferrer">Image: a</a>"#));
    }
}
