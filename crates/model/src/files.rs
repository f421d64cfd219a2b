//! The files of a pane's repository, and the paths that a conversation mentions.

use serde::{Deserialize, Serialize};

use crate::{Area, Comparison, Image};

/// Which part of which file is wanted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilePage {
    /// The file's path: relative to the repository's folder, or starting with `/` or `~/`.
    pub path: String,
    /// How many lines to skip.
    pub from: usize,
    /// Asks for one side of a changed file, instead of the file in the work tree.
    pub side: Option<(Side, Comparison, Option<Area>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// The file's path: relative to the repository's folder if the file is in the repository, and
    /// absolute otherwise.
    pub path: String,
    /// The file's size in bytes.
    pub size: u64,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    Text {
        text: String,
        /// The `from` of the next page, if the file was cut.
        next: Option<usize>,
    },
    Image {
        media_type: String,
        bytes: Image,
    },
    /// Any other file that is not text, or an image that is too large.
    Binary,
    /// A symbolic link, which is never followed.
    Link {
        target: String,
    },
    /// A file that git tracks, and that is not in the work tree.
    Deleted,
}

/// A page of the names in one folder of a repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Folder {
    /// The folder's path, relative to the repository's folder. Empty for the repository's folder
    /// itself.
    pub path: String,
    /// The entries, each as a whole path and not only a name. Folders come first, and end in a
    /// slash.
    pub entries: Vec<String>,
    pub more: bool,
    /// True if there is no such folder. `entries` then lists the files of that name elsewhere in
    /// the repository.
    pub elsewhere: bool,
}

const IMAGES: &str = "png jpg jpeg gif webp";

/// A word with no slash counts as a file only if it has one of these extensions, so that code such
/// as `items.map` does not count.
const SOURCES: &str = "c cc cpp cs css csv dart ex exs go h hpp html java js json jsx kt lua md mjs \
    php py rb rs scss sh sql svelte svg swift toml ts tsx txt vue xml yaml yml zig";

fn has_extension(path: &str, extensions: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

pub fn is_image(path: &str) -> bool {
    has_extension(path, IMAGES)
}

pub fn is_markdown(path: &str) -> bool {
    has_extension(path, "md markdown")
}

/// A word that looks like a file's path, as in `src/cart.js:12`.
#[derive(Debug, PartialEq)]
pub struct Mention<'a> {
    /// Where the path is in the text, including its line number.
    pub range: std::ops::Range<usize>,
    pub path: &'a str,
    pub line: Option<u64>,
}

pub fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let separates = |c: char| c.is_whitespace() || "`'\"()[]<>{},;=*|".contains(c);
    // Web frameworks have paths such as `app/(shop)/[id]/page.tsx`.
    let (mut previous, mut open) = (' ', 0_u32);
    let ends_word = move |c: char| {
        let is_in_path = std::mem::replace(&mut previous, c) == '/' || open > 0;
        match c {
            '(' | '[' if is_in_path => open += 1,
            ')' | ']' if open > 0 => open -= 1,
            _ if separates(c) => {
                open = 0;
                return true;
            }
            _ => {}
        }
        false
    };
    let mut end = 0;
    text.split_inclusive(ends_word).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let word = piece.trim_end_matches(separates).trim_end_matches(['.', ':', '!', '?']);
        let (path, place) = word.split_once([':', '#']).unwrap_or((word, ""));
        let line = place.trim_start_matches('L').split([':', '-']).next()?.parse().ok();
        let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
        let is_extension = extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric());
        let is_known = !stem.is_empty() && (is_image(path) || has_extension(path, SOURCES));
        let is_path = is_extension && (is_known || path.contains('/'));
        let range = start..start + word.len();
        (is_path && (place.is_empty() || line.is_some())).then_some(Mention { range, path, line })
    })
}

/// Resolves a path that was mentioned in `folder` to a path that starts with `/` or `~/`.
pub fn mentioned_in(folder: &str, path: &str) -> String {
    match path.starts_with('/') || path.starts_with("~/") {
        true => path.to_owned(),
        false => format!("{}/{}", folder.trim_end_matches('/'), path.trim_start_matches("./")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_told_from_other_words() {
        let text = "See `src/é.js:12`, (/tmp/a.png) and PLAN.md. Not items.map, and/or, 1.5, \
            e.g. https://a.example/b.js or v1/2.0. See (app/(shop)/[[...id]]/page.tsx)";
        let found: Vec<_> = mentions(text)
            .map(|mention| (&text[mention.range], mention.path, mention.line))
            .collect();
        let expected = [
            ("src/é.js:12", "src/é.js", Some(12)),
            ("/tmp/a.png", "/tmp/a.png", None),
            ("PLAN.md", "PLAN.md", None),
            ("app/(shop)/[[...id]]/page.tsx", "app/(shop)/[[...id]]/page.tsx", None),
        ];
        assert_eq!(found, expected);
    }
}
