//! One session of a store, as lines. Every query goes by one of the agent's own indexes, so the
//! size of the store does not matter.
//!
//! A line holds the messages that were created in one millisecond, which is nearly always one
//! message. The line's position comes from that time, and so stays the same when rows change.

use std::{io, path::Path};

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::store;
use crate::{backward::BUDGET, json};

/// The positions of one line. Each event of a line needs a position of its own.
const POSITIONS: u64 = 1024;

/// More messages than a person queues during one step of the agent.
const MOST_QUEUED: u32 = 64;

/// A session as it was when it was opened.
pub struct Session {
    store: Connection,
    id: String,
    /// The title that the agent or the person has given.
    pub title: Option<String>,
    /// The time of the first message that `/undo` has taken back. Such messages stay in the store
    /// until the next request.
    undone: Option<i64>,
    /// The time of the last line.
    last: Option<i64>,
    /// The last step that has not been taken back.
    last_step: Option<Step>,
}

/// One of the assistant's messages, without its content. A turn has a step for each request to the
/// model.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Step {
    role: String,
    pub time: Times,
    pub finish: Option<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Times {
    pub created: i64,
    pub completed: Option<i64>,
}

impl Session {
    pub fn open(path: &Path, id: &str) -> io::Result<Self> {
        Self::read(store::open(path)?, id).map_err(io::Error::other)
    }

    fn read(store: Connection, id: &str) -> Result<Self> {
        let (title, revert): (String, Option<String>) =
            store.query_row("SELECT title, revert FROM session WHERE id = ?1", [id], |row| {
                row.try_into()
            })?;
        let revert: Value = json::parse(revert.unwrap_or_default().as_bytes());
        let query = "SELECT time_created FROM message WHERE id = ?1";
        let undone =
            store.query_row(query, [revert["messageID"].as_str()], |row| row.get(0)).optional()?;
        let title = Some(title).filter(|title| !is_placeholder(title));
        let mut session = Self { store, id: id.into(), title, undone, last: None, last_step: None };
        session.last = undone.or(session.time_before(i64::MAX)?);
        session.last_step = session.step_before(undone.unwrap_or(i64::MAX))?;
        Ok(session)
    }

    /// The last position of the last line.
    pub fn len(&self) -> u64 {
        self.last.map_or(0, |time| position(time) + POSITIONS - 1)
    }

    /// Whether the last step has not ended.
    pub fn has_open_step(&self) -> bool {
        self.last_step.as_ref().is_some_and(|step| step.time.completed.is_none())
    }

    /// The position before which no line will change, unless the person takes a turn back. The
    /// position is at most `end`.
    pub fn settled(&self, end: u64) -> io::Result<u64> {
        let from = self.last_step.as_ref().map_or(0, |Step { time, .. }| {
            time.created.saturating_add(time.completed.is_some().into())
        });
        let time = self.time_from(from).map_err(io::Error::other)?;
        Ok(time.map_or(end, position).min(end))
    }

    /// Whether the line that has the position `at` is still there. If it is not, the person has
    /// taken back a turn, and what was read before is out of date.
    pub fn has_line(&self, at: u64) -> bool {
        let time = (at / POSITIONS) as i64;
        let is_there = self.time_from(time).is_ok_and(|found| found == Some(time));
        is_there && (self.undone != Some(time) || at == position(time))
    }

    /// The last line that starts at or after `floor` and before `end`, with its position.
    pub fn line_before(&self, floor: u64, end: u64) -> io::Result<Option<(u64, Vec<u8>)>> {
        let time = self.time_before(time_at(end.min(self.len())));
        self.line(time.map(|time| time.filter(|&time| position(time) >= floor)))
    }

    /// The first line that starts at or after `at`, with its position.
    pub fn line_from(&self, at: u64) -> io::Result<Option<(u64, Vec<u8>)>> {
        self.line(self.time_from(time_at(at)))
    }

    fn time_before(&self, end: i64) -> Result<Option<i64>> {
        let query = "SELECT max(time_created) FROM message
            WHERE session_id = ?1 AND time_created < ?2";
        self.store.prepare_cached(query)?.query_row(params![self.id, end], |row| row.get(0))
    }

