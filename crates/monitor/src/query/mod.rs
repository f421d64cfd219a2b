//! Answers a [`Query`], for visible panes only and with our own credentials masked.

mod changes;
mod completions;
mod conversation;
pub mod desk;
mod explanation;
mod files;
mod places;

use std::{sync::Arc, time::Duration};

use git::with_timeout;
use model::{Caller, Code, Query, QueryResult, Refusal, Rights};

use crate::{Monitor, engine::Need, no_pane, redact, remote::Member, unavailable, work};

/// Reads one pane's repository for one caller.
struct Reader<'a> {
    monitor: &'a Monitor,
    snapshot: Arc<crate::PaneSnapshot>,
    secrets: &'a crate::Secrets,
    may_act: bool,
}

impl Monitor {
    /// Answers a query, or refuses it, within 10 s.
    pub async fn query(&self, caller: &Caller, query: Query) -> Result<QueryResult, Refusal> {
        let first_message = match &query {
            Query::Conversation(id, _) => crate::scheduler::first_message(self, id),
            _ => None,
        };
        let mut result = Box::pin(self.answer(caller, query)).await?;
        if let QueryResult::Conversation(found) = &mut result {
            found.first_message = first_message.or(found.first_message.take());
        }
        Ok(result)
    }

    async fn answer(&self, caller: &Caller, mut query: Query) -> Result<QueryResult, Refusal> {
        if let Some(member) = Member::of_query(self, &mut query)? {
            return member.query(caller, query).await;
        }
        // The pane's session may have taken a hidden name since it was last seen.
        if let Some(id) = query.pane_mut().filter(|_| !self.0.config.sessions.shows_all()) {
            self.engine(id)?.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
        }
        // The last turn in the shared state can be a second behind the transcript. An agent starts
        // another transcript only with a change to its pane, and the tracker searches then.
        if let Some(id) = query.last_turn_of() {
            work::catch_up(self, id, Duration::MAX).await?;
        }
        let snapshot = |id| self.snapshot(id).ok_or_else(|| no_pane(id));
        let secrets = (self.0.config.secrets)();
        let may_act = caller.rights == Rights::Full && !self.0.config.read_only;
        let reader = |id| {
            snapshot(id).map(|snapshot| Reader {
                monitor: self,
                snapshot,
                secrets: &secrets,
                may_act,
            })
        };
        Ok(match &query {
            Query::Conversation(id, cursor) => {
                let mut found = conversation::read(self, snapshot(id)?, cursor.clone()).await?;
                found.texts_mut().for_each(|text| redact::prose(text, &secrets));
                QueryResult::Conversation(found)
            }
            Query::CurrentConversation(_) | Query::Completions(..) | Query::ReplyExpected(_)
                if !may_act =>
            {
                let machine = &self.0.config.machine;
                return Err(Code::ReadOnly.because(format!("access to {machine} is read-only")));
            }
            Query::CurrentConversation(id) => {
                self.engine(id)?.ask(Need::Pane(id.number())).await.map_err(unavailable)?;
                QueryResult::CurrentConversation(current_conversation(self, snapshot(id)?).await?)
            }
            Query::ReplyExpected(id) => {
                snapshot(id)?;
                self.0.scheduler.note_reminder();
                QueryResult::ReplyExpected(model::ReplyExpected)
            }
            Query::Completions(id, word) => {
                let mut found = completions::list(self, snapshot(id)?, word.clone()).await?;
                let descriptions = found.completions.iter_mut().flat_map(|it| &mut it.description);
                descriptions.for_each(|text| redact::text(text, &secrets));
                QueryResult::Completions(found)
            }
            Query::Explanation(id) => QueryResult::Explanation(explanation::of(&*snapshot(id)?)),
            Query::LastTurnHasChanges(id) => {
                let has_changes =
                    reader(id)?.turn().is_some_and(|turn| turn.committed || !turn.files.is_empty());
                QueryResult::LastTurnHasChanges(model::LastTurnHasChanges(has_changes))
            }
            Query::Changes(id, comparison, from) => {
                QueryResult::Changes(with_timeout(reader(id)?.changes(comparison, *from)).await?)
            }
            Query::CommitChoice(id, from) => {
                QueryResult::Changes(with_timeout(reader(id)?.commit_choice(*from)).await?)
            }
            Query::Diff(id, comparison, page) => {
                QueryResult::Diff(with_timeout(reader(id)?.diff(comparison, page)).await?)
            }
            Query::File(id, page) => QueryResult::File(with_timeout(reader(id)?.file(page)).await?),
            Query::Folder(id, path, from) => {
                QueryResult::Folder(with_timeout(reader(id)?.folder(path, *from)).await?)
            }
            Query::DeskUse(id) => QueryResult::DeskUse(desk::read(self, id).await?),
            Query::Restorable { .. } => {
                QueryResult::Restorable(crate::sessions::lost::list(self).await?)
            }
            Query::Places { .. } | Query::PastConversations { .. } | Query::OwnWorktrees { .. }
                if !may_act =>
            {
                return Err(Code::ReadOnly.because("read-only access can't start a session"));
            }
            Query::Places { folder, .. } => {
                QueryResult::Places(places::list(self, folder.clone()).await?)
            }
            Query::PastConversations { folder, search, .. } => QueryResult::PastConversations(
                crate::sessions::past::list(self, folder, search).await?,
            ),
            Query::OwnWorktrees { .. } => {
                QueryResult::OwnWorktrees(crate::sessions::worktrees::list(self).await?)
            }
        })
    }
}

/// Looks for the pane's transcript afresh, since `/clear` may have started another a moment ago.
pub async fn current_conversation(
    monitor: &Monitor,
    snapshot: std::sync::Arc<crate::PaneSnapshot>,
) -> Result<model::CurrentConversation, Refusal> {
    let config = monitor.0.config.clone();
    let id = disk::read(snapshot.agent_files(), move || {
        work::conversation_id(&work::identify(&config, &snapshot), &snapshot)
    });
    Ok(model::CurrentConversation(id.await?))
}
