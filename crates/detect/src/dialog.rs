//! A prompt as it stands on the screen: what it asks, and how it is worked.

use model::{Choice, ChoiceRole, NamedKey, Prompt, PromptKind};

use crate::rules::MenuPatterns;

/// A prompt, with all that is needed to answer it.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    pub(crate) kind: PromptKind,
    pub(crate) question: String,
    pub(crate) detail: Option<String>,
    /// Whether the detail is a command that would run.
    pub(crate) runs: bool,
    pub(crate) truncated: bool,
    pub(crate) items: Vec<Item>,
    pub(crate) controls: Controls,
    /// An index into `items`, or one past them for the Submit row.
    pub(crate) selected: Option<usize>,
    pub(crate) has_submit_row: bool,
    /// Whether keys go into a text field, so that a digit would be typed.
    pub(crate) editing: bool,
    /// Text that stands in a field which the options don't show.
    pub(crate) typed: String,
    pub(crate) lock: Option<Lock>,
    /// A hash of what stands above it, which tells two identical prompts apart.
    pub(crate) context: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub choice: Choice,
    /// The number or word that picks it.
    pub key: String,
    pub text: Option<TextEntry>,
}

/// How text goes with an option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TextEntry {
    /// Selecting the option opens its field.
    Inline,
    /// This key opens a field once the option is selected.
    Opened(NamedKey),
    /// The option ends the turn, and the text is the next message.
    NextMessage,
}

/// The keys that a dialog takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Controls {
    /// A digit chooses, and an Enter after it would go to the next dialog.
    Digits,
    UpDown,
    LeftRight,
    /// Text, then Enter.
    Line,
    /// Text, which the program may act on without waiting for Enter.
    RawLine,
}

/// Why keys don't reach a dialog yet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lock {
    /// They go to a draft in the input box.
    Draft,
    Moment,
}

impl Item {
    pub fn new(patterns: &MenuPatterns, label: &str, key: &str) -> Self {
        let roles = [
            (&patterns.write, ChoiceRole::Write),
            (&patterns.deny, ChoiceRole::Deny),
            (&patterns.always, ChoiceRole::Always),
            (&patterns.allow, ChoiceRole::Allow),
        ];
        let role = roles.iter().find(|(pattern, _)| pattern.is_match(label));
        let role = role.map_or(ChoiceRole::Plain, |(_, role)| *role);
        let label = label.to_owned();
        let choice = Choice { label, description: None, role, takes_text: false, checked: false };
        let text = (role == ChoiceRole::Write).then_some(TextEntry::Inline);
        Self { choice, key: key.to_owned(), text }
    }
}

impl Dialog {
    pub(crate) fn new(kind: PromptKind, controls: Controls, items: Vec<Item>) -> Self {
        Self {
            kind,
            question: String::new(),
            detail: None,
            runs: false,
            truncated: false,
            items,
            controls,
            selected: None,
            has_submit_row: false,
            editing: false,
            typed: String::new(),
            lock: None,
            context: 0,
        }
    }

    /// Whether it is answered by a line of text, as `[y/N]` is.
    pub fn is_line(&self) -> bool {
        matches!(self.controls, Controls::Line | Controls::RawLine)
    }

    /// Whether the text above it differs from that above `earlier`.
    pub fn has_moved_on_from(&self, earlier: &Self) -> bool {
        self.context != earlier.context
    }

    /// Whether its selection, ticks, fields or lock differ from those of `earlier`.
    pub fn differs_in_state(&self, earlier: &Self) -> bool {
        let state = |d: &Self| (d.selected, d.editing, d.lock);
        state(self) != state(earlier) || self.items != earlier.items || self.typed != earlier.typed
    }

    pub(crate) fn reason(&self) -> String {
        match &self.detail {
            Some(command) if self.runs => format!("asks to run: {command}"),
            Some(detail) if !self.is_line() && self.question.ends_with("to proceed?") => {
                format!("asks to proceed: {detail}")
            }
            _ if self.kind == PromptKind::Secret => "asks for a password".to_owned(),
            _ if self.question.is_empty() => "shows a menu".to_owned(),
            _ => self.question.clone(),
        }
    }

    pub(crate) fn prompt(&self, id: String) -> Prompt {
        let choice =
            |item: &Item| Choice { takes_text: item.text.is_some(), ..item.choice.clone() };
        Prompt {
            id,
            kind: self.kind,
            question: self.question.clone(),
            detail: self.detail.clone(),
            truncated: self.truncated,
            options: self.items.iter().map(choice).collect(),
        }
    }

    /// Whether this is still the showing that `earlier` was, whatever was selected, ticked or typed.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        let edited = |index| [self, earlier].iter().any(|d| d.editing && d.selected == Some(index));
        let same_item = |(index, (a, b)): (usize, (&Item, &Item))| {
            edited(index) || same_text(&a.choice.label, &b.choice.label)
        };
        // A field that grows pushes the top of a long detail off the screen.
        let squeezed = (self.editing || earlier.editing) && (self.truncated || earlier.truncated);
        let [detail, earlier_detail] = [self, earlier].map(|d| d.detail.as_deref().unwrap_or(""));
        let same_detail = same_text(detail, earlier_detail)
            || squeezed && (detail.ends_with(earlier_detail) || earlier_detail.ends_with(detail));
        self.kind == earlier.kind
            && same_text(&self.question, &earlier.question)
            && same_detail
            && self.items.len() == earlier.items.len()
            && self.items.iter().zip(&earlier.items).enumerate().all(same_item)
            && !(self.is_line() && self.has_moved_on_from(earlier))
    }
}

/// Equal, wherever the lines break.
fn same_text(a: &str, b: &str) -> bool {
    a.chars().filter(|c| !c.is_whitespace()).eq(b.chars().filter(|c| !c.is_whitespace()))
}
