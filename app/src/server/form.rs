//! The fields of an action's form, and the action that they mean.

use std::{
    fmt::Display,
    hash::{DefaultHasher, Hash, Hasher},
    str::FromStr,
};

use model::{Action, Answer, Code, DraftPolicy, NamedKey, PaneId, Refusal, Reply, Seen};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{first::Draft, parts::Deed};

/// A missing field and an empty one are the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct Form {
    pub deed: Deed,
    pub pane: PaneId,
    pub uid: String,
    pub job: String,
    pub prompt: Option<String>,
    /// The path of the page that has the form.
    pub back: String,
    /// Names one rendering of that page.
    pub page: String,
    /// Set by the wasm for each submission. A plain form has none.
    pub request: Option<String>,

    pub text: Option<String>,
    pub secret: Option<String>,
    #[serde(default, deserialize_with = "parsed")]
    pub enter: Option<bool>,
    pub draft: Option<DraftPolicy>,
    pub key: Option<NamedKey>,
    #[serde(default, deserialize_with = "parsed")]
    pub choice: Option<usize>,
    #[serde(default, deserialize_with = "all_parsed")]
    pub ticks: Vec<usize>,
    /// The option of a `multi` prompt that any text belongs to.
    #[serde(default, deserialize_with = "parsed")]
    pub write: Option<usize>,
    /// Whether the prompt asks for a line of text.
    #[serde(default, deserialize_with = "parsed")]
    pub line: Option<bool>,
    pub session: Option<String>,
    /// Separated by commas.
    pub tags: Option<String>,
}

/// Server functions ask for this. Typed text must never reach a log, so it shows none.
impl std::fmt::Debug for Form {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Form").finish_non_exhaustive()
    }
}

impl Form {
    pub fn action(&self) -> Result<Action, Refusal> {
        let deed = self.deed().ok_or_else(|| Code::BadRequest.because("the form is incomplete"))?;
        let uid = Some(self.uid.clone());
        let seen = match self.deed {
            Deed::KillPane | Deed::KillSession | Deed::TagPane | Deed::TagSession => {
                Seen { uid, ..Seen::default() }
            }
            _ => Seen {
                uid,
                job: Some(self.job.clone()),
                prompt_id: Some(given(&self.prompt)),
                machine: None,
            },
        };
        // A plain form that is posted twice, by a double tap or a reload, is then done once.
        let request_id = self.request.clone().unwrap_or_else(|| {
            let mut hasher = DefaultHasher::new();
            (&self.page, &deed, &seen).hash(&mut hasher);
            format!("{:x}", hasher.finish())
        });
        Ok(Action { deed, seen, request_id: Some(request_id) })
    }

    /// The text to give back if the action is refused. That is never a password.
    pub fn into_draft(self) -> Option<Draft> {
        Some(Draft { text: given(&self.text)?, job: self.job })
    }

    fn deed(&self) -> Option<model::Deed> {
        let pane = self.pane.clone();
        Some(match self.deed {
            Deed::Send => {
                // An image in the pane's draft may go with no words.
                let text = given(&self.text).or(self.draft.map(|_| String::new()))?;
                let enter = self.enter.unwrap_or(true);
                model::Deed::Send(pane, Reply { text, enter, draft: self.draft, force: false })
            }
            Deed::Key => model::Deed::Key(pane, self.key?),
            Deed::Answer => model::Deed::Answer(pane, self.answer()),
            Deed::TagPane => model::Deed::TagPane(pane, self.tags()),
            Deed::TagSession => model::Deed::TagSession(self.session.clone()?, self.tags()),
            Deed::Interrupt => model::Deed::Interrupt(pane),
            Deed::SwitchMode => model::Deed::SwitchMode(pane),
            Deed::Discard => {
                let (text, draft) = (String::new(), Some(DraftPolicy::Replace));
                model::Deed::Send(pane, Reply { text, enter: false, draft, force: false })
            }
            Deed::KillPane => model::Deed::KillPane(pane),
            Deed::KillSession => model::Deed::KillSession(self.session.clone()?),
        })
    }

    fn tags(&self) -> Vec<String> {
        let tags = self.tags.iter().flat_map(|list| list.split(',')).map(str::trim);
        tags.filter(|tag| !tag.is_empty()).map(str::to_owned).collect()
    }

    fn answer(&self) -> Answer {
        let text = given(&self.secret).or_else(|| given(&self.text));
        let written = self.write.filter(|_| text.is_some());
        let choices: Vec<_> =
            self.ticks.iter().copied().chain(self.choice).chain(written).collect();
        // An empty line is an answer too: it takes the prompt's default.
        let text = text.or_else(|| (self.line == Some(true)).then(String::new));
        Answer { choices, text }
    }
}

fn given(field: &Option<String>) -> Option<String> {
    field.clone().filter(|text| !text.is_empty())
}

/// Serde hands each field of a flattened form over as text, whatever its type.
fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    given(&Option::deserialize(field)?).map(|text| text.parse().map_err(Error::custom)).transpose()
}

fn all_parsed<'de, D: Deserializer<'de>>(fields: D) -> Result<Vec<usize>, D::Error> {
    let texts = Vec::<String>::deserialize(fields)?;
    texts.iter().map(|text| text.parse().map_err(Error::custom)).collect()
}
