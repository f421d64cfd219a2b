//! Leaves tags, progress or a notice on a pane, or tags on a session.

use futures_util::future::join_all;
use input::{ActionContext, PaneLock};
use model::{Announcement, Code, Preconditions, Progress, Refusal, limits};
use tmux::Note;
use watch::{Need, Watcher, notes};

use super::find;

pub fn check_tags(tags: &[String]) -> Result<(), Refusal> {
    if tags.len() > limits::TAGS {
        return Err(Code::TooLarge.because(format!("at most {} tags", limits::TAGS)));
    }
    if tags.iter().any(|tag| tag.trim().is_empty() || tag.trim().contains(char::is_control)) {
        return Err(Code::BadRequest.because("a tag is one line of text, and not empty"));
    }
    tags.iter().try_for_each(|tag| fits("a tag", tag.trim(), limits::TAG_CHARS))
}

pub fn check_progress(Progress { percent, label }: &Progress) -> Result<(), Refusal> {
    if *percent > Some(100) {
        return Err(Code::BadRequest.because("percent is from 0 to 100"));
    }
    fits("the label", label, limits::TITLE_CHARS)
}

pub fn check_notice(Announcement { title, subtitle, body }: &Announcement) -> Result<(), Refusal> {
    if title.trim().is_empty() {
        return Err(Code::BadRequest.because("a notification needs a title"));
    }
    fits("the title", title, limits::TITLE_CHARS)?;
    fits("the subtitle", subtitle, limits::TITLE_CHARS)?;
    fits("the body", body, limits::BODY_CHARS)
}

fn fits(what: &str, text: &str, limit: usize) -> Result<(), Refusal> {
    match text.chars().nth(limit) {
        Some(_) => Err(Code::TooLarge.because(format!("{what} is over {limit} characters"))),
        None => Ok(()),
    }
}

pub async fn tags(lock: &mut PaneLock<'_>, tags: &[String]) -> Result<(), Refusal> {
    set(lock, Note::Tags, &notes::write_tags(tags)).await
}

pub async fn progress(lock: &mut PaneLock<'_>, progress: Option<&Progress>) -> Result<(), Refusal> {
    set(lock, Note::Progress, &progress.map(notes::write_progress).unwrap_or_default()).await
}

pub async fn notice(lock: &mut PaneLock<'_>, words: &Announcement) -> Result<(), Refusal> {
    let notice = watch::notice(&words.title, &words.subtitle, &words.body);
    set(lock, Note::Notice, &notes::write_notice(&notice)).await
}

async fn set(lock: &mut PaneLock<'_>, note: Note, value: &str) -> Result<(), Refusal> {
    let (state, notes) = (&lock.snapshot.state, &lock.snapshot.state.notes);
    let old = match note {
        Note::Tags => &notes.tags,
        Note::Progress => &notes.progress,
        Note::Notice => &notes.notice,
    };
    // Setting a tmux option redraws the terminals at the desk, so an unchanged value is not set.
    if old != value {
        lock.context.step(lock.engine.tmux.set_note(state, note, value)).await?;
        lock.refresh().await?;
    }
    Ok(())
}

pub async fn session_tags(
    watcher: &Watcher,
    name: &str,
    tags: &[String],
    preconditions: &Preconditions,
    context: &ActionContext,
) -> Result<(), Refusal> {
    let session = find::locate(watcher, name, preconditions).await?;
    context.set_target(name);
    let (engine, value) = (watcher.engine(&session.pane)?, notes::write_tags(tags));
    context.step(engine.tmux.set_session_tags(session.server, session.number, &value)).await?;
    let members = find::members(watcher, name);
    join_all(members.iter().map(|member| engine.ask(Need::Listed(member.pane.number())))).await;
    Ok(())
}
