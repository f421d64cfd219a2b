//! What can complete a word of a reply.

use serde::{Deserialize, Serialize};

/// The best matches for a word, the best first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Completions {
    pub completions: Vec<Completion>,
}

/// One command or file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Completion {
    /// The text that replaces the word, such as `/review` or `@src/cart.js`.
    pub text: String,
    /// What a command does, if that is known.
    pub description: Option<String>,
}
