//! Reads what an address in the Changes or Files tab asks for, or a subagent's address.

mod code;
mod list;

use std::sync::Arc;

use model::{
    Caller, Changes, Code, Conversation, GitRun, PageCursor, Query, QueryResult, Refusal, Rights,
    files::File,
    view::{Address, View},
};
use monitor::Monitor;
use serde::Serialize;

use super::{
    conversation::rendered,
    rendering::{hash_of, off_thread},
};
use crate::wire::{ChangeList, Review, ReviewContent, ReviewPage, SubagentPage};

/// Reads one pane's repository for one caller.
pub struct Reader<'a> {
    pub monitor: &'a Monitor,
    pub caller: &'a Caller,
}

/// What an address leads to, before any code is coloured. Colouring has a time limit, so the same
/// data can give different HTML. That is why a page's hash is of this data.
#[derive(Serialize)]
enum Found {
    Ready(ReviewContent),
    List(Box<ChangeList>),
    /// A file, and the number of its lines that were skipped.
    File(File, usize),
    Subagent(Conversation),
}

impl Reader<'_> {
    /// The result has no page if the page's hash is still `known_hash`.
    pub async fn page(&self, asked: Address, known_hash: Option<u32>) -> Result<Review, Refusal> {
        let (mut address, mut run) = (asked.clone(), None);
        let found = match Box::pin(self.find(&mut address, &mut run)).await {
            Err(refusal) if matches!(refusal.code, Code::NotFound | Code::BadRequest) => {
                Found::Ready(ReviewContent::Nothing(refusal.error))
            }
            found => found?,
        };
        let query = address.query();
        let hash = hash_of(&(&query, serde_json::to_string(&found).ok()));
        if known_hash == Some(hash) {
            return Ok(Review { page: None, run });
        }
        let content = match found {
            Found::List(mut list) => {
                // A caller that has the list keeps the diffs that it has loaded.
                if known_hash.is_none() {
                    list.diffs = Box::pin(self.first_diffs(&asked, &address, &list.changes)).await;
                }
                ReviewContent::List(list.into())
            }
            Found::Ready(content) => content,
            Found::File(file, from) => {
                off_thread(move || code::file_content(&address, file, from)).await?
            }
            Found::Subagent(found) => self.subagent_page(address, found).await?,
        };
        Ok(Review { page: Some(Arc::new(ReviewPage { hash, query, content })), run })
    }

    /// Reads what `address` asks for, and the repository's last commit or push into `run`. If
    /// something else is shown, `address` is changed to match.
    async fn find(
        &self,
        address: &mut Address,
        run: &mut Option<GitRun>,
    ) -> Result<Found, Refusal> {
        let pane = address.pane.clone();
        let is_read_only = self.monitor.pane(&pane).is_some_and(|pane| pane.read_only);
        let may_act = self.caller.rights == Rights::Full && !is_read_only;
        match (address.view, address.direction) {
            (View::Files, _) => return self.file_or_folder(address).await,
            (View::Subagent, _) => {
                let id = address.subagent.clone().unwrap_or_default();
                let before = (address.from > 0).then_some(address.from as u64);
                let cursor = PageCursor { before, ..PageCursor::default() };
                return self.ask(Query::Subagent(pane, id, cursor)).await.map(Found::Subagent);
            }
            (View::Commit, _) => {
                let mut changes: Changes =
                    self.ask(Query::CommitChoice(pane.clone(), address.from)).await?;
                if may_act && !changes.files.is_empty() && changes.commit_obstacle.is_none() {
                    *run = changes.run.take();
                    let turn = self.turn_paths(&pane).await;
                    return Ok(Found::Ready(ReviewContent::Commit(changes.into(), turn)));
                }
                *address = Address::new(pane, View::Changes);
            }
            (View::Changes, Some(direction)) if may_act => {
                let (turn, choice) = (address.turn.clone(), address.undo_choice());
                let preview = self.ask(Query::UndoPreview(pane, direction, turn, choice)).await?;
                return Ok(Found::Ready(ReviewContent::Undo(direction, preview)));
            }
            (View::Changes, _) => {}
        }
        let mut list = self.list(address).await?;
        *run = list.changes.run.take();
        Ok(Found::List(list.into()))
    }

    async fn file_or_folder(&self, address: &Address) -> Result<Found, Refusal> {
        let path = address.file.clone().unwrap_or_default();
        let folder = async {
            let folder = self.ask(Query::Folder(address.pane.clone(), path.clone(), address.from));
            Ok(Found::Ready(ReviewContent::Folder(folder.await?)))
        };
        if path.is_empty() || path.ends_with('/') {
            return folder.await;
        }
        match self.file(address).await {
            Err(refusal) if refusal.code == Code::NotFound => folder.await.or(Err(refusal)),
            file => file.map(|(file, from)| Found::File(file, from)),
        }
    }

    async fn subagent_page(
        &self,
        address: Address,
        found: Conversation,
    ) -> Result<ReviewContent, Refusal> {
        let pane =
            self.monitor.pane(&address.pane).ok_or_else(|| monitor::no_pane(&address.pane))?;
        off_thread(move || {
            let id = address.subagent.unwrap_or_default();
            let context = render::Context::of_conversation(&pane, &found, Some(&id));
            let listed = found.subagents.iter().find(|subagent| subagent.id == id);
            let message = |message| rendered(message, &context, String::new(), String::new());
            ReviewContent::Subagent(SubagentPage {
                task: found.task.clone().unwrap_or_default(),
                status: listed.map(|subagent| render::subagent_status(subagent).1.into()),
                start: found.start,
                messages: found.messages.iter().map(message).collect(),
            })
        })
        .await
    }

    async fn ask<T: TryFrom<QueryResult, Error = Refusal>>(
        &self,
        query: Query,
    ) -> Result<T, Refusal> {
        self.monitor.query(self.caller, query).await?.try_into()
    }
}
