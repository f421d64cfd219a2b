//! Renders Markdown, and shows raw HTML as text. Links lead only to the web and to a pane's files,
//! and only a pane's files are shown as images.

use std::collections::HashMap;

use maud::{Markup, PreEscaped, Render, html};
use model::{
    files::{is_image, mentions},
    view::Address,
};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{
    CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, TextMergeStream,
};

use crate::{
    Context, colour,
    parts::{code_box, image},
    text::{exact, readable},
};

/// Stands for an element's content in its template. Escaped text never has these characters.
///
/// The template is split here into an opener and a closer. Wrapping finished content would copy it
/// once for each level of nesting, and a text can nest thousands of levels deep.
const CONTENT: PreEscaped<&str> = PreEscaped("<>");

/// Two closers that change how the content before them is written.
const LINK_END: &str = "</a>";
const HEAD_END: &str = "</tr></thead>";

/// Starts the id of a heading, so that a document can't take an id that the page uses.
const ANCHOR: &str = "heading-";

pub fn html(source: &str, context: &Context) -> Markup {
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    // The parser pads every short row to its table's width, so a few bytes could make millions of
    // cells. A table that is written out in full takes at least a byte for each cell.
    options.set(Options::ENABLE_TABLES, most_table_cells(source) <= source.len());
    let (mut output, mut closers) = (String::new(), Vec::<String>::new());
    // The language of the code block that is open.
    let mut language: Option<String> = None;
    let mut open_links = 0_usize;
    let mut anchors =
        if context.has_anchors { anchors(source, options) } else { Vec::new() }.into_iter();
    for event in TextMergeStream::new(Parser::new_ext(source, options)) {
        let words =
            |words: &str| if open_links > 0 { readable(words) } else { context.linked(words) };
        let piece = match event {
            Event::Start(tag) => {
                language = match &tag {
                    Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                        info.split([' ', ',']).next().map(str::to_owned)
                    }
                    Tag::CodeBlock(_) => Some(String::new()),
                    _ => None,
                };
                let in_table_head = closers.last().is_some_and(|closer| closer == HEAD_END);
                let id = matches!(tag, Tag::Heading { .. }).then(|| anchors.next()).flatten();
                let template = element(&tag, id, in_table_head, context).into_string();
                let (opener, closer) = template.split_once(CONTENT.0).unwrap_or_default();
                open_links += usize::from(closer == LINK_END);
                closers.push(closer.to_owned());
                PreEscaped(opener.to_owned())
            }
            Event::End(_) => {
                language = None;
                let closer = closers.pop().unwrap_or_default();
                open_links -= usize::from(closer == LINK_END);
                PreEscaped(closer)
            }
            Event::Text(text) => match &language {
                Some(language) => colour::block(language, &text, &context.budget),
                None => words(&text),
            },
            Event::Html(raw) | Event::InlineHtml(raw) => readable(&raw),
            Event::Code(text) => html! { code { (words(&text)) } },
            Event::SoftBreak if context.document.is_some() => html! { " " },
            // Agents write for a terminal, where every line end starts a new line.
            Event::SoftBreak | Event::HardBreak => html! { br; },
            Event::Rule => html! { hr; },
            Event::TaskListMarker(done) => html! { @if done { "☑ " } @else { "☐ " } },
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => continue,
        };
        piece.render_to(&mut output);
    }
    PreEscaped(output)
}

/// The id of each heading, in order. As on GitHub, a repeated heading gets a number.
fn anchors(source: &str, options: Options) -> Vec<String> {
    let (mut ids, mut counts, mut open) = (Vec::new(), HashMap::new(), None::<String>);
    for event in Parser::new_ext(source, options) {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { .. }), _) => open = Some(String::new()),
            (Event::Text(text) | Event::Code(text), Some(words)) => words.push_str(&text),
            (Event::End(TagEnd::Heading(_)), _) => {
                let id = anchor(&open.take().unwrap_or_default());
                let earlier = counts.entry(id.clone()).and_modify(|count| *count += 1).or_insert(0);
                ids.push(if *earlier == 0 { id } else { format!("{id}-{earlier}") });
            }
            _ => {}
        }
    }
    ids
}

fn anchor(heading: &str) -> String {
    let name = heading.trim().to_lowercase().replace(' ', "-");
    format!("{ANCHOR}{}", name.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""))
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

