//! Answers a [`Query`], for visible panes only and with our own credentials masked.

mod conversation;
mod desk;
mod explanation;
mod open_files;
pub mod places;

use model::{Area, Caller, Code, Diff, Finding, Query, Refusal, Rights};

use crate::{Monitor, no_pane, redact, remote::Addressee};

impl Monitor {
    /// Reads what `caller` asks for, or says why not. It answers within 10 s.
    pub async fn query(&self, caller: &Caller, mut query: Query) -> Result<Finding, Refusal> {
        if let Some(member) = Addressee::of_query(self, &mut query)? {
            return member.query(caller, query).await;
        }
        let sight = |id| self.sight(id).ok_or_else(|| no_pane(id));
        let secrets = (self.0.config.secrets)();
        let may_act = caller.rights == Rights::Full && !self.0.config.read_only;
        Ok(match &query {
            Query::Conversation(id, stretch) => {
                let mut found = conversation::read(self, sight(id)?, stretch.clone()).await?;
                found.texts_mut().for_each(|text| redact::prose(text, &secrets));
                Finding::Conversation(found)
            }
            Query::Explanation(id) => Finding::Explanation(explanation::of(&*sight(id)?)),
            Query::Changes(id) => Finding::Changes(changes::list(&sight(id)?.state.path).await?),
            Query::Diff(id, path, area) => {
                let file = changes::find(&sight(id)?.state.path, path, *area).await?;
                // Where the home folder is a repository, its untracked files include keys.
                let mut diff = if file.area() == Area::Untracked && !may_act {
                    let summary = "A read-only device is not shown what an untracked file holds.";
                    Diff { summary: Some(summary.to_owned()), ..Diff::default() }
                } else {
                    file.diff().await?
                };
                redact::prose(&mut diff.text, &secrets);
                Finding::Diff(diff)
            }
            Query::DeskUse(id) => Finding::DeskUse(desk::read(self, id).await?),
            Query::Places { .. } if !may_act => {
                return Err(Code::ReadOnly.because("read-only access can't start a session"));
            }
            Query::Places { folder, .. } => {
                let (monitor, folder) = (self.clone(), folder.clone());
                Finding::Places(blocking(move || places::list(&monitor, folder.as_deref())).await?)
            }
        })
    }
}

/// Runs work that reads or writes files, which may be on a disk that is slow or gone.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(8);
    match tokio::time::timeout(PATIENCE, tokio::task::spawn_blocking(work)).await {
        Ok(Ok(result)) => result,
        Ok(Err(crash)) => Err(Code::Storage.because(crash.to_string())),
        Err(_) => Err(Code::Storage.because("the disk did not answer in time")),
    }
}
