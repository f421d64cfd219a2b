//! Answering the prompt that a [`Target`] names.

use leptos::prelude::*;

use super::{OptionalText, Target, assert_pane_actions};
use crate::wire::ApiError;

assert_pane_actions!(ChooseOne, ChooseMany, AnswerText, AnswerPassword, CancelPrompt);

/// Picks an option by its index, with any text that the option takes.
#[server(prefix = "/fn", endpoint = "choose_one")]
pub async fn choose_one(
    target: Target,
    request: String,
    choice: usize,
    text: OptionalText,
) -> Result<(), ApiError> {
    let text = text.0;
    let answered = answer(&target, &request, vec![choice], text.clone()).await;
    answered.map_err(|error| target.returning(text, error))
}

/// Ticks options by their indexes. If there is `text`, it goes with the option `text_choice`.
#[server(prefix = "/fn", endpoint = "choose_many")]
pub async fn choose_many(
    target: Target,
    request: String,
    #[server(default)] choices: Vec<usize>,
    text_choice: Option<usize>,
    text: OptionalText,
) -> Result<(), ApiError> {
    let text = text.0;
    let choices = choices.into_iter().chain(text_choice.filter(|_| text.is_some())).collect();
    let answered = answer(&target, &request, choices, text.clone()).await;
    answered.map_err(|error| target.returning(text, error))
}

/// Answers with a line of text. An empty line takes the prompt's default.
#[server(prefix = "/fn", endpoint = "answer_text")]
pub async fn answer_text(target: Target, request: String, text: String) -> Result<(), ApiError> {
    let answered = answer(&target, &request, Vec::new(), Some(text.clone())).await;
    answered.map_err(|error| target.returning(Some(text), error))
}

/// Answers with a password. Unlike other text, a refused password is not returned to the page.
#[server(prefix = "/fn", endpoint = "answer_password")]
pub async fn answer_password(
    target: Target,
    request: String,
    password: String,
) -> Result<(), ApiError> {
    answer(&target, &request, Vec::new(), Some(password)).await
}

/// Closes the prompt without an answer.
#[server(prefix = "/fn", endpoint = "cancel_prompt")]
pub async fn cancel_prompt(target: Target, request: String) -> Result<(), ApiError> {
    let kind = model::ActionKind::CancelPrompt(target.pane.clone());
    crate::backend::act(kind, target.unchanged(), &request).await
}

#[cfg(feature = "ssr")]
async fn answer(
    target: &Target,
    request: &str,
    choices: Vec<usize>,
    text: Option<String>,
) -> Result<(), ApiError> {
    let kind = model::ActionKind::Answer(target.pane.clone(), model::Answer { choices, text });
    crate::backend::act(kind, target.unchanged(), request).await
}
