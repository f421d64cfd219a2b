//! Reads and colours a part of a diff or a file.

use model::{
    Change, Code, Diff, DiffPage, Query, Refusal,
    files::{Content, File, FilePage, is_image, is_markdown},
    view::{Address, View},
};

use super::Reader;
use crate::{
    backend::rendering::off_thread,
    wire::{FileContent, LINES_PER_PART, Part, ReviewContent},
};

/// How many lines of a file stand above the one that a link leads to.
const LINES_ABOVE: usize = 300;

impl Reader<'_> {
    /// The part of a diff or a file that starts at the address's `from`, or that has its `line`.
    pub async fn part(&self, address: Address) -> Result<Part, Refusal> {
        let path = address.file.clone().unwrap_or_default();
        let part = async {
            if address.view == View::Files {
                let (file, from) = self.file(&address).await?;
                return off_thread(move || file_part(&file, from)).await;
            }
            let diff = self.diff(&address).await?;
            off_thread(move || diff_part(&path, diff)).await
        };
        match Box::pin(part).await {
            Err(refusal) if refusal.code == Code::NotFound => {
                Ok(Part { notes: vec!["This is no longer there.".into()], ..Part::default() })
            }
            part => part,
        }
    }

    async fn diff(&self, address: &Address) -> Result<Diff, Refusal> {
        let Address { area, from, context, line, .. } = *address;
        let page =
            DiffPage { path: address.file.clone().unwrap_or_default(), area, from, context, line };
        self.ask(Query::Diff(address.pane.clone(), address.comparison(), page)).await
    }

    /// The file, and the number of its lines that were skipped.
    pub(super) async fn file(&self, address: &Address) -> Result<(File, usize), Refusal> {
        let path = address.file.clone().unwrap_or_default();
        let from =
            address.line.map_or(address.from, |line| (line as usize).saturating_sub(LINES_ABOVE));
        let page = FilePage { path, from, side: None };
        Ok((self.ask(Query::File(address.pane.clone(), page)).await?, from))
    }
}

pub(super) fn file_content(address: &Address, file: File, from: usize) -> ReviewContent {
    let is_document = is_markdown(&file.path) && address.line.is_none() && from == 0;
    let content = match &file.content {
        Content::Image { .. } => FileContent::Image,
        Content::Binary => FileContent::Described(format!(
            "A binary file of {} KiB, which can't be shown.",
            file.size.div_ceil(1024)
        )),
        Content::Link { target } => FileContent::Described(format!(
            "This is a symbolic link to {target}. Links are not followed."
        )),
        Content::Deleted => FileContent::Described(
            "This file has been deleted. Until that is committed, Changes shows what it held."
                .into(),
        ),
        Content::Text { text, .. } if text.is_empty() => {
            FileContent::Described("There are no lines here.".into())
        }
        Content::Text { text, next } if is_document => {
            let html = render::document(&address.pane, &file.path, text);
            FileContent::Document(html.into_string(), next.is_some())
        }
        Content::Text { .. } => FileContent::Lines(file_part(&file, from)),
    };
    ReviewContent::File(file.path, content)
}

fn file_part(file: &File, from: usize) -> Part {
    let Content::Text { text, next } = &file.content else { return Part::default() };
    let is_one_cut_line = next.is_some() && !text.contains('\n');
    Part {
        version: file.size.to_string(),
        lines: render::file_lines(&file.path, text.lines().take(LINES_PER_PART), from).into(),
        from,
        next: text.lines().nth(LINES_PER_PART).map(|_| from + LINES_PER_PART).or(*next),
        notes: is_one_cut_line.then(|| "This line is cut.".to_owned()).into_iter().collect(),
    }
}

fn diff_part(path: &str, diff: Diff) -> Part {
    let (text, next) = first_lines(&diff);
    let file = diff.file.as_ref();
    let version = file.map(|file| file.version.clone()).unwrap_or_default();
    let is_deleted = file.is_some_and(|file| file.change == Change::Deleted);
    let shows_images = is_image(path) && !version.is_empty();
    // With lines, the summary only says where the API's page ends.
    let summary = diff.summary.as_deref().filter(|_| text.is_empty() && !shows_images);
    let notes = (is_deleted.then_some("This file was deleted.").into_iter())
        .chain(diff.notes.iter().map(String::as_str))
        .chain(summary)
        .chain([render::changed_line_ends(text)]);
    Part {
        notes: notes.filter(|note| !note.is_empty()).map(Into::into).collect(),
        lines: render::diff_lines(text, path).into(),
        from: diff.from,
        version,
        next,
    }
}

/// The lines of the diff that fit in one part, and the `from` of the next part if there is one.
fn first_lines(diff: &Diff) -> (&str, Option<usize>) {
    let (mut count, mut end) = (0, 0);
    for line in diff.text.split_inclusive('\n') {
        if count == LINES_PER_PART {
            return (&diff.text[..end], Some(diff.from + count));
        }
        count += usize::from(!line.starts_with("@@ "));
        end += line.len();
    }
    (&diff.text, diff.next)
}
