//! Changes the status line in Claude Code's `settings.json`, and keeps the rest of the file as the
//! person wrote it.

use std::{env, fs, io::ErrorKind, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use monitor::status_line;
use rustix::fs::{Access, access};
use serde_json::{Map, Value};

use crate::folders::Folders;

const KEY: &str = "statusLine";
const BYTE_ORDER_MARK: char = '\u{feff}';

/// The settings of one of Claude Code's accounts.
pub struct ClaudeSettings {
    pub file: PathBuf,
}

impl ClaudeSettings {
    /// The settings that Claude Code would use in this shell. Returns `None` if their folder does
    /// not exist.
    pub fn find(folders: &Folders) -> Option<Self> {
        let named = env::var("CLAUDE_CONFIG_DIR").ok().filter(|path| !path.is_empty());
        let folder = folders.expand(named.as_deref().unwrap_or("~/.claude"));
        folder.is_dir().then(|| Self { file: folder.join("settings.json") })
    }

    /// Whether the status line hands us the quota.
    pub fn has_status_line(&self) -> Result<bool> {
        Ok(status_line::is_in(&self.command(&self.read()?)?))
    }

    /// Returns whether the file was changed.
    pub fn add_status_line(&self) -> Result<bool> {
        let text = self.read()?;
        let own = self.command(&text)?;
        if status_line::is_in(&own) {
            return Ok(false);
        }
        self.set_command(&text, &status_line::wrap(&own)).map(|()| true)
    }

    /// Puts the person's own status line back. Returns whether the file was changed.
    pub fn remove_status_line(&self) -> Result<bool> {
        let text = self.read()?;
        let command = self.command(&text)?;
        let was_added = status_line::is_in(&command);
        if was_added {
            let own = status_line::unwrap(&command).with_context(|| {
                format!(
                    "{KEY} in {} has been edited; take our part out by hand",
                    self.file.display()
                )
            })?;
            self.set_command(&text, own)?;
        }
        _ = fs::remove_dir_all(self.file.with_file_name(status_line::FOLDER));
        Ok(was_added)
    }

    fn read(&self) -> Result<String> {
        match fs::read_to_string(&self.file) {
            Err(error) if error.kind() == ErrorKind::NotFound && !self.file.is_symlink() => {
                Ok("{}\n".to_owned())
            }
            Ok(text) if text.trim().is_empty() => Ok("{}\n".to_owned()),
            text => text.with_context(|| format!("can't read {}", self.file.display())),
        }
    }

    /// The status line's command in `text`, which is empty if there is no status line.
    fn command(&self, text: &str) -> Result<String> {
        let file = self.file.display();
        let settings: Map<String, Value> =
            serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK))
                .with_context(|| format!("{file} is not a JSON object"))?;
        match settings.get(KEY).unwrap_or(&Value::Null) {
            Value::Null => Ok(String::new()),
            line => match (line["type"].as_str(), line["command"].as_str()) {
                (Some("command"), Some(command)) => Ok(command.to_owned()),
                _ => bail!("{KEY} in {file} is not a command"),
            },
        }
    }

    /// Writes `text` with another command. An empty command removes the status line.
    fn set_command(&self, text: &str, command: &str) -> Result<()> {
        let json = text.trim_start_matches(BYTE_ORDER_MARK);
        let root = CstRootNode::parse(json, &ParseOptions::default())?;
        let settings = root.object_value_or_set();
        let field = |name: &str, value: &str| (name.to_owned(), CstInputValue::from(value));
        let whole =
            CstInputValue::Object(vec![field("type", "command"), field("command", command)]);
        match (settings.get(KEY), settings.object_value(KEY).and_then(|line| line.get("command"))) {
            (Some(line), _) if command.is_empty() => line.remove(),
            (_, Some(old)) => old.set_value(command.into()),
            (Some(line), None) => line.set_value(whole),
            (None, None) => _ = settings.append(KEY, whole),
        }
        let changed = format!("{}{root}", &text[..text.len() - json.len()]);
        // Of two keys with the same name, the first was changed, and Claude Code reads the last.
        let file = self.file.display();
        ensure!(self.command(&changed)? == command, "{file} has {KEY} or its command twice");
        self.write(&changed).with_context(|| format!("can't write {file}"))
    }

    fn write(&self, text: &str) -> Result<()> {
        // A link into a repository of dotfiles must stay a link.
        let Ok(file) = self.file.canonicalize() else {
            return Ok(store::replace(&self.file, text.as_bytes())?);
        };
        let mode = file.metadata()?.permissions();
        // Replacing a file needs no right to write to the file itself.
        ensure!(!mode.readonly() && access(&file, Access::WRITE_OK).is_ok(), "it is read-only");
        store::replace(&file, text.as_bytes())?;
        Ok(fs::set_permissions(file, mode)?)
    }
}
