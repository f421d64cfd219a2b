//! An agent's model and context, in words.

use model::{Pane, Usage};

/// With this percentage of its context left, an agent will soon compact it.
const LOW_CONTEXT: u8 = 20;

/// The warning that an agent's context is running low, if it is.
pub fn low_context(pane: &Pane) -> Option<String> {
    let left = pane.usage.as_ref()?.context_left.filter(|left| *left <= LOW_CONTEXT)?;
    Some(format!("{left}% context left"))
}

/// Describes an agent's usage, such as `gpt-6 · 48k tokens of context · 81% left`.
pub fn describe_usage(usage: &Usage) -> String {
    let tokens = |count: u64| match count {
        ..1000 => format!("{count} tokens of context"),
        _ => format!("{}k tokens of context", (count + 500) / 1000),
    };
    let parts = [
        usage.model.clone(),
        usage.context_tokens.map(tokens),
        usage.context_left.map(|left| format!("{left}% left")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