    fn time_from(&self, start: i64) -> Result<Option<i64>> {
        let query = "SELECT min(time_created) FROM message
            WHERE session_id = ?1 AND time_created BETWEEN ?2 AND ?3";
        self.store
            .prepare_cached(query)?
            .query_row(params![self.id, start, self.last], |row| row.get(0))
    }

    fn step_before(&self, end: i64) -> Result<Option<Step>> {
        let mut query = self.store.prepare_cached(
            "SELECT time_created, data FROM message WHERE session_id = ?1 AND time_created < ?2
             ORDER BY time_created DESC, id DESC LIMIT ?3",
        )?;
        let mut rows = query.query(params![self.id, end, MOST_QUEUED])?;
        while let Some(row) = rows.next()? {
            let mut step: Step = serde_json::from_slice(data(row, 1)?).unwrap_or_default();
            if step.role == "assistant" {
                step.time.created = row.get(0)?;
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    fn line(&self, time: Result<Option<i64>>) -> io::Result<Option<(u64, Vec<u8>)>> {
        let read = |time| Ok((position(time), self.line_at(time)?));
        time.and_then(|time| time.map(read).transpose()).map_err(io::Error::other)
    }

    /// Joins the rows' own JSON into the line that [`super::events`] reads.
    fn line_at(&self, time: i64) -> Result<Vec<u8>> {
        if self.undone == Some(time) {
            return Ok(b"{\"undone\":true}\n".into());
        }
        let previous = serde_json::json!(self.step_before(time)?);
        let is_followed = self.last_step.as_ref().is_some_and(|step| step.time.created > time);
        let head = format!(r#"{{"previous":{previous},"followed":{is_followed},"messages":[null"#);
        let mut line = head.into_bytes();
        let mut messages = self.store.prepare_cached(
            "SELECT id, data FROM message WHERE session_id = ?1 AND time_created = ?2 ORDER BY id",
        )?;
        let mut parts = self.store.prepare_cached(
            "SELECT id, data, time_updated FROM part WHERE message_id = ?1 ORDER BY id",
        )?;
        let mut messages = messages.query(params![self.id, time])?;
        while let Some(message) = messages.next()? {
            line.extend([br#",{"info":"#, data(message, 1)?, br#","parts":[null"#].concat());
            let mut parts = parts.query([message.get::<_, String>(0)?])?;
            while let Some(part) = parts.next()? {
                let (id, updated) = (Value::String(part.get(0)?), part.get::<_, i64>(2)?);
                let data = data(part, 1)?;
                // A part that does not fit is left out, like a file's line that is too long.
                if line.len() + data.len() < BUDGET as usize {
                    line.extend(format!(r#",{{"id":{id},"updated":{updated},"data":"#).bytes());
                    line.extend(data.iter().chain(b"}"));
                }
            }
            line.extend(b"]}");
        }
        line.extend(b"]}\n");
        Ok(line)
    }
}

/// What the session `child` was started for, if that session is a subagent of `parent`.
pub fn subagents_task(path: &Path, parent: &str, child: &str) -> Option<String> {
    let query = "SELECT title FROM session WHERE id = ?1 AND parent_id = ?2";
    let title: String =
        store::open(path).ok()?.query_row(query, [child, parent], |row| row.get(0)).ok()?;
    // The title is such as `Find the total (@general subagent)`.
    Some(title.rsplit_once(" (@").map_or(&*title, |(task, _)| task).to_owned())
}

/// Whether `title` is what a session is called until the model has named it.
pub fn is_placeholder(title: &str) -> bool {
    let time = title.strip_prefix("New session - ").or(title.strip_prefix("Child session - "));
    time.is_some_and(|time| model::Timestamp::try_from(time.to_owned()).is_ok())
}

fn data<'a>(row: &'a Row, column: usize) -> Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_bytes().unwrap_or(b"null"))
}

fn position(time: i64) -> u64 {
    time.clamp(0, i64::MAX / POSITIONS as i64) as u64 * POSITIONS
}

/// The first time whose line starts at or after the position `at`.
fn time_at(at: u64) -> i64 {
    at.div_ceil(POSITIONS) as i64
}
