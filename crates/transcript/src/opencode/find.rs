//! Finds the session that an OpenCode shows, and the sessions of a folder.
//!
//! The agent writes down nowhere which session it shows, and one process moves between sessions.
//! But it keeps the session's title in its terminal's title. Where several sessions fit that title,
//! the screen must show words that only one of them has.

use std::{
    collections::{BTreeSet, HashSet},
    io,
    path::Path,
};

use model::{PageCursor, Timestamp, letters};
use rusqlite::{Connection, Result, params};

use super::{
    session::{Session, is_placeholder},
    store,
};
use crate::{Transcript, find::Found, history::Past};

/// The agent cuts a title of more than 40 UTF-16 units to 37.
const TITLE_UNITS: usize = 40;
const CUT_TITLE_UNITS: usize = 37;

/// The most sessions that are compared with a screen. With more, the session is unknown.
const MOST_COMPARED: usize = 32;

/// How long the terminal's title, as tmux last gave it, may be behind the store's.
const TITLE_LAG_MS: u64 = 5000;

/// Deeper than subagents start each other.
const MOST_ANCESTORS: usize = 16;

/// The bar beside requests, commands and the input box.
const BAR: char = '┃';

/// The conversation's rows are indented by five columns, and those of code or lists by a few more.
/// The sidebar is far to the right.
const MOST_INDENT: usize = 24;

/// What a pane shows of the agent.
pub struct Terminal<'a> {
    /// What the agent puts before a session's title in the terminal's title, such as `OC | `.
    pub title_prefix: &'a str,
    /// The terminal's title while the agent shows no session, or one that has no title yet.
    pub plain_title: &'a str,
    pub title: &'a str,
    /// The screen's text.
    pub screen: &'a str,
    /// The agent's working folder.
    pub directory: &'a Path,
    /// The agent's command line.
    pub arguments: &'a [String],
    /// Whether the agent's process has the store open. A wrapper or a daemon's client does not.
    pub has_store_open: bool,
}

struct Candidate {
    id: String,
    /// The session itself, or for a subagent's session the conversation that started the subagent.
    root: String,
}

/// Finds the conversation that `terminal` shows, in the store at `path`.
pub fn find(path: &Path, terminal: &Terminal) -> Found {
    let title = terminal.title.split_once(terminal.title_prefix).map(|(_, title)| title);
    let rows = rows_above_input(terminal.screen);
    if is_start_page(&rows) {
        return Found::NotYet;
    }
    let candidates = store::open(path)
        .and_then(|store| candidates(&store, title, terminal).map_err(io::Error::other));
    let candidates = candidates.unwrap_or_default();
    let roots: HashSet<_> = candidates.iter().map(|candidate| &candidate.root).collect();
    // In a store that may not be the agent's own, another session may happen to have the title. An
    // attached agent may show a session of another machine.
    let is_own_store =
        terminal.has_store_open && !terminal.arguments.iter().any(|word| word == "attach");
    let shown = match roots.len() {
        1 if title.is_some() && is_own_store => candidates.first(),
        _ if candidates.len() > MOST_COMPARED => None,
        _ => by_screen(path, &candidates, &rows),
    };
    shown.map_or(Found::Unknown, |shown| {
        Found::Certain(Transcript::OpenCode(path.into(), shown.root.clone()))
    })
}

/// The conversations in `directory`, without those of subagents.
pub fn history(path: &Path, directory: &Path) -> Vec<Past> {
    let read = |store: Connection| -> Result<Vec<Past>> {
        let mut query = store.prepare(
            "SELECT id, time_updated FROM session
             WHERE directory = ?1 AND parent_id IS NULL AND time_archived IS NULL",
        )?;
        let sessions = query.query_map([directory.to_string_lossy()], |row| {
            let (id, updated): (String, i64) = row.try_into()?;
            let transcript = Transcript::OpenCode(path.into(), id.clone());
            let updated_at = Timestamp(updated.max(0) as u64).min(Timestamp::now());
            Ok(Past { id, updated_at, transcript })
        })?;
        sessions.filter(|past| past.as_ref().is_ok_and(|past| is_id(&past.id))).collect()
    };
    store::open(path).ok().and_then(|store| read(store).ok()).unwrap_or_default()
}

