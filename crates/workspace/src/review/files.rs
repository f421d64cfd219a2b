//! Reads a file of a pane's repository, or an image or plan that its agent has named.

use std::{
    ffi::OsStr,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::{Component, Path, PathBuf},
    time::{Duration, Instant},
};

use git::Repository;
use model::{
    Area, Code, Image, InputFormat, Message, Refusal, Role,
    files::{Content, File, FilePage, Folder, is_image, is_markdown, mentioned_in, mentions},
    limits::IMAGE_BYTES,
};
use transcript::{Transcript, find::Found};
use watch::redact;

use super::Reader;

const TEXT_BYTES: usize = 512 * 1024;

/// How long a transcript is searched for a path, from its end.
const SEARCH_TIME: Duration = Duration::from_secs(4);

impl Reader<'_> {
    pub async fn folder(&self, path: &str, from: usize) -> Result<Folder, Refusal> {
        Repository::required(&self.snapshot.pane.path).await?.folder(path, from, self.may_act).await
    }

    pub async fn file(&self, page: &FilePage) -> Result<File, Refusal> {
        let mut file = self.find_file(page).await?;
        if let Content::Text { text, .. } = &mut file.content {
            redact::prose(text, self.secrets);
        }
        Ok(file)
    }

    async fn find_file(&self, page: &FilePage) -> Result<File, Refusal> {
        let (path, from) = (in_home(&self.watcher.config().home, &page.path), page.from);
        if let Some(repository) = Repository::of(&self.snapshot.pane.path).await? {
            if let Some((side, comparison, area)) = &page.side {
                let turn = self.turn(comparison).await?.changes;
                let changed = repository.changed_file(comparison, turn, &page.path, *area).await?;
                if changed.area() == Area::Untracked && !self.may_act {
                    return Err(missing());
                }
                if let Some(bytes) = changed.side(*side, IMAGE_BYTES as u64 + 1).await? {
                    return read(page.path.clone(), bytes.len() as u64, Cursor::new(bytes), from);
                }
            }
            if let Some(inside) = repository.relative(&path.to_string_lossy())
                && repository.has_file(&inside, self.may_act).await?
            {
                return disk::read(repository.root.clone(), move || {
                    match in_place_of_file(&repository.root, Path::new(&inside)) {
                        Some(content) => Ok(File { path: inside, size: 0, content }),
                        None => open(&repository.root, Path::new(&inside), inside.clone(), from),
                    }
                })
                .await?;
            }
        }
        let is_plain =
            path.is_absolute() && path.components().all(|part| part != Component::ParentDir);
        if !(self.may_act && is_plain && (is_image(&page.path) || is_markdown(&page.path))) {
            return Err(missing());
        }
        let (config, snapshot) = (self.watcher.config().clone(), self.snapshot.clone());
        disk::read(path.clone(), move || {
            let Found::Certain(transcript) = agents::identify::identify(&config, &snapshot) else {
                return Err(missing());
            };
            let is_wanted = |word: &str| {
                in_home(&config.home, &mentioned_in(&snapshot.pane.path, word)) == path
            };
            let is_named = |name: &OsStr| names(&transcript, &name.to_string_lossy(), is_wanted);
            let place = path.parent().zip(path.file_name()).filter(|(_, name)| is_named(name));
            // The folder may be reached through a link, as `/tmp` is on macOS. The file itself must
            // not be a link.
            let (folder, name) = place.ok_or_else(missing)?;
            let file = open(folder, Path::new(name), path.display().to_string(), from)?;
            let is_as_named =
                matches!(file.content, Content::Text { .. }) == is_markdown(&file.path);
            if is_as_named { Ok(file) } else { Err(missing()) }
        })
        .await?
    }
}

/// The refusal for any file that may not be read. The words never vary, so that they don't reveal
/// which files exist.
fn missing() -> Refusal {
    Code::NotFound.because(
        "that is not a file of the pane's repository, nor an image or plan that its agent has named",
    )
}

fn in_home(home: &Path, path: &str) -> PathBuf {
    path.strip_prefix("~/").map_or_else(|| path.into(), |rest| home.join(rest))
}

/// Whether the agent itself has written a path that ends in `name` and passes `is_wanted`. What a
/// tool printed does not count, since any web page or file could put a path there.
fn names(transcript: &Transcript, name: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    let in_text = |text: &str| mentions(text).any(|mention| is_wanted(mention.path));
    let in_message = |message: &Message| match &message.tool {
        Some(tool) => {
            tool.path.as_deref().is_some_and(&is_wanted)
                || (tool.format != InputFormat::Diff && in_text(&tool.input))
        }
        None => message.role == Role::Assistant && in_text(&message.text),
    };
    let started = Instant::now();
    let mut pages = transcript.pages_with(name).take_while(|_| started.elapsed() < SEARCH_TIME);
    pages.any(|messages| messages.iter().any(in_message))
}

/// Says if a file that git lists is a symbolic link, or has been deleted. Nothing is said of what
/// lies behind a folder that has become a link.
fn in_place_of_file(root: &Path, path: &Path) -> Option<Content> {
    if path.ancestors().skip(1).any(|folder| folder != "" && root.join(folder).is_symlink()) {
        return None;
    }
    match root.join(path).read_link() {
        Ok(target) => Some(Content::Link { target: target.display().to_string() }),
        Err(error) => (error.kind() == io::ErrorKind::NotFound).then_some(Content::Deleted),
    }
}

fn open(folder: &Path, path: &Path, name: String, from: usize) -> Result<File, Refusal> {
    let file = git::files::open(folder, path).map_err(|_| missing())?;
    read(name, file.metadata().map_err(|_| missing())?.len(), BufReader::new(file), from)
}

fn read(path: String, size: u64, source: impl BufRead, from: usize) -> Result<File, Refusal> {
    let content = content(&path, size, source, from)
        .map_err(|error| Code::Storage.because(format!("can't read the file: {error}")))?;
    Ok(File { path, size, content })
}

fn content(path: &str, size: u64, mut source: impl BufRead, from: usize) -> io::Result<Content> {
    let mut bytes = Vec::new();
    if is_image(path) && size <= IMAGE_BYTES as u64 {
        source.take(size).read_to_end(&mut bytes)?;
        let bytes = Image(bytes.into());
        return image_content(bytes.clone()).or_else(|_| text(Cursor::new(bytes.0), from));
    }
    text(&mut source, from)
}

/// The image with the media type that its bytes have, if they are those of an image.
pub fn image_content(bytes: Image) -> Result<Content, Refusal> {
    let media_type = format!("image/{}", images::check(&bytes)?.replace("jpg", "jpeg"));
    Ok(Content::Image { media_type, bytes })
}

/// Reads a page of text, from line `from`. The page has only whole lines, unless a single line is
/// longer than a page.
fn text(mut source: impl BufRead, from: usize) -> io::Result<Content> {
    for _ in 0..from {
        if source.skip_until(b'\n')? == 0 {
            break;
        }
    }
    let mut bytes = Vec::new();
    source.take(TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.contains(&0) {
        return Ok(Content::Binary);
    }
    let is_cut = bytes.len() > TEXT_BYTES;
    if is_cut && let Some(end) = bytes.iter().rposition(|&byte| byte == b'\n') {
        bytes.truncate(end + 1);
    }
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Content::Text { next: is_cut.then(|| from + text.lines().count()), text })
}
