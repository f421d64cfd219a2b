//! Answers a [`Query`], for visible panes only and with our own credentials masked.

mod explanation;

use std::time::Duration;

use agents::{completions, conversation};
use git::with_timeout;
use model::{Caller, Code, Conversation, Query, QueryResult, Refusal, Rights, files::File};
use watch::{Need, Secrets, no_pane, redact, unavailable};
use workspace::{
    restore, resume,
    review::{self, Reader},
    sessions::places,
    worktrees,
};

use crate::monitor::{Monitor, Parts};

/// How long a turn's list of changes waits for a snapshot that is being taken.
const SNAPSHOT_WAIT: Duration = Duration::from_millis(1900);

/// The same for a conversation, which is useful without its last receipt.
const RECEIPT_WAIT: Duration = Duration::from_millis(200);

impl Monitor {
    /// Answers a query, or refuses it, within 10 s.
    pub async fn query(&self, caller: &Caller, query: Query) -> Result<QueryResult, Refusal> {
        let first_message = match &query {
            Query::Conversation(id, _) => self.0.queue.first_message(id),
            _ => None,
        };
        let mut result = Box::pin(self.answer(caller, query)).await?;
        if let QueryResult::Conversation(found) = &mut result {
            found.first_message = first_message.or(found.first_message.take());
        }
        Ok(result)
    }

    async fn answer(&self, caller: &Caller, mut query: Query) -> Result<QueryResult, Refusal> {
        let Parts { watcher, transcripts, turns, git_runs, queue, members, .. } = &*self.0;
        if let Some(member) = members.of_query(&mut query)? {
            return member.query(caller, query).await;
        }
        // The pane's session may have taken a hidden name since it was last seen.
        if let Some(id) = query.pane_mut().filter(|_| !watcher.config().sessions.shows_all()) {
            watcher.engine(id)?.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        }
        // The last turn in the shared state can be a second behind the transcript, so the
        // transcript is read first. No new search is needed: an agent's pane changes when the agent
        // starts another transcript, and the task that follows transcripts searches then.
        let is_conversation = matches!(query, Query::Conversation(..) | Query::Subagent(..));
        if let Some(id) = query.last_turn_of() {
            transcripts.catch_up(id, Duration::MAX).await?;
            turns.settle(id, if is_conversation { RECEIPT_WAIT } else { SNAPSHOT_WAIT }).await;
        }
        let snapshot = |id| watcher.snapshot(id).ok_or_else(|| no_pane(id));
        let secrets = watcher.secrets();
        let may_act = caller.rights == Rights::Full && !watcher.config().read_only;
        let reader = |id| {
            snapshot(id).map(|snapshot| Reader {
                watcher,
                turns,
                git_runs,
                snapshot,
                secrets: &secrets,
                may_act,
            })
        };
        Ok(match &query {
            Query::Conversation(id, cursor) => {
                let mut found = conversation::read(watcher, snapshot(id)?, cursor.clone()).await?;
                turns.complete_receipts(&snapshot(id)?.pane, &mut found.messages).await;
                QueryResult::Conversation(for_caller(found, &secrets))
            }
            Query::Subagent(id, subagent, cursor) => {
                let (subagent, cursor) = (subagent.clone(), cursor.clone());
                let found =
                    conversation::read_subagent(watcher, snapshot(id)?, subagent, cursor).await?;
                QueryResult::Conversation(for_caller(found, &secrets))
            }
            Query::ConversationImage(id, wanted) => {
                let image =
                    conversation::read_image(watcher, snapshot(id)?, wanted.clone()).await?;
                let size = image.0.len() as u64;
                let content = review::image_content(image)?;
                QueryResult::File(File { path: wanted.image.clone(), size, content })
            }
            Query::CurrentConversation(_)
            | Query::Completions(..)
            | Query::ReplyExpected(_)
            | Query::UndoPreview(..)
                if !may_act =>
            {
                let machine = &watcher.config().machine;
                return Err(Code::ReadOnly.because(format!("access to {machine} is read-only")));
            }
            Query::CurrentConversation(id) => {
                watcher.engine(id)?.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
                QueryResult::CurrentConversation(
                    conversation::current(watcher, snapshot(id)?).await?,
                )
            }
            Query::ReplyExpected(id) => {
                snapshot(id)?;
                queue.note_reminder();
                QueryResult::ReplyExpected(model::ReplyExpected)
            }
            Query::Completions(id, word) => {
                let mut found = completions::list(watcher, snapshot(id)?, word.clone()).await?;
                let descriptions =
                    found.completions.iter_mut().flat_map(|completion| &mut completion.description);
                descriptions.for_each(|text| redact::text(text, &secrets));
                QueryResult::Completions(found)
            }
            Query::Explanation(id) => QueryResult::Explanation(explanation::of(&*snapshot(id)?)),
            Query::LastTurnHasChanges(id) => {
                let has_changes = reader(id)?.last_turn_has_changes();
                QueryResult::LastTurnHasChanges(model::LastTurnHasChanges(has_changes))
            }
            Query::Changes(id, comparison, from) => {
                QueryResult::Changes(with_timeout(reader(id)?.changes(comparison, *from)).await?)
            }
            Query::PositionOfChange(id, comparison, path, area) => {
                let position = with_timeout(reader(id)?.position(comparison, path, *area)).await?;
                QueryResult::PositionOfChange(model::PositionOfChange(position))
            }
            Query::CommitChoice(id, from) => {
                QueryResult::Changes(with_timeout(reader(id)?.commit_choice(*from)).await?)
            }
            Query::Diff(id, comparison, page) => {
                QueryResult::Diff(with_timeout(reader(id)?.diff(comparison, page)).await?)
            }
            Query::UndoPreview(id, direction, turn, choice) => {
                let pane = &snapshot(id)?.pane;
                let preview = turns.preview(pane, *direction, turn.as_deref(), choice);
                QueryResult::UndoPreview(with_timeout(preview).await?)
            }
            Query::File(id, page) => QueryResult::File(with_timeout(reader(id)?.file(page)).await?),
            Query::Folder(id, path, from) => {
                QueryResult::Folder(with_timeout(reader(id)?.folder(path, *from)).await?)
            }
            Query::DeskUse(id) => QueryResult::DeskUse(watcher.desk_use(id).await?),
            Query::Restorable { .. } => QueryResult::Restorable(restore::list(watcher).await?),
            Query::Places { .. } | Query::PastConversations { .. } | Query::OwnWorktrees { .. }
                if !may_act =>
            {
                return Err(Code::ReadOnly.because("read-only access can't start a session"));
            }
            Query::Places { folder, .. } => {
                QueryResult::Places(places::list(watcher, folder.clone()).await?)
            }
            Query::PastConversations { folder, search, .. } => {
                QueryResult::PastConversations(resume::list(watcher, folder, search).await?)
            }
            Query::OwnWorktrees { .. } => {
                QueryResult::OwnWorktrees(worktrees::list(watcher).await?)
            }
        })
    }
}

/// Masks our credentials, and leaves out the receipts of turns in which the agent only talked.
fn for_caller(mut found: Conversation, secrets: &Secrets) -> Conversation {
    for message in &mut found.messages {
        message.previous_turn.take_if(|turn| !turn.has_receipt());
    }
    found.texts_mut().for_each(|text| redact::prose(text, secrets));
    found
}
