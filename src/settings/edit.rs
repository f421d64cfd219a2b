//! Changes keys in `config.toml`, and keeps the rest of the file as the person wrote it.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use toml_edit::{DocumentMut, Value};

use super::file;

pub struct ConfigEditor {
    path: PathBuf,
    document: DocumentMut,
    uses_crlf: bool,
}

impl ConfigEditor {
    pub fn open(path: &Path) -> Result<Self> {
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.with_context(|| format!("can't read {}", path.display()))?,
        };
        // The parser's own message would quote a line, which could hold the token.
        let document = text.parse().map_err(|_| anyhow!("{} is not TOML", path.display()))?;
        // A link into a repository of dotfiles must stay a link.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        Ok(Self { path, document, uses_crlf: text.contains("\r\n") })
    }

    /// Sets a key, however the file spells it. Returns its old value as TOML, if it had one.
    pub fn set(&mut self, key: &str, text: &str) -> Option<String> {
        let mut entries = self.document.iter_mut();
        let old = entries.find(|(written, _)| file::key(written) == key);
        let Some(old) = old.and_then(|(_, item)| item.as_value_mut()) else {
            drop(entries);
            self.document[key] = toml_edit::value(text);
            return None;
        };
        let mut new = Value::from(text);
        *new.decor_mut() = old.decor().clone();
        Some(std::mem::replace(old, new).decorated("", "").to_string())
    }

    /// Removes a key, however the file spells it. Returns its value as TOML, if it had one.
    pub fn remove(&mut self, key: &str) -> Option<String> {
        let written = self.document.iter().find(|(name, _)| file::key(name) == key)?.0.to_owned();
        let (written, old) = self.document.remove_entry(&written)?;
        // The comments above a key are stored with the key, so they are moved to the top of the
        // file.
        let above =
            written.leaf_decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        let start =
            self.document.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        let start = format!("{start}{above}");
        self.document.decor_mut().set_prefix(start);
        Some(old.into_value().ok()?.decorated("", "").to_string())
    }

    /// Whether the file has a key, however the key is spelt there.
    pub fn has(&self, key: &str) -> bool {
        self.document.iter().any(|(written, _)| file::key(written) == key)
    }

    /// Adds a key with the value `true`.
    pub fn switch_on(&mut self, key: &str) {
        self.document[key] = toml_edit::value(true);
    }

    /// Writes the file so that only its owner can read it, since an ntfy topic is a secret.
    pub fn save(&self) -> Result<()> {
        let text = self.document.to_string().replace("\r\n", "\n");
        let text = if self.uses_crlf { text.replace('\n', "\r\n") } else { text };
        (self.path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| store::replace(&self.path, text.as_bytes()))
            .with_context(|| format!("can't write {}", self.path.display()))
    }
}
