//! The lines of a diff or a file, as the server has coloured them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeLine {
    pub kind: LineKind,
    /// The line's number in the old file and in the new one. A hunk's heading has the numbers of
    /// the hunk's first line.
    pub old: Option<u64>,
    pub new: Option<u64>,
    /// The escaped text, with its syntax colours and its changed words marked.
    pub html: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum LineKind {
    Same,
    Added,
    Removed,
    /// The heading of a hunk.
    Hunk,
    /// What git or an agent says between lines, such as `No newline at end of file`.
    Remark,
}

impl LineKind {
    /// The kind's class in the style sheet.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Same => "same",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Hunk => "hunk",
            Self::Remark => "remark",
        }
    }
}

impl CodeLine {
    /// The number that the line goes by: the new one, unless the line was removed.
    pub fn number(&self) -> Option<u64> {
        match self.kind {
            LineKind::Same | LineKind::Added => self.new,
            LineKind::Removed => self.old,
            LineKind::Hunk | LineKind::Remark => None,
        }
    }

    /// The line as a person reads it.
    pub fn text(&self) -> String {
        let escaped: String =
            self.html.split('<').filter_map(|piece| piece.rsplit('>').next()).collect();
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#13;", "\r"), ("&amp;", "&")]
            .iter()
            .fold(escaped, |text, (reference, plain)| text.replace(reference, plain))
    }
}

/// How many characters the column of these lines' numbers needs. It is 0 if they have no numbers.
pub fn number_width(lines: &[CodeLine]) -> u32 {
    let highest = lines.iter().flat_map(|line| line.old.max(line.new)).max();
    highest.map_or(0, |number| number.max(100).ilog10() + 1)
}
