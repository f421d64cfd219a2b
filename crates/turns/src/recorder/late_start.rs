//! Finds the snapshot that a turn starts from, when the turn is noticed only after it has begun.
//!
//! A snapshot is taken at once. A file's change time then shows whether the person changed the file
//! before the turn, or whether the turn may have got there first. Such a file is taken from an
//! earlier snapshot, which may lack an edit of the person's, so the turn is not known exactly.

use git::snapshot::Taken;
use model::{Refusal, Timestamp};

use crate::{checkout::Locked, wording::names};

pub enum Start {
    Exact(Taken),
    /// With a sentence that says which files are in doubt.
    Inexact(Taken, String),
    /// Files have changed since the turn began, and no snapshot is from before that.
    Missed(Taken),
}

/// `now` has just been taken, and the turn began at `earliest` or later.
pub async fn find(checkout: &Locked, now: Taken, earliest: Timestamp) -> Result<Start, Refusal> {
    if now.changed_at.latest < earliest {
        return Ok(Start::Exact(now));
    }
    let (records, snapshots) = (checkout.records()?, &checkout.snapshots);
    let Some(earlier) = records.recent.iter().rfind(|taken| taken.at <= earliest) else {
        return Ok(Start::Missed(now));
    };
    let mut changes = snapshots.differences(&earlier.snapshot, &now.snapshot).await?;
    let late = snapshots.split_off_late(&mut changes, |time| time.latest >= earliest).await?;
    if late.is_empty() {
        return Ok(Start::Exact(now));
    }
    let before = late.iter().map(|(path, [before, _])| (path, before));
    let snapshot = snapshots.amend(Some(&now.snapshot), before).await?;
    let doubt = format!(
        "Changed before the turn's start could be recorded, so an edit from before the turn may \
         be included: {}.",
        names(late.keys())
    );
    Ok(Start::Inexact(now.amended(snapshot, earlier.head.clone()), doubt))
}
