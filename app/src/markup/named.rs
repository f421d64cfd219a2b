//! The images and plans that a message names, which are shown under it.

use model::{
    Message, Role, Tone,
    files::{Content, File, is_image, is_markdown, mentions},
};

use super::{
    Address, Context,
    escape::{exact, text},
    markdown,
    parts::note,
};

const PER_MESSAGE: usize = 6;

/// The rest of a longer plan is a tap away.
const PLAN_BYTES: usize = 32 * 1024;

/// Their paths, as a request for the file needs them.
pub fn named_files(message: &Message, context: &Context) -> Vec<String> {
    let paths: Vec<&str> = match &message.tool {
        _ if message.tone != Tone::Normal => Vec::new(),
        Some(tool) => tool.path.as_deref().filter(|_| tool.output.is_some()).into_iter().collect(),
        None if message.role == Role::Assistant => {
            mentions(&message.text).map(|mention| mention.path).collect()
        }
        None => Vec::new(),
    };
    let is_plan = |path: &str| {
        is_markdown(path)
            && path.rsplit('/').take(2).any(|part| part.to_lowercase().contains("plan"))
    };
    let mut named = Vec::new();
    for path in paths.into_iter().filter(|path| is_image(path) || is_plan(path)) {
        let path = context.address(path).and_then(|address| address.file);
        named.extend(path.filter(|path| !named.contains(path) && named.len() < PER_MESSAGE));
    }
    named
}

/// It has no description, so that an image which is not there takes no room.
pub fn named_image(address: &Address) -> String {
    let name = exact(address.file.as_deref().unwrap_or_default());
    format!(
        r#"<a class="named-image" {} aria-label="Image {name}">{}</a>"#,
        address.href(),
        address.image(None, "")
    )
}

pub fn named_plan(address: &Address, file: &File) -> String {
    let Content::Text { text: source, .. } = &file.content else { return String::new() };
    let shown = &source[..source.floor_char_boundary(PLAN_BYTES)];
    let cut =
        if shown.len() < source.len() { note("The plan is cut here.") } else { String::new() };
    format!(
        r#"<details class="call plan" open><summary><b>Plan</b><bdi>{}</bdi></summary><div class="prose">{}{cut}<p><a {}>Open file</a></p></div></details>"#,
        text(file.path.rsplit('/').next().unwrap_or_default()),
        markdown::html(shown, &Context::of_document(&address.pane, &file.path)),
        address.href(),
    )
}
