//! Reads what an address in the Changes or Files tab asks for, or a subagent's address, and
//! renders it.

use std::collections::BTreeSet;

use model::{
    Caller, Changes, Code, Conversation, Diff, DiffPage, Direction, FILES_PER_COMMIT_FORM,
    LastTurnHasChanges, PageCursor, PushTarget, Query, QueryResult, Refusal, Rights, Scope,
    UndoPreview,
    files::{File, FilePage, Folder},
};
use monitor::Monitor;
use render::{Address, View};
use serde::Serialize;

use super::rendering::{hash_of, off_thread};
use crate::wire::{Review, ReviewPage};

/// How many lines of a file stand above the one that a link leads to.
const LINES_ABOVE: usize = 300;

#[derive(Serialize)]
enum Found {
    /// The changed files. For the last turn's list, all the uncommitted changes come too.
    List(Changes, Option<Box<Changes>>),
    /// The files of the commit form, and the paths of the last turn's files.
    CommitChoice(Changes, BTreeSet<String>),
    UndoPreview(Direction, UndoPreview),
    Diff(Diff),
    /// A file, and the number of its lines that were skipped.
    File(File, usize),
    Folder(Folder),
    /// A page of a subagent's conversation, and the folder that its paths start from.
    Subagent(Conversation, String),
    /// Why the address leads nowhere.
    Nothing(String),
}

/// Reads and renders what `address` asks for. The result has no page if the page's hash is still
/// `known_hash`.
pub async fn render(
    monitor: &Monitor,
    caller: &Caller,
    mut address: Address,
    known_hash: Option<u32>,
) -> Result<Review, Refusal> {
    let is_read_only = monitor.pane(&address.pane).is_some_and(|pane| pane.read_only);
    let may_act = caller.rights == Rights::Full && !is_read_only;
    let mut found = match (Reader { monitor, caller }).find(&mut address, may_act).await {
        Err(refusal) if matches!(refusal.code, Code::NotFound | Code::BadRequest) => {
            Found::Nothing(refusal.error)
        }
        found => found?,
    };
    let run = match &mut found {
        Found::List(changes, other) => {
            other.iter_mut().for_each(|other| other.run = None);
            changes.run.take()
        }
        Found::CommitChoice(changes, _) => changes.run.take(),
        _ => None,
    };
    // Colouring has a time limit, so the same data can give different HTML. That is why the hash is
    // of the data.
    let hash = match &found {
        Found::Diff(diff) => {
            hash_of(&(&diff.text, &diff.notes, diff.file.as_ref().map(|file| &file.version)))
        }
        found => hash_of(&serde_json::to_string(found).ok()),
    };
    if known_hash == Some(hash) {
        return Ok(Review { page: None, run });
    }
    let page = off_thread(move || ReviewPage { hash, ..page(&address, found, may_act) }).await?;
    Ok(Review { page: Some(page), run })
}

fn page(address: &Address, found: Found, may_act: bool) -> ReviewPage {
    let mut page = ReviewPage { query: address.query(), ..ReviewPage::default() };
    page.follows = matches!(
        found,
        Found::List(..)
            | Found::UndoPreview(..)
            | Found::Folder(_)
            | Found::Subagent(..)
            | Found::Nothing(_)
    );
    let html = match found {
        Found::List(changes, uncommitted) => {
            let is_offered = may_act && address.scope == Some(Scope::Branch);
            let push = changes
                .push
                .as_ref()
                .filter(|push| is_offered && (push.unpushed > 0 || !push.exists));
            page.push = push.map(push_label);
            page.version.clone_from(&changes.version);
            render::changes(address, &changes, uncommitted.as_deref(), may_act)
        }
        Found::CommitChoice(changes, turn) => {
            (page.is_commit_form, page.version) = (true, changes.version.clone());
            render::commit_choice(address, &changes, &turn)
        }
        Found::UndoPreview(direction, preview) => {
            (page.undo, page.version) =
                (render::undo_label(direction, &preview), preview.version.clone());
            render::undo_preview(address, direction, &preview)
        }
        Found::Diff(diff) => render::changed_file(address, &diff, may_act),
        Found::File(file, from) => render::file(address, &file, from),
        Found::Folder(folder) => render::folder(address, &folder),
        Found::Subagent(found, folder) => render::subagent(address, &found, &folder),
        Found::Nothing(why) => render::nothing(address, &why),
    };
    ReviewPage { html: html.into_string().into(), ..page }
}

fn push_label(PushTarget { remote, branch, unpushed, .. }: &PushTarget) -> String {
    let what =
        if *unpushed == 0 { "the branch".into() } else { model::counted(*unpushed, "commit") };
    match branch {
        Some(branch) => format!("Push {what} to {branch} on {remote}"),
        None => format!("Push {what} to {remote}"),
    }
}

struct Reader<'a> {
    monitor: &'a Monitor,
    caller: &'a Caller,
}

