//! The list of changed files, and the diffs that come with it.

use std::collections::{BTreeSet, HashSet};

use futures_util::future::join_all;
use model::{
    Area, ChangedFile, Changes, Code, FILES_PER_COMMIT_FORM, FILES_PER_PAGE, LastTurnHasChanges,
    PaneId, PositionOfChange, Query, Refusal, Scope, view::Address,
};

use super::Reader;
use crate::wire::{ChangeList, Part};

/// A list comes with the diffs of its first few screens: up to this many files, and no further
/// file once they have this many changed lines.
const FIRST_FILES: usize = 5;
const FIRST_LINES: u32 = 100;

/// What a file counts as if its changed lines are not known.
const UNKNOWN_LINES: u32 = 30;

impl Reader<'_> {
    /// Changes `address` to that of the page of the list that is shown.
    pub(super) async fn list(&self, address: &mut Address) -> Result<ChangeList, Refusal> {
        let from = match address.file.clone() {
            None => address.from,
            Some(path) => {
                let (pane, comparison) = (address.pane.clone(), address.comparison());
                let scope = comparison.scope;
                match self.ask(Query::PositionOfChange(pane, comparison, path, address.area)).await
                {
                    Ok(PositionOfChange(Some(index))) => {
                        address.scope = Some(scope);
                        index - index % FILES_PER_PAGE
                    }
                    Err(refusal) if refusal.code != Code::NotFound => return Err(refusal),
                    // The file may have been committed meanwhile.
                    _ => 0,
                }
            }
        };
        *address = address.list().page_at(from);
        let changes = self.first_scope_with_changes(address).await?;
        let choice: Option<Changes> = match address.scope {
            Some(Scope::Turn) if changes.root.is_some() => {
                Some(self.ask(Query::CommitChoice(address.pane.clone(), 0)).await?)
            }
            _ => None,
        };
        let uncommitted = choice.as_ref().unwrap_or(&changes);
        let is_whole = |changes: &Changes| changes.files.len() == changes.total;
        Ok(ChangeList {
            uncommitted: match address.scope {
                Some(Scope::Branch) => 0,
                _ if is_whole(uncommitted) => paths(uncommitted).len(),
                _ => uncommitted.total,
            },
            lacks_uncommitted: is_whole(&changes)
                && !paths(uncommitted).is_subset(&paths(&changes)),
            changes,
            diffs: Vec::new(),
        })
    }

    /// The first diffs in the list at `address`. They start at the file that was `asked` for, if
    /// one was. A diff that can't be read is left out, and the page then asks for it and says why.
    pub(super) async fn first_diffs(
        &self,
        asked: &Address,
        address: &Address,
        changes: &Changes,
    ) -> Vec<(String, Area, Part)> {
        let named = changes.position_of(asked);
        let mut lines = 0;
        let files = changes.files.iter().enumerate().skip(named.unwrap_or(0)).take(FIRST_FILES);
        let files = files.take_while(|(_, file)| {
            let fits = lines < FIRST_LINES;
            lines += file.added.zip(file.removed).map_or(UNKNOWN_LINES, |(a, b)| a + b);
            fits
        });
        let address = changes.pinned(address);
        let read = |(index, file): (usize, &ChangedFile)| {
            let (mut diff, path, area) = (address.of_change(file), file.path.clone(), file.area);
            if Some(index) == named {
                (diff.from, diff.context, diff.line) = (asked.from, asked.context, asked.line);
            }
            async move { Some((path, area, self.part(diff).await.ok()?)) }
        };
        let reads: Vec<_> = files.map(read).collect();
        join_all(reads).await.into_iter().flatten().collect()
    }

    /// The paths of the last turn's files, as far as the commit form could show them.
    pub(super) async fn turn_paths(&self, pane: &PaneId) -> BTreeSet<String> {
        let (mut page, mut paths) = (Address::of_turn(pane, None), BTreeSet::new());
        while page.from < FILES_PER_COMMIT_FORM
            && let Ok(Changes { files, more, .. }) = self.changes(&page).await
        {
            page.from += files.len();
            paths.extend(files.into_iter().map(|file| file.path));
            if !more {
                break;
            }
        }
        paths
    }

    /// If `address` has no scope, it is given the first scope that has changes.
    async fn first_scope_with_changes(&self, address: &mut Address) -> Result<Changes, Refusal> {
        if address.scope.is_some() {
            return self.changes(address).await;
        }
        let turn = self.ask(Query::LastTurnHasChanges(address.pane.clone())).await;
        if matches!(turn, Ok(LastTurnHasChanges(true))) {
            address.scope = Some(Scope::Turn);
            if let Some(changes) =
                self.changes(address).await.ok().filter(|changes| changes.total > 0)
            {
                return Ok(changes);
            }
        }
        address.scope = Some(Scope::Uncommitted);
        let uncommitted = self.changes(address).await?;
        if uncommitted.files.is_empty() && uncommitted.root.is_some() {
            let branch = Address { scope: Some(Scope::Branch), ..address.clone() };
            let has_work = |changes: &Changes| {
                changes.total > 0 || changes.push.as_ref().is_some_and(|push| push.unpushed > 0)
            };
            if let Some(changes) = self.changes(&branch).await.ok().filter(has_work) {
                *address = branch;
                return Ok(changes);
            }
        }
        Ok(uncommitted)
    }

    async fn changes(&self, address: &Address) -> Result<Changes, Refusal> {
        self.ask(Query::Changes(address.pane.clone(), address.comparison(), address.from)).await
    }
}

fn paths(changes: &Changes) -> HashSet<&str> {
    changes.files.iter().map(|file| file.path.as_str()).collect()
}