/// The template of a Markdown element, with [`CONTENT`] in place of what the element holds.
fn element(tag: &Tag, id: Option<String>, in_table_head: bool, context: &Context) -> Markup {
    match tag {
        Tag::Paragraph => html! { p { (CONTENT) } },
        Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => {
            html! { h4 id=[id] { (CONTENT) } }
        }
        Tag::Heading { .. } => html! { h5 id=[id] { (CONTENT) } },
        Tag::BlockQuote(_) => html! { blockquote { (CONTENT) } },
        Tag::CodeBlock(_) => code_box(CONTENT.render()),
        Tag::HtmlBlock => html! { p class="raw" { (CONTENT) } },
        Tag::List(None) => html! { ul { (CONTENT) } },
        Tag::List(Some(first)) => html! { ol start=(first) { (CONTENT) } },
        Tag::Item => html! { li { (CONTENT) } },
        Tag::Table(_) => html! { div class="table" tabindex="0" { table { (CONTENT) } } },
        Tag::TableHead => html! { thead { tr { (CONTENT) } } },
        Tag::TableRow => html! { tr { (CONTENT) } },
        Tag::TableCell if in_table_head => html! { th { (CONTENT) } },
        Tag::TableCell => html! { td { (CONTENT) } },
        Tag::Emphasis => html! { em { (CONTENT) } },
        Tag::Strong => html! { strong { (CONTENT) } },
        Tag::Strikethrough => html! { del { (CONTENT) } },
        // Only a document shows an image in place. A message's images are shown below the message.
        Tag::Image { dest_url, .. }
            if context.document.is_some()
                && is_image(dest_url)
                && let Some(file) = file_at(dest_url, context) =>
        {
            html! { (image(&file)) span class="unseen" { (CONTENT) } }
        }
        Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
            if let Some(file) = file_at(dest_url, context) =>
        {
            let heading = dest_url.split_once('#').filter(|_| file.line.is_none());
            let heading = heading.map(|(_, name)| percent_decode_str(name).decode_utf8_lossy());
            html! {
                a href={ (file.url()) @if let Some(name) = heading { "#" (anchor(&name)) } } { (CONTENT) }
            }
        }
        Tag::Link { dest_url, .. } => web_link(dest_url, ""),
        Tag::Image { dest_url, .. } => web_link(dest_url, "Image: "),
        _ => CONTENT.render(),
    }
}

/// The address of the pane's file that a link's `url` names, if it names one.
fn file_at(url: &str, context: &Context) -> Option<Address> {
    if let Some(document) = &context.document {
        return linked_from(document, url, context);
    }
    let url = url
        .split_once('#')
        .filter(|(_, place)| !place.starts_with('L'))
        .map_or(url, |(path, _)| path);
    let url = percent_decode_str(url).decode_utf8_lossy();
    // `mentions` splits at spaces, but the whole address is one path.
    let word = url.replace(' ', "_");
    let mention = mentions(&word).next().filter(|mention| mention.range == (0..url.len()))?;
    Some(Address { line: mention.line, ..context.address(&url[..mention.path.len()])? })
}

/// Where a link in `document` leads. There, any address without a scheme or a host is a path.
fn linked_from(document: &Address, url: &str, context: &Context) -> Option<Address> {
    let (path, place) = url.split_once('#').unwrap_or((url, ""));
    let path = percent_decode_str(path.split('?').next()?).decode_utf8_lossy();
    let number = |text: &str| text.split(['-', ':']).next()?.parse().ok();
    let (path, line) = match path.split_once(':') {
        Some((path, line)) => (path, Some(number(line).filter(|_| path.contains('.'))?)),
        None => (&*path, place.strip_prefix('L').and_then(number)),
    };
    let is_in_repository = !document.file.as_deref()?.starts_with(['/', '~']);
    let address = match path.strip_prefix('/') {
        _ if path.is_empty() => document.clone(),
        Some(host) if host.starts_with('/') => return None,
        Some(from_top) if is_in_repository => Address::of_file(&document.pane, from_top),
        _ => context.address(path)?,
    };
    Some(Address { line, ..address })
}

/// A link to a web page. For any other kind of address, only the link's words are kept.
fn web_link(url: &str, prefix: &str) -> Markup {
    html! {
        @if url.starts_with("https://") || url.starts_with("http://") {
            a href=(exact(url)) target="_blank" rel="noopener noreferrer" { (prefix) (CONTENT) }
        } @else {
            (prefix) (CONTENT)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(source: &str) -> String {
        within(source, &Context::default())
    }

    fn within(source: &str, context: &Context) -> String {
        super::html(source, context).into_string()
    }

    #[test]
    fn paths_lead_to_the_panes_files_from_where_the_text_stands() {
        let pane = "%4".parse().unwrap();
        let said =
            within("In `src/a_b.js:3`, [c.js](../c.js)", &Context::in_folder(&pane, "/shop/web"));
        assert!(
            said.contains("file=%2Fshop%2Fweb%2Fsrc%2Fa_b.js&amp;line=3\">src/a_b.js:3</a></code>"),
            "{said}"
        );
        assert!(
            said.ends_with("file=%2Fshop%2Fc.js\">c.js</a></p>")
                && said.matches("<a ").count() == 2
        );
        let written = within("![](a.png)", &Context::of_document(&pane, "docs/b.md"));
        assert!(written.contains(r#"<img src="/api/pane/file?paneId=%254&amp;path=docs%2Fa.png""#));
        let spaced = "![](my%20shot.png) [plan](<My Plan.md>)";
        let spaced = within(spaced, &Context::of_document(&pane, "docs/b.md"));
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
        assert_eq!(html("```\na < b\n```"), code_box(PreEscaped("a &lt; b\n".into())).0);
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