impl Reader<'_> {
    async fn ask<T: TryFrom<QueryResult, Error = Refusal>>(
        &self,
        query: Query,
    ) -> Result<T, Refusal> {
        self.monitor.query(self.caller, query).await?.try_into()
    }

    /// Reads what `address` asks for. If something else is shown in its place, `address` is changed
    /// to match.
    async fn find(&self, address: &mut Address, may_act: bool) -> Result<Found, Refusal> {
        if address.view == View::Files {
            return self.file_or_folder(address).await;
        }
        if address.view == View::Subagent {
            return self.subagent(address).await;
        }
        if address.view == View::Commit {
            let changes: Changes =
                self.ask(Query::CommitChoice(address.pane.clone(), address.from)).await?;
            if may_act && !changes.files.is_empty() && changes.commit_obstacle.is_none() {
                return Ok(Found::CommitChoice(changes, self.turn_paths(address).await));
            }
            *address = Address::new(address.pane.clone(), View::Changes);
        }
        if let Some(direction) = address.direction.filter(|_| may_act) {
            let (pane, turn) = (address.pane.clone(), address.turn.clone());
            let preview =
                self.ask(Query::UndoPreview(pane, direction, turn, address.undo_choice()));
            return Ok(Found::UndoPreview(direction, preview.await?));
        }
        if let Some(path) = address.file.clone() {
            let Address { area, from, context, line, .. } = *address;
            let page = DiffPage { path, area, from, context, line };
            match self.ask(Query::Diff(address.pane.clone(), address.comparison(), page)).await {
                // If the file has been committed meanwhile, the list is shown in its place.
                Err(refusal) if refusal.code == Code::NotFound => *address = address.list(),
                diff => return diff.map(Found::Diff),
            }
        }
        let changes = self.list(address).await?;
        let uncommitted = match address.scope {
            Some(Scope::Turn) => {
                Some(Box::new(self.ask(Query::CommitChoice(address.pane.clone(), 0)).await?))
            }
            _ => None,
        };
        Ok(Found::List(changes, uncommitted))
    }

    /// The paths of the last turn's files, as far as the commit form could show them.
    async fn turn_paths(&self, address: &Address) -> BTreeSet<String> {
        let (mut page, mut paths) = (Address::of_turn(&address.pane, None), BTreeSet::new());
        while page.from < FILES_PER_COMMIT_FORM
            && let Ok(Changes { files, more, .. }) = self.list_at(&page).await
        {
            page.from += files.len();
            paths.extend(files.into_iter().map(|file| file.path));
            if !more {
                break;
            }
        }
        paths
    }

    /// Lists the changes. If `address` has no scope, it is given the first scope that has changes.
    async fn list(&self, address: &mut Address) -> Result<Changes, Refusal> {
        if address.scope.is_some() {
            return self.list_at(address).await;
        }
        let turn = self.ask(Query::LastTurnHasChanges(address.pane.clone())).await;
        if matches!(turn, Ok(LastTurnHasChanges(true))) {
            address.scope = Some(Scope::Turn);
            if let Some(changes) =
                self.list_at(address).await.ok().filter(|changes| changes.total > 0)
            {
                return Ok(changes);
            }
        }
        address.scope = Some(Scope::Uncommitted);
        let uncommitted = self.list_at(address).await?;
        if uncommitted.files.is_empty() && uncommitted.root.is_some() {
            let branch = Address { scope: Some(Scope::Branch), ..address.clone() };
            let has_work = |changes: &Changes| {
                changes.total > 0 || changes.push.as_ref().is_some_and(|push| push.unpushed > 0)
            };
            if let Some(changes) = self.list_at(&branch).await.ok().filter(has_work) {
                *address = branch;
                return Ok(changes);
            }
        }
        Ok(uncommitted)
    }

    async fn list_at(&self, address: &Address) -> Result<Changes, Refusal> {
        self.ask(Query::Changes(address.pane.clone(), address.comparison(), address.from)).await
    }

    async fn subagent(&self, address: &Address) -> Result<Found, Refusal> {
        let (pane, id) = (&address.pane, address.subagent.clone().unwrap_or_default());
        let before = (address.from > 0).then_some(address.from as u64);
        let cursor = PageCursor { before, ..PageCursor::default() };
        let found = self.ask(Query::Subagent(pane.clone(), id, cursor)).await?;
        Ok(Found::Subagent(
            found,
            self.monitor.pane(pane).map(|pane| pane.path).unwrap_or_default(),
        ))
    }

    async fn file_or_folder(&self, address: &Address) -> Result<Found, Refusal> {
        let (pane, path) = (&address.pane, address.file.clone().unwrap_or_default());
        let folder = Query::Folder(pane.clone(), path.clone(), address.from);
        if path.is_empty() || path.ends_with('/') {
            return self.ask(folder).await.map(Found::Folder);
        }
        let from =
            address.line.map_or(address.from, |line| (line as usize).saturating_sub(LINES_ABOVE));
        match self.ask(Query::File(pane.clone(), FilePage { path, from, side: None })).await {
            Err(refusal) if refusal.code == Code::NotFound => {
                self.ask(folder).await.map(Found::Folder).or(Err(refusal))
            }
            file => file.map(|file| Found::File(file, from)),
        }
    }
}
