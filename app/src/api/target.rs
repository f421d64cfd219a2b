//! Says which pane an action is for.

use model::{JobId, Pane, PaneId, PaneUid};
use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
use crate::wire::{ApiError, Draft};

/// A pane as the person saw it. The gate refuses an action if the pane is no longer so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub pane: PaneId,
    pub uid: PaneUid,
    pub job: JobId,
    /// The id of the prompt that it showed.
    pub prompt: Option<String>,
}

impl Target {
    pub fn of(pane: &Pane) -> Self {
        let prompt = pane.prompt.as_ref().map(|prompt| prompt.id.clone());
        Self { pane: pane.id.clone(), uid: pane.uid.clone(), job: pane.job.clone(), prompt }
    }
}

#[cfg(feature = "ssr")]
impl Target {
    /// For input: the same pane, with the same program and the same prompt or none.
    pub fn unchanged(&self) -> model::Preconditions {
        let prompt = self.prompt.clone().filter(|id| !id.is_empty());
        model::Preconditions {
            job: Some(self.job.clone()),
            prompt_id: Some(prompt),
            ..self.same_pane()
        }
    }

    /// The same pane, whatever runs in it by now.
    pub fn same_pane(&self) -> model::Preconditions {
        model::Preconditions { uid: Some(self.uid.clone()), ..Default::default() }
    }

    /// Has a refusal bring `text` back to this pane's reply box.
    pub fn returning(self, text: Option<String>, error: ApiError) -> ApiError {
        match text.filter(|text| !text.is_empty()) {
            Some(text) => {
                let draft = Draft { text, job: self.job };
                error.returning_to(self.pane.page(), Some(draft))
            }
            None => error,
        }
    }
}
