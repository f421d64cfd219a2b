//! Finds where an agent keeps the conversations that it has had in one folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use icu_normalizer::ComposingNormalizerBorrowed;
use serde_json::Value;

use crate::{find::entries, json};

/// Claude Code shortens a longer name of a project's folder, and adds a hash.
const NAME_CHARS: usize = 200;

/// The folders in `projects` that Claude Code or Qwen Code may have named for `directory`.
pub fn named_for(folder: &Path, directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    // Claude Code composes the path's characters first, and Qwen Code does not.
    let names = [dashed(&directory.to_string_lossy()), dashed(&composed(directory))];
    entries(&folder.join("projects")).filter(move |project| {
        let own = project.file_name().unwrap_or_default().to_string_lossy();
        names.iter().any(|name| own.chars().take(NAME_CHARS).eq(name.chars().take(NAME_CHARS)))
    })
}

/// Gemini CLI's files for the conversations in `directory`. `folder` is usually `~/.gemini`. In its
/// macOS sandbox, Gemini CLI writes to `~/.cache/.gemini` instead.
pub fn gemini_chats(folder: &Path, directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let chats = |folder: PathBuf| {
        let registry: Value = json::parse(&fs::read(folder.join("projects.json")).ok()?);
        let projects = registry["projects"].as_object()?;
        let (_, name) = projects.iter().find(|(path, _)| is_same(path.as_ref(), directory))?;
        Some(entries(&folder.join("tmp").join(name.as_str()?).join("chats")))
    };
    [folder.to_owned(), folder.with_file_name(".cache/.gemini")]
        .map(chats)
        .into_iter()
        .flatten()
        .flatten()
}

/// Whether two paths are the same, but for how their accents are encoded. A Mac takes `é` and `e`
/// with a combining accent for the same name, and its Finder writes the second.
pub fn is_same(one: &Path, other: &Path) -> bool {
    Path::new(&composed(one)) == Path::new(&composed(other))
}

fn composed(path: &Path) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(&path.to_string_lossy()).into_owned()
}

/// The agents are written in JavaScript, where an emoji is two characters, and so gets two dashes.
fn dashed(path: &str) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    path.encode_utf16().map(|unit| kept(unit).map_or('-', char::from)).collect()
}
