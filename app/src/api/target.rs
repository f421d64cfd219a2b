//! Says which pane an action is for.

use model::{JobId, Pane, PaneId, PaneUid};
use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
use crate::wire::{ApiError, Draft};

/// A pane as the person saw it. The gate refuses an action if the pane has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub pane: PaneId,
    pub uid: PaneUid,
    pub job: JobId,
    /// The id of the prompt that the pane showed.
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
    /// The preconditions for input: the same pane, with the same program, and the same prompt or
    /// still no prompt.
    pub fn unchanged(&self) -> model::Preconditions {
        let prompt = self.prompt.clone().filter(|id| !id.is_empty());
        model::Preconditions {
            job: Some(self.job.clone()),
            prompt_id: Some(prompt),
            ..self.same_pane()
        }
    }

    /// The precondition that the pane is the same, whatever program runs in it by now.
    pub fn same_pane(&self) -> model::Preconditions {
        model::Preconditions { uid: Some(self.uid.clone()), ..Default::default() }
    }

    /// Adds `text` to a refusal, so that the text returns to this pane's reply box.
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
