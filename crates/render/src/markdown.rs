//! Markdown with no raw HTML, no images, and links only to the web.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::escape::{exact, text};

pub const CODE: [&str; 2] = [
    r#"<div class="code"><button class="copy" aria-label="Copy code"></button><pre tabindex="0"><code>"#,
    "</code></pre></div>",
];

pub fn html(source: &str) -> String {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut html, mut closers) = (String::new(), Vec::new());
    for event in Parser::new_ext(source, options) {
        match event {
            Event::Start(tag) => {
                let (opener, closer) = element(&tag, closers.last() == Some(&HEAD_END));
                html += &opener;
                closers.push(closer);
            }
            Event::End(_) => html += closers.pop().unwrap_or_default(),
            Event::Text(it) | Event::Html(it) | Event::InlineHtml(it) => html += &text(&it),
            Event::Code(it) => html += &format!("<code>{}</code>", text(&it)),
            // Agents write for a terminal, where a line end is one.
            Event::SoftBreak | Event::HardBreak => html += "<br>",
            Event::Rule => html += "<hr>",
            Event::TaskListMarker(done) => html += if done { "☑ " } else { "☐ " },
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => {}
        }
    }
    html
}

const HEAD_END: &str = "</tr></thead>";

fn element(tag: &Tag, in_table_head: bool) -> (String, &'static str) {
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
        Tag::Link { dest_url, .. } => return link(dest_url, ""),
        Tag::Image { dest_url, .. } => return link(dest_url, "Image: "),
        _ => ("", ""),
    };
    (opener.to_owned(), closer)
}

fn link(url: &str, prefix: &str) -> (String, &'static str) {
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return (prefix.to_owned(), "");
    }
    let url = exact(url);
    (format!(r#"<a href="{url}" target="_blank" rel="noopener noreferrer">{prefix}"#), "</a>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_tables_and_code_keep_their_structure() {
        assert_eq!(
            html("3. a *b*\n4. `<c>`"),
            r#"<ol start="3"><li>a <em>b</em></li><li><code>&lt;c&gt;</code></li></ol>"#
        );
        assert!(
            html("|a|\n|-|\n|b|").contains("<thead><tr><th>a</th></tr></thead><tr><td>b</td></tr>")
        );
        assert_eq!(html("```js\na < b\n```"), CODE.join("a &lt; b\n"));
    }

    #[test]
    fn html_images_and_other_links_are_words() {
        assert_eq!(html("a <b>c</b>"), "<p>a &lt;b&gt;c&lt;/b&gt;</p>");
        assert_eq!(html("[a](javascript:b) [c](/fn/act) ![d](data:e)"), "<p>a c Image: d</p>");
        assert!(html("![a](https://a.example/b.png)").contains(r#"noreferrer">Image: a</a>"#));
    }
}