/// Whether `text` is a session's id. An id goes on the command line that resumes the session.
fn is_id(text: &str) -> bool {
    text.strip_prefix("ses_").is_some_and(|rest| rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// Every session that the agent may be showing under this `title`. The agent lists only the
/// sessions of its own project, and opens another only if its command line names that session.
fn candidates(
    store: &Connection,
    title: Option<&str>,
    terminal: &Terminal,
) -> Result<Vec<Candidate>> {
    let mut query = store.prepare(
        "SELECT id, parent_id, title, time_updated FROM session WHERE project_id IN (
             SELECT id FROM project WHERE ?1 = worktree OR instr(?1, worktree || '/') = 1
             UNION SELECT project_id FROM session WHERE directory = ?1 OR id = ?2)",
    )?;
    let mut words = terminal.arguments.iter().filter_map(|word| word.rsplit('=').next());
    let named = words.find(|word| is_id(word));
    let mut sessions = query.query(params![terminal.directory.to_string_lossy(), named])?;
    // With the title switched off, the terminal's title is not the agent's and any session fits.
    let has_own_title = terminal.title.ends_with(terminal.plain_title);
    // Only letters and digits are compared, because the agent draws Markdown without its marks, and
    // tmux may escape a title's.
    let (title, lately) = (title.map(letters), Timestamp::now().0.saturating_sub(TITLE_LAG_MS));
    let mut found = Vec::new();
    while let Some(row) = sessions.next()? {
        let (id, parent, own, updated): (String, Option<String>, String, i64) = row.try_into()?;
        let fits = match &title {
            Some(title) => !is_placeholder(&own) && letters(&as_shown(&own)) == *title,
            None if parent.is_some() => false,
            None => !has_own_title || is_placeholder(&own) || updated >= lately as i64,
        };
        if fits {
            found.push(Candidate { root: root(store, &id)?, id });
        }
    }
    found.retain(|candidate| is_id(&candidate.root));
    Ok(found)
}

fn root(store: &Connection, id: &str) -> Result<String> {
    let mut id = id.to_owned();
    for _ in 0..MOST_ANCESTORS {
        let query = "SELECT parent_id FROM session WHERE id = ?1";
        match store.query_row(query, [&id], |row| row.get(0))? {
            Some(parent) => id = parent,
            None => break,
        }
    }
    Ok(id)
}

fn as_shown(title: &str) -> String {
    let units: Vec<u16> = title.encode_utf16().take(TITLE_UNITS + 1).collect();
    let shown = if units.len() > TITLE_UNITS { &units[..CUT_TITLE_UNITS] } else { &units };
    String::from_utf16_lossy(shown)
}

fn has_bar(row: &str) -> bool {
    row.trim_start().starts_with(BAR)
}

/// The rows above the input box or the dialog, whose words are in no session.
fn rows_above_input(screen: &str) -> Vec<&str> {
    let mut rows: Vec<&str> = screen.lines().collect();
    while rows.pop_if(|row| !has_bar(row)).is_some() {}
    while rows.pop_if(|row| has_bar(row)).is_some() {}
    rows
}

/// Whether the rows have the agent's logo and nothing else. A scroll bar is one block wide.
fn is_start_page(rows: &[&str]) -> bool {
    rows.iter().any(|row| row.matches('█').count() > 1)
        && rows.iter().all(|row| letters(row).is_empty())
}

/// Which of the screen's rows one session accounts for.
struct Account {
    rows: BTreeSet<usize>,
    /// Whether the agent may be streaming an answer, which the store gets only at its end.
    is_streaming: bool,
    /// Whether the session has older messages than those that were read.
    has_more: bool,
}

/// The candidate that has every row that any other has, and a row that each other lacks.
fn by_screen<'a>(path: &Path, candidates: &'a [Candidate], rows: &[&str]) -> Option<&'a Candidate> {
    let words_of = |row: &&str| {
        let text = row.trim_start_matches([' ', BAR]);
        // A wide gap leads to the sidebar, and `▣` to the names of the mode and the model.
        let words = letters(text.split("   ").next()?);
        let indent = row[..row.len() - text.len()].chars().count();
        (!words.is_empty() && indent <= MOST_INDENT && !text.starts_with('▣'))
            .then_some((has_bar(row), words))
    };
    let rows: Vec<(bool, String)> = rows.iter().filter_map(words_of).collect();
    let account = |candidate| Some((candidate, account(path, candidate, &rows).ok()?));
    let accounts: Vec<_> = candidates.iter().map(account).collect::<Option<_>>()?;
    let (best, own) = accounts.iter().max_by_key(|(_, account)| account.rows.len())?;
    let rules_out = |other: &Account| {
        // A request has a bar beside it, and is stored before it is shown.
        let is_proof = |row: &usize| !other.is_streaming || rows[*row].0;
        // The desk may have scrolled back to older messages, of which a row or two fit by chance.
        let is_by_chance = other.has_more && own.rows.len() * 2 <= rows.len();
        other.rows.is_subset(&own.rows)
            && own.rows.difference(&other.rows).any(is_proof)
            && !is_by_chance
    };
    let mut others = accounts.iter().filter(|(other, _)| other.root != best.root);
    (!own.rows.is_empty() && others.all(|(_, other)| rules_out(other))).then_some(*best)
}

fn account(path: &Path, candidate: &Candidate, rows: &[(bool, String)]) -> io::Result<Account> {
    let is_streaming = Session::open(path, &candidate.id)?.has_open_step();
    let transcript = Transcript::OpenCode(path.into(), candidate.id.clone());
    let mut page = transcript.read(&PageCursor::default())?;
    let texts: Vec<String> = page.texts_mut().map(|text| letters(text)).collect();
    let has = |row: &usize| texts.iter().any(|text| text.contains(&rows[*row].1));
    let rows = (0..rows.len()).filter(has).collect();
    Ok(Account { rows, is_streaming, has_more: page.start > 0 })
}
