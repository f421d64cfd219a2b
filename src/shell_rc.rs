//! Finds the start-up file of the user's shell, in which the shell integration is loaded.

use std::{
    env,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use launch::Shell;

use crate::folders::Folders;

pub struct ShellRc {
    pub file: PathBuf,
    /// The line that loads the integration.
    pub line: String,
}

impl ShellRc {
    /// Returns `None` unless `SHELL` is bash, zsh or fish.
    pub fn find(folders: &Folders) -> Option<Self> {
        let shell = env::var("SHELL").ok()?;
        let name = Path::new(&shell).file_name()?.to_str()?;
        let init = Shell::named(name).line(&[own_path()?, "shell-init".into(), name.into()]);
        let eval = format!("eval \"$({init})\"");
        let (file, line) = match name {
            "bash" => (folders.home.join(".bashrc"), eval),
            "zsh" => {
                let folder = env::var_os("ZDOTDIR").map_or(folders.home.clone(), Into::into);
                (folder.join(".zshrc"), eval)
            }
            "fish" => {
                (folders.config.with_file_name("fish/config.fish"), format!("{init} | source"))
            }
            _ => return None,
        };
        Some(Self { file, line })
    }

    pub fn loads_integration(&self) -> bool {
        let loads = |line: &str| {
            line.contains("agent-monitor")
                && line.contains("shell-init")
                && !line.trim_start().starts_with('#')
        };
        String::from_utf8_lossy(&fs::read(&self.file).unwrap_or_default()).lines().any(loads)
    }

    pub fn add_integration(&self) -> Result<()> {
        let append = || {
            self.file.parent().map_or(Ok(()), fs::create_dir_all)?;
            // The first line break is for a file that does not end in one.
            writeln!(File::options().append(true).create(true).open(&self.file)?, "\n{}", self.line)
        };
        append().with_context(|| format!("can't write {}", self.file.display()))
    }
}

/// This program's absolute path, since a shell may read its start-up file before its PATH is
/// complete. A link on the PATH is preferred, because the link still works after an upgrade.
fn own_path() -> Option<String> {
    let program = env::current_exe().ok()?.canonicalize().ok()?;
    let folders = env::var_os("PATH").unwrap_or_default();
    let link = env::split_paths(&folders)
        .map(|folder| folder.join("agent-monitor"))
        .find(|path| path.is_absolute() && path.canonicalize().is_ok_and(|real| real == program));
    Some(link.unwrap_or(program).to_string_lossy().into_owned())
}
