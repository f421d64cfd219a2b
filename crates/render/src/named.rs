//! The images and plans that a message names, which are shown under it.

use maud::{Markup, html};
use model::{
    Message, Role, Tone,
    files::{Content, File, is_image, is_markdown, mentions},
    view::Address,
};

use crate::{
    Context,
    document::with_front_matter,
    parts::{image, note},
    text::{exact, readable},
};

const PER_MESSAGE: usize = 6;

/// A longer plan is cut here, and its link opens the whole file.
const PLAN_BYTES: usize = 32 * 1024;

/// The paths of the images and plans that a message names, in the form that a request for a file
/// takes.
pub fn named_files(message: &Message, context: &Context) -> Vec<String> {
    let paths: Vec<&str> = match &message.tool {
        _ if message.tone != Tone::Normal || !message.images.is_empty() => Vec::new(),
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

pub fn named_image(address: &Address) -> Markup {
    let name = address.file.as_deref().unwrap_or_default();
    html! {
        a class="named-image" href=(address.url()) aria-label={ "Image " (exact(name)) } {
            (image(address))
        }
    }
}

pub fn named_plan(address: &Address, file: &File) -> Markup {
    let Content::Text { text: source, .. } = &file.content else { return Markup::default() };
    let shown = &source[..source.floor_char_boundary(PLAN_BYTES)];
    let name = file.path.rsplit('/').next().unwrap_or_default();
    html! {
        details class="call plan" open {
            summary { b { "Plan" } bdi { (readable(name)) } }
            div class="prose" {
                (with_front_matter(shown, &Context::of_document(&address.pane, &file.path)))
                @if shown.len() < source.len() { (note("The plan is cut here.")) }
                p { a href=(address.url()) { "Open file" } }
            }
        }
    }
}
