//! macOS keeps some folders from a program until the person has granted access to them. A program
//! without the grant is refused, or waits for as long as a consent dialog is open.
//!
//! This module words both cases, with what to switch on.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use model::Refusal;

use crate::{look_at, unreadable};

/// The label of our launchd service, which launchd puts in `XPC_SERVICE_NAME`.
pub const LAUNCHD_LABEL: &str = "agent-monitor";

/// macOS refuses with this error. A file's mode refuses with another, `EACCES`.
const EPERM: i32 = 1;

/// The guarded folders: a path under the home folder or an absolute path, whether each folder in
/// that path is guarded on its own, and the name of the switch in System Settings.
const GUARDED: [(&str, bool, &str); 6] = [
    ("Documents", false, "Documents Folder"),
    ("Desktop", false, "Desktop Folder"),
    ("Downloads", false, "Downloads Folder"),
    ("Library/Mobile Documents", true, "iCloud Drive"),
    ("Library/CloudStorage", true, "the name of that cloud service"),
    ("/Volumes", true, "Removable Volumes or Network Volumes"),
];

/// Refuses a folder that macOS keeps from this process, or that does not answer. Any other error
/// is left to the work that follows.
///
/// This can raise a consent dialog, so call it only for a folder that the person uses.
pub async fn require(folder: &Path) -> Result<(), Refusal> {
    let opened = look_at(folder, |folder| fs::read_dir(folder).map(drop)).await?;
    opened.err().and_then(|error| refusal(folder, &error)).map_or(Ok(()), Err)
}

/// The refusal to show, if `error` means that macOS keeps `path` from this process.
pub fn refusal(path: &Path, error: &io::Error) -> Option<Refusal> {
    let advice = advice(path).filter(|_| error.raw_os_error() == Some(EPERM))?;
    Some(unreadable(path, &format!("macOS does not allow it; {advice}")))
}

/// The top of the guarded folder that `path` is in, such as `~/Documents`. Touches no file.
pub fn guarded_folder(path: &Path) -> Option<PathBuf> {
    grantee().and(guarded(path)).map(|(top, _)| top)
}

/// What to add when `path` does not answer, if a consent dialog could be the cause.
pub(crate) fn dialog_advice(path: &Path) -> Option<String> {
    let advice = guarded(path).and(advice(path))?;
    Some(format!(
        "; if a dialog on the Mac's screen asks for access, choose Allow. Otherwise, {advice}"
    ))
}

/// What to switch on so that this process may read `path`. Returns `None` except on a Mac.
fn advice(path: &Path) -> Option<String> {
    let (name, program) = grantee()?;
    let switch = match guarded(path) {
        Some((_, switch)) => {
            format!(
                "Files & Folders, and under {name} switch on {switch}. If that is not listed, open "
            )
        }
        None => String::new(),
    };
    Some(format!(
        "on the Mac, open System Settings, Privacy & Security, {switch}Full Disk Access and add {program}"
    ))
}

/// The program that macOS holds responsible for this process: its name in System Settings, and how
/// to find its file.
fn grantee() -> Option<(&'static str, String)> {
    if env::var_os("XPC_SERVICE_NAME").is_some_and(|label| label == LAUNCHD_LABEL) {
        let program = env::current_exe().unwrap_or_else(|_| "agent-monitor".into());
        let restart = format!("launchctl kickstart -k gui/$(id -u)/{LAUNCHD_LABEL}");
        let then = format!("Then restart the service with `{restart}`");
        return Some(("agent-monitor", format!("{}. {then}", program.display())));
    }
    let terminal = "the terminal app that started Agent Monitor";
    cfg!(target_os = "macos").then(|| (terminal, terminal.to_owned()))
}

/// The top of the guarded folder that `path` is in, and the name of its switch.
fn guarded(path: &Path) -> Option<(PathBuf, &'static str)> {
    let home = env::home_dir()?;
    GUARDED.into_iter().find_map(|(folder, has_several, switch)| {
        let folder = home.join(folder);
        let first = path.strip_prefix(&folder).ok()?.components().next();
        Some((if has_several { folder.join(first?) } else { folder }, switch))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_leads_to_the_top_of_its_guarded_folder() {
        let home = env::home_dir().unwrap();
        let icloud = "Library/Mobile Documents/com~apple~CloudDocs";
        for (path, top) in [
            ("Documents", Some("Documents")),
            ("Desktop/shop/src", Some("Desktop")),
            (&format!("{icloud}/shop"), Some(icloud)),
            ("/Volumes/T7/shop", Some("/Volumes/T7")),
            ("/Volumes", None),
            ("Documents-old", None),
            ("code/Documents", None),
        ] {
            let found = guarded(&home.join(path)).map(|(top, _)| top);
            assert_eq!(found, top.map(|top| home.join(top)), "{path}");
        }
    }
}
