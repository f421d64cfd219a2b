//! What a snapshot knows of its files that a git tree can't hold.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use model::Refusal;

use super::{Snapshots, unwritable, write_whole};
use crate::repository::digest;

pub const FOLDER: &str = "notes";

/// Why a file is not in a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Omission {
    TooLarge,
    Unreadable,
    /// A submodule, or another repository inside the checkout.
    Repository,
    /// When the turn began, git ignored the file, or it was outside the checkout.
    Ignored,
    /// The file was borrowed from the repository, which has dropped it since.
    Lost,
}

impl Omission {
    const ALL: [Self; 5] =
        [Self::TooLarge, Self::Unreadable, Self::Repository, Self::Ignored, Self::Lost];

    fn letter(self) -> char {
        match self {
            Self::TooLarge => 'l',
            Self::Unreadable => 'u',
            Self::Repository => 'r',
            Self::Ignored => 'i',
            Self::Lost => 'x',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    /// The file's permission bits, where they are not the usual ones.
    Permissions(u32),
    /// The number changes when the file does.
    Omitted(Omission, u64),
    /// The file is on a list, and no more is said of it.
    Listed,
}

/// Notes by path. The note of the empty path has the usual permissions.
///
/// On disk, each note is a letter, a number, a space and the path, ended by a zero byte. The file
/// is named for its contents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes(pub BTreeMap<PathBuf, Note>);

impl Notes {
    pub fn listing(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|path| (path, Note::Listed)).collect())
    }

    /// Empty notes in which a file usually has these permission bits, apart from `x`.
    pub fn with_usual(permissions: u32) -> Self {
        Self([(PathBuf::new(), Note::Permissions(permissions & 0o666))].into())
    }

    pub fn permissions(&self, path: &Path, is_executable: bool) -> u32 {
        match self.0.get(path) {
            Some(Note::Permissions(own)) => *own,
            _ => self.usual(is_executable),
        }
    }

    pub fn set_permissions(&mut self, path: &Path, permissions: u32) {
        match permissions == self.usual(permissions & 0o100 != 0) {
            true => self.0.remove(path),
            false => self.0.insert(path.to_owned(), Note::Permissions(permissions)),
        };
    }

    fn usual(&self, is_executable: bool) -> u32 {
        let plain = match self.0.get(Path::new("")) {
            Some(Note::Permissions(usual)) => *usual,
            _ => 0o644,
        };
        if is_executable { plain | (plain & 0o444) >> 2 } else { plain }
    }

    pub fn omitted(&self) -> impl Iterator<Item = (&PathBuf, Omission)> {
        self.0.iter().filter_map(|(path, note)| match note {
            Note::Omitted(why, _) => Some((path, *why)),
            _ => None,
        })
    }
}

impl Snapshots {
    pub(super) fn read_notes(&self, name: &str) -> Result<Notes, Refusal> {
        let bytes = fs::read(self.folder.join(FOLDER).join(name)).map_err(unwritable)?;
        let parse = |record: &[u8]| {
            let mut parts = record.splitn(2, |byte| *byte == b' ');
            let (letter, number) = str::from_utf8(parts.next()?).ok()?.split_at_checked(1)?;
            let (number, path) = (number.parse().ok()?, OsStr::from_bytes(parts.next()?).into());
            let omission = Omission::ALL.into_iter().find(|why| letter.starts_with(why.letter()));
            let note = match (letter, omission) {
                (_, Some(why)) => Note::Omitted(why, number),
                ("p", _) => Note::Permissions(number as u32),
                _ => Note::Listed,
            };
            Some((path, note))
        };
        Ok(Notes(bytes.split(|byte| *byte == 0).filter_map(parse).collect()))
    }

    /// Returns the name of the notes.
    pub(super) fn write_notes(&self, notes: &Notes) -> Result<String, Refusal> {
        let mut bytes = Vec::new();
        for (path, note) in &notes.0 {
            let head = match note {
                Note::Permissions(bits) => format!("p{bits} "),
                Note::Omitted(why, stamp) => format!("{}{stamp} ", why.letter()),
                Note::Listed => "-0 ".to_owned(),
            };
            bytes.extend([head.as_bytes(), path.as_os_str().as_bytes(), b"\0"].concat());
        }
        let name = digest(&bytes);
        let file = self.folder.join(FOLDER).join(&name);
        if !file.metadata().is_ok_and(|known| known.len() == bytes.len() as u64) {
            write_whole(&file, &bytes)?;
        }
        Ok(name)
    }
}
