//! Completes a word of a reply: an agent's command after `/`, and a file after `@`.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use detect::{CommandFolder, CommandLayout};
use model::{Code, Completion, Completions, Refusal};
use watch::{Config, PaneSnapshot, Watcher};

/// The most completions offered. No one scrolls through more before typing another letter.
const MATCHES: usize = 40;

/// The longest word that is completed. No path that anyone types is longer.
const WORD_BYTES: usize = 1024;

/// These two limits bound the walk of a folder of commands, in which a link may lead anywhere.
const FOLDER_DEPTH: usize = 4;
const FOLDER_ENTRIES: usize = 2000;

/// How much of a command's file is read. The description is near the top.
const HEAD_BYTES: u64 = 4096;
const DESCRIPTION_CHARS: usize = 160;

pub async fn list(
    watcher: &Watcher,
    snapshot: Arc<PaneSnapshot>,
    word: String,
) -> Result<Completions, Refusal> {
    if word.len() > WORD_BYTES {
        return Err(Code::TooLarge.because(format!("the word is over {WORD_BYTES} bytes")));
    }
    let config = watcher.config().clone();
    let completions = match word.strip_prefix('@').map(str::to_owned) {
        _ if snapshot.verdict.agent.is_none() => Vec::new(),
        Some(typed) => {
            let paths = git::with_timeout(git::files::list(snapshot.pane.path.as_ref())).await?;
            disk::read(&snapshot.pane.path, move || files(paths, &typed)).await?
        }
        None => {
            let here = PathBuf::from(&snapshot.pane.path);
            let root = git::root(&here).await?.unwrap_or(here.clone());
            disk::read(here, move || matching_commands(&config, &snapshot, &root, &word)).await?
        }
    };
    Ok(Completions { completions })
}

fn files(paths: Vec<String>, typed: &str) -> Vec<Completion> {
    let typeable = paths.into_iter().filter(|path| !path.contains(char::is_control));
    let mention = |path: String| {
        let text = if path.contains(' ') { format!("@\"{path}\"") } else { format!("@{path}") };
        Completion { text, description: None }
    };
    best(typeable, typed, String::as_str).into_iter().map(mention).collect()
}

fn matching_commands(
    config: &Config,
    snapshot: &PaneSnapshot,
    root: &Path,
    word: &str,
) -> Vec<Completion> {
    let mut letters = word.chars();
    let Some(sign) = letters.next() else { return Vec::new() };
    let named = commands(config, snapshot, root)
        .into_iter()
        .filter(|command| command.text.starts_with(sign));
    best(named, letters.as_str(), |command| &command.text[sign.len_utf8()..])
}

/// The best matches for `typed`: first the names whose last part starts with `typed`, then the
/// names that contain it anywhere. Among equals, shallower paths come first, and otherwise the
/// order is kept.
fn best<T>(all: impl Iterator<Item = T>, typed: &str, name: impl Fn(&T) -> &str) -> Vec<T> {
    let typed = typed.to_lowercase();
    let rank = |item: &T| {
        let name = name(item).to_lowercase();
        let last = name.rsplit(['/', ':']).next()?;
        let tests = [
            last == typed,
            last.starts_with(&typed),
            name.starts_with(&typed),
            name.contains(&typed),
        ];
        Some((tests.iter().position(|passed| *passed)?, name.matches('/').count()))
    };
    let mut ranked: Vec<_> = all.filter_map(|item| Some((rank(&item)?, item))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MATCHES).map(|(_, item)| item).collect()
}

/// Lists the project's commands, then the user's, then the agent's own. Each name is listed once.
fn commands(config: &Config, snapshot: &PaneSnapshot, root: &Path) -> Vec<Completion> {
    let Some(profile) = &snapshot.verdict.agent else { return Vec::new() };
    let here = Path::new(&snapshot.pane.path);
    let mut processes = snapshot.evidence.foreground.iter().flat_map(|job| &job.processes);
    let pid = processes.next().map_or(snapshot.state.pid, |process| process.pid);
    let own =
        profile.folder.as_ref().map(|folder| probe::data_folder(config.system(), folder, pid));

    let mut found = Vec::new();
    for base in here.ancestors().take_while(|folder| folder.starts_with(root)) {
        for kind in &profile.command_folders {
            found.extend(
                kind.project.iter().flat_map(|folder| read_folder(&base.join(folder), kind)),
            );
        }
    }
    for kind in &profile.command_folders {
        let base = own.as_ref().unwrap_or(&config.home);
        found.extend(kind.user.iter().flat_map(|folder| read_folder(&base.join(folder), kind)));
    }
    found.extend(profile.commands.iter().map(|(name, description)| Completion {
        text: format!("/{name}"),
        description: Some(description.clone()),
    }));
    let mut names = HashSet::new();
    found.retain(|command| names.insert(command.text.clone()));
    found
}

fn read_folder(folder: &Path, kind: &CommandFolder) -> Vec<Completion> {
    let (mut found, mut budget) = (Vec::new(), FOLDER_ENTRIES);
    let mut pending = vec![(folder.to_owned(), Vec::new())];
    while let Some((folder, parents)) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(budget) {
            budget -= 1;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if name.starts_with('.') || name.contains(|c: char| c.is_whitespace() || c.is_control())
            {
                continue;
            }
            let (stem, file) = match kind.layout {
                CommandLayout::Skills => (Some(name.as_str()), path.join("SKILL.md")),
                CommandLayout::Markdown => (name.strip_suffix(".md"), path.clone()),
                CommandLayout::Toml => (name.strip_suffix(".toml"), path.clone()),
            };
            // Opening anything but a plain file, such as a pipe, could block.
            if let Some(stem) = stem.filter(|_| file.is_file()) {
                let name = [&parents[..], &[stem.to_owned()]].concat().join(":");
                let text = format!("{}{name}", kind.prefix.as_deref().unwrap_or("/"));
                found.push(Completion { text, description: description(&file) });
            } else if kind.layout != CommandLayout::Skills && parents.len() < FOLDER_DEPTH {
                pending.push((path, [&parents[..], &[name]].concat()));
            }
        }
    }
    found.sort_by(|a, b| a.text.cmp(&b.text));
    found
}

/// Reads the first line of the `description` in a file's front matter or TOML.
fn description(file: &Path) -> Option<String> {
    let mut head = Vec::new();
    File::open(file).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    let head = format!("\n{}", String::from_utf8_lossy(&head));
    let (_, rest) = head.split_once("\ndescription")?;
    let value = rest.trim_start_matches(' ').strip_prefix([':', '='])?;
    // In YAML, `>` or `|` says that the text starts on the next line.
    let mut lines = value.lines().map(|line| line.trim().trim_matches(['"', '\''])).take(2);
    let line = lines.find(|line| !line.trim_matches(['>', '|', '-']).is_empty())?;
    Some(line.chars().take(DESCRIPTION_CHARS).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_files_own_name_counts_most_and_then_how_near_it_is() {
        let paths = ["a/b/Cart.js", "cart/index.js", "my cart.md", "x/cart.js", "cart\n.js", "z"];
        let found = files(paths.map(str::to_owned).to_vec(), "cart");
        let found: Vec<_> = found.iter().map(|completion| completion.text.as_str()).collect();
        assert_eq!(found, ["@x/cart.js", "@a/b/Cart.js", "@cart/index.js", "@\"my cart.md\""]);
    }
}
