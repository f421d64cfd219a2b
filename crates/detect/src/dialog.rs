//! A prompt as it stands on the screen: what the prompt asks, and which keys answer it.

use model::{Choice, ChoiceRole, Keystroke, NamedKey, Prompt, PromptKind};

use crate::rules::MenuPatterns;

/// A prompt, with all that is needed to answer it.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialog {
    pub(crate) kind: PromptKind,
    pub(crate) question: String,
    pub(crate) detail: Option<String>,
    /// The agent's reason for the command, if the dialog labels one.
    pub(crate) description: Option<String>,
    /// Whether the detail is a command that would run.
    pub(crate) runs: bool,
    pub(crate) truncated: bool,
    pub(crate) items: Vec<Item>,
    pub(crate) controls: Controls,
    /// An index into `items`. The index after the last item stands for the Submit row.
    pub(crate) selected: Option<usize>,
    pub(crate) has_submit_row: bool,
    /// For a list that may scroll: how many options it says that it hides above the first.
    pub(crate) scrolled: Option<usize>,
    /// Whether keys go into a text field, so that a digit would be typed.
    pub(crate) editing: bool,
    /// Text that stands in a field which the options don't show.
    pub(crate) typed: String,
    pub(crate) lock: Option<Lock>,
    /// Whether the dialog is the field for a reason that a refusal has opened.
    pub(crate) asks_for_reason: bool,
    /// A hash of the text above the dialog, which tells two identical prompts apart.
    pub(crate) context: u64,
    /// For a prompt library's menu: the pane's width, and the menu's row counted from the start of
    /// the history. The next menu has another row. Rows can be compared only at the same width,
    /// because a resize wraps them anew.
    pub(crate) row: Option<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub choice: Choice,
    /// The number or word that picks the option.
    pub key: String,
    /// A key that chooses the option at once, wherever the selection is.
    pub hotkey: Option<Keystroke>,
    pub text: Option<TextEntry>,
    pub choosing: Choosing,
}

/// What chooses an option once the option is selected.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Choosing {
    Key(NamedKey),
    /// Nothing more. The option is a field of a form, which stays open.
    Selects,
    /// The option can't be chosen yet, for this reason.
    Refused(String),
}

/// How text is entered together with an option.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TextEntry {
    /// Selecting the option opens its field.
    Inline,
    /// The option's field has a value, which the text replaces.
    Replacing,
    /// This key opens a field once the option is selected.
    Opened(NamedKey),
    /// The option ends the turn, and the text is the next message.
    NextMessage,
}

/// The keys that a dialog takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Controls {
    /// A digit chooses an option at once, so an Enter after the digit would go to the next dialog.
    Digits,
    /// A digit moves the selection, and the arrow keys do not.
    DigitsThenEnter,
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
    /// Keys go to a draft in the input box.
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
        let words = label.trim_start_matches(['✓', '✔', '✅', '✗', '✘', '❌', ' ']);
        let role = roles.iter().find(|(pattern, _)| pattern.is_match(words));
        let role = role.map_or(ChoiceRole::Plain, |(_, role)| *role);
        let label = label.to_owned();
        let choice = Choice { label, description: None, role, takes_text: false, checked: false };
        let text = (role == ChoiceRole::Write).then_some(TextEntry::Inline);
        Self {
            choice,
            key: key.to_owned(),
            hotkey: None,
            text,
            choosing: Choosing::Key(NamedKey::Enter),
        }
    }

    /// An option whose words have no meaning of their own, such as a value in a form.
    pub fn plain(patterns: &MenuPatterns, label: &str) -> Self {
        let mut item = Self::new(patterns, label, "");
        (item.choice.role, item.text) = (ChoiceRole::Plain, None);
        item
    }
}

impl Dialog {
    pub(crate) fn new(kind: PromptKind, controls: Controls, items: Vec<Item>) -> Self {
        Self {
            kind,
            question: String::new(),
            description: None,
            detail: None,
            runs: false,
            truncated: false,
            items,
            controls,
            selected: None,
            has_submit_row: false,
            scrolled: None,
            editing: false,
            typed: String::new(),
            lock: None,
            asks_for_reason: false,
            context: 0,
            row: None,
        }
    }

    /// Whether the dialog is answered by a line of text, as `[y/N]` is.
    pub fn is_line(&self) -> bool {
        matches!(self.controls, Controls::Line | Controls::RawLine)
    }

    /// Whether the dialog asks yes or no, and may read single keys. Such a program can show other
    /// typed text and still take Enter as its default answer.
    pub fn takes_only_its_options(&self) -> bool {
        let has = |role| self.items.iter().any(|item| item.choice.role == role);
        let has_letters = self.items.iter().any(|item| item.key.chars().count() == 1);
        self.controls == Controls::RawLine
            && has_letters
            && has(ChoiceRole::Allow)
            && has(ChoiceRole::Deny)
    }

    /// Whether the dialog only wants an optional reason for a refusal, and no reason has been
    /// typed.
    pub fn is_empty_reason_field(&self) -> bool {
        self.asks_for_reason && self.typed.is_empty()
    }

    /// Whether the text above the dialog differs from the text above `earlier`.
    pub fn has_moved_on_from(&self, earlier: &Self) -> bool {
        self.context != earlier.context
    }

    /// Whether the dialog's selection, ticks, fields or lock differ from those of `earlier`.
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
            description: self.description.clone(),
            detail: self.detail.clone(),
            truncated: self.truncated,
            options: self.items.iter().map(choice).collect(),
            collisions: Vec::new(),
        }
    }

    /// Whether this dialog is the same showing as `earlier`, whatever was selected, ticked or typed
    /// in between.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        let edited = |index| [self, earlier].iter().any(|d| d.editing && d.selected == Some(index));
        // A prompt library puts a hint in brackets after the selected option alone.
        let has_hint = |dialog: &Self, index: usize, bare: &str| {
            let hint = dialog.items[index].choice.label.strip_prefix(bare);
            dialog.selected == Some(index) && hint.is_some_and(|hint| hint.starts_with(" ("))
        };
        let same_item = |(index, (a, b)): (usize, (&Item, &Item))| {
            let (a, b) = (&a.choice.label, &b.choice.label);
            edited(index)
                || same_text(a, b)
                || self.selected != earlier.selected
                    && (has_hint(self, index, b) || has_hint(earlier, index, a))
        };
        // A field that grows pushes the top of a long detail off the screen.
        let squeezed = (self.editing || earlier.editing) && (self.truncated || earlier.truncated);
        let [detail, earlier_detail] = [self, earlier].map(|d| d.detail.as_deref().unwrap_or(""));
        let same_detail = same_text(detail, earlier_detail)
            || squeezed && (detail.ends_with(earlier_detail) || earlier_detail.ends_with(detail));
        self.kind == earlier.kind
            && same_text(&self.question, &earlier.question)
            && same_detail
            && self.row.zip(earlier.row).is_none_or(|(now, then)| now.0 != then.0 || now == then)
            && self.scrolled.zip(earlier.scrolled).is_none_or(|(now, then)| now == then)
            && self.items.len() == earlier.items.len()
            && self.items.iter().zip(&earlier.items).enumerate().all(same_item)
            && !(self.is_line() && self.has_moved_on_from(earlier))
    }
}

/// Whether two texts are equal apart from whitespace, and so apart from where their lines break.
fn same_text(a: &str, b: &str) -> bool {
    a.chars().filter(|c| !c.is_whitespace()).eq(b.chars().filter(|c| !c.is_whitespace()))
}
