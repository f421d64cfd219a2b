//! Reads what `git status --porcelain=v2 -z` and `git diff --numstat -z` print.

use std::{collections::HashMap, ffi::OsStr, os::unix::ffi::OsStrExt, path::PathBuf};

use model::{Area, Change, ChangedFile};

use crate::run::Printed;

pub struct Status {
    pub branch: Option<String>,
    /// By area.
    pub entries: Vec<Entry>,
    pub cut: bool,
}

pub struct Entry {
    pub file: ChangedFile,
    /// Its path byte for byte, and then any that it was renamed from.
    pub paths: Vec<PathBuf>,
}

impl Status {
    pub fn parse(printed: &Printed) -> Self {
        let mut status = Self { branch: None, entries: Vec::new(), cut: printed.cut };
        let mut records = records(&printed.bytes);
        while let Some(record) = records.next() {
            let after = |fields: usize| record.splitn(fields + 1, |&it| it == b' ').nth(fields);
            match *record {
                [b'?', ..] => status.add(Area::Untracked, b'A', after(1), None),
                [b'u', ..] => status.add(Area::Changed, b'U', after(10), None),
                [kind @ (b'1' | b'2'), b' ', staged, changed, ..] => {
                    let from = (kind == b'2').then(|| records.next()).flatten();
                    let path = after(if kind == b'2' { 9 } else { 8 });
                    status.add(Area::Staged, staged, path, from);
                    status.add(Area::Changed, changed, path, from);
                }
                _ => match record.strip_prefix(b"# branch.head ") {
                    None | Some(b"(detached)") => {}
                    Some(name) => status.branch = Some(String::from_utf8_lossy(name).into_owned()),
                },
            }
        }
        status.entries.sort_by_key(|entry| entry.file.area);
        status
    }

    fn add(&mut self, area: Area, letter: u8, path: Option<&[u8]>, from: Option<&[u8]>) {
        let change = match letter {
            b'.' => return,
            b'A' | b'C' => Change::Added,
            b'D' => Change::Deleted,
            b'R' => Change::Renamed,
            b'U' => Change::Conflicted,
            _ => Change::Modified,
        };
        let (Some(path), from) = (path, from.filter(|_| change == Change::Renamed)) else { return };
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let paths = [path].into_iter().chain(from).map(|it| OsStr::from_bytes(it).into()).collect();
        let (path, from) = (text(path), from.map(text));
        let file = ChangedFile { path, area, change, from, added: None, removed: None };
        self.entries.push(Entry { file, paths });
    }

    pub fn count_lines(&mut self, area: Area, numstat: &[u8]) {
        let (mut records, mut counts) = (records(numstat), HashMap::new());
        while let Some(record) = records.next() {
            let mut fields = record.splitn(3, |&byte| byte == b'\t');
            let mut number = || str::from_utf8(fields.next()?).ok()?.parse().ok();
            let lines: (Option<u32>, Option<u32>) = (number(), number());
            // A renamed file's two paths follow as records of their own.
            let path = fields.next().filter(|path| !path.is_empty()).or_else(|| records.nth(1));
            counts.extend(path.map(|path| (path, lines)));
        }
        for Entry { file, paths } in self.entries.iter_mut().filter(|it| it.file.area == area) {
            let lines = counts.get(paths[0].as_os_str().as_bytes());
            (file.added, file.removed) = lines.copied().unwrap_or_default();
        }
    }
}

/// Without a last one that was cut short.
fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == 0).filter_map(|record| record.strip_suffix(b"\0"))
}
