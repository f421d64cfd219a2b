//! Decides which keys answer a dialog. Moves are planned one at a time, each from the screen as it
//! stands by then.

use model::{Answer, ChoiceRole, Code, Keystroke, NamedKey, PromptKind, Refusal};

use crate::dialog::{Choosing, Controls, Dialog, Item, Lock, TextEntry};

/// The most moves in one answer. A selection that goes round and skips the option would never
/// arrive.
const MOVES: usize = 300;

/// The next thing to do. This type has no `Debug`, so that typed text can't slip into a log.
#[derive(Clone, PartialEq)]
pub enum Move {
    /// The dialog takes no keys yet.
    Wait,
    /// A key that changes the dialog but leaves it open.
    Prepare(Keystroke),
    /// Text for the dialog's field.
    Fill(String),
    /// The key that gives the answer. This key is never sent twice.
    Commit(Keystroke),
    /// The moves so far were the whole answer.
    Finish,
    /// The key that chooses an option which ends the turn, and text to send as a message
    /// afterwards.
    CommitThenSay(Keystroke, String),
    /// A line of text, and Enter.
    Line(String),
    /// A word that the program may act on at once. Enter follows only if the program does not.
    Word(String),
}

/// The progress of entering one answer into one dialog.
pub struct Plan {
    choices: Vec<usize>,
    text: Option<String>,
    /// The index of the option that the text goes with, and how the text is entered. This is noted
    /// at the start, because the option's label changes once its field is filled.
    field: Option<(usize, TextEntry)>,
    filled: bool,
    moves: usize,
}

impl Plan {
    /// Checks that `dialog` can take `answer`, before any key is sent.
    pub fn new(dialog: &Dialog, answer: &Answer) -> Result<Self, Refusal> {
        let bad = |why: &str| Err(Code::BadRequest.because(why));
        let item = |index: &usize| &dialog.items[*index];
        let mut choices = answer.choices.clone();
        choices.sort_unstable();
        choices.dedup();
        if choices.last().is_some_and(|last| *last >= dialog.items.len()) {
            return bad(&format!("this prompt has {} options, counted from 0", dialog.items.len()));
        }
        let text = answer
            .text
            .clone()
            .filter(|text| dialog.is_line() && choices.is_empty() || !text.trim().is_empty());
        if text.as_ref().is_some_and(|text| text.contains(['\n', '\r'])) && dialog.is_line() {
            return bad("this prompt takes one line");
        }
        let is_write = |item: &Item| item.choice.role == ChoiceRole::Write;
        if text.is_some() && (choices.is_empty() || dialog.kind == PromptKind::Multi) {
            choices
                .extend(dialog.items.iter().position(is_write).filter(|at| !choices.contains(at)));
        }
        let field = choices.iter().find_map(|index| Some((*index, item(index).text?)));
        let field = field.filter(|_| text.is_some());

        if dialog.kind != PromptKind::Multi && choices.len() > 1 {
            return bad("this prompt takes one choice");
        } else if choices.is_empty()
            && !(dialog.is_line() && text.is_some())
            && dialog.kind != PromptKind::Multi
        {
            return bad(if dialog.items.is_empty() {
                "this prompt takes text"
            } else {
                "choose one of the options"
            });
        } else if text.is_some() && field.is_none() && !(dialog.is_line() && choices.is_empty()) {
            return bad("that option takes no text");
        } else if text.is_none() && choices.iter().map(item).any(is_write) {
            return bad("that option needs text");
        } else if let Some(Choosing::Refused(why)) = choices.first().map(|at| &item(at).choosing) {
            return bad(why);
        } else if !dialog.typed.is_empty() {
            let why = "an answer is half typed in the pane; finish or clear it there first";
            return Err(Code::DraftPresent.because(why));
        }
        Ok(Self { choices, text, field, filled: false, moves: 0 })
    }

    /// The next move on `dialog`, which must be the same showing that the plan was made for.
    pub fn next(&mut self, dialog: &Dialog) -> Result<Move, Refusal> {
        self.moves += 1;
        if self.moves > MOVES {
            return Err(Code::DialogOpen.because("the arrow keys do not reach that option"));
        }
        let chosen = self.choices.first().and_then(|index| dialog.items.get(*index));
        match (dialog.lock, dialog.controls, chosen) {
            // Claude Code gives a stashed draft back after the next message.
            (Some(Lock::Draft), ..) => Ok(Move::Prepare(Keystroke::ctrl('s'))),
            (Some(Lock::Moment), ..) => Ok(Move::Wait),
            (_, Controls::RawLine, Some(item)) => Ok(Move::Word(item.key.clone())),
            (_, Controls::Line, Some(item)) => Ok(Move::Line(item.key.clone())),
            _ if dialog.is_line() => line(dialog, self.text.clone().unwrap_or_default()),
            _ if dialog.kind == PromptKind::Multi => self.tick(dialog),
            _ => self.choose(dialog, self.choices[0]),
        }
    }

    /// Goes on in `now`, if that is the list `before` after one arrow key has scrolled it, and still
    /// shows the chosen option. Returns whether it is.
    pub fn follow(&mut self, before: &Dialog, now: &Dialog) -> bool {
        let Some(index) = self.place_in(before, now) else { return false };
        self.choices = vec![index];
        self.field = self.field.map(|(_, entry)| (index, entry));
        true
    }

    fn place_in(&self, before: &Dialog, now: &Dialog) -> Option<usize> {
        let &[index] = &self.choices[..] else { return None };
        let (from, to) = (before.scrolled?, now.scrolled?);
        let is_same_list = (now.kind, &now.question, &now.detail)
            == (PromptKind::Choice, &before.question, &before.detail);
        let is_on_the_way = before.selected != Some(index);
        let label =
            &before.items.get(index).filter(|_| is_same_list && is_on_the_way)?.choice.label;
        let places = |dialog: &Dialog| -> Vec<usize> {
            (0..dialog.items.len()).filter(|at| dialog.items[*at].choice.label == *label).collect()
        };
        match (places(before).len(), &places(now)[..]) {
            (1, [only]) => Some(*only),
            // Only the count of hidden options tells apart several options with one label.
            (_, places) => {
                (index + from).checked_sub(to).filter(|at| from != to && places.contains(at))
            }
        }
    }

    fn choose(&mut self, dialog: &Dialog, index: usize) -> Result<Move, Refusal> {
        let follow_up =
            self.text.clone().filter(|_| self.field == Some((index, TextEntry::NextMessage)));
        let in_field = self.field.is_some() && follow_up.is_none();
        if let Some(step) = self.fill(dialog)? {
            return Ok(step);
        }
        let hotkey = dialog.items.get(index).and_then(|item| item.hotkey);
        let key = match hotkey.or(digit(dialog, index)).filter(|_| !in_field) {
            Some(digit) => digit,
            None => match towards(dialog, index)? {
                Some(step) => return Ok(step),
                None => match &dialog.items[index].choosing {
                    Choosing::Key(key) => (*key).into(),
                    Choosing::Selects => return Ok(Move::Finish),
                    Choosing::Refused(why) => return Err(Code::BadRequest.because(why)),
                },
            },
        };
        Ok(follow_up.map_or(Move::Commit(key), |text| Move::CommitThenSay(key, text)))
    }

    fn tick(&mut self, dialog: &Dialog) -> Result<Move, Refusal> {
        // Typing ticks the box beside a field.
        let ticks_itself = |index| !self.filled && self.field.is_some_and(|(at, _)| at == index);
        let wrong = dialog.items.iter().enumerate().position(|(index, item)| {
            item.choice.checked != self.choices.contains(&index) && !ticks_itself(index)
        });
        if let Some(index) = wrong {
            return Ok(match digit(dialog, index) {
                Some(digit) => Move::Prepare(digit),
                None if dialog.editing => Move::Prepare(NamedKey::Up.into()),
                None => towards(dialog, index)?.unwrap_or(Move::Prepare(NamedKey::Space.into())),
            });
        }
        if let Some(step) = self.fill(dialog)? {
            return Ok(step);
        }
        let step = if dialog.has_submit_row { towards(dialog, dialog.items.len())? } else { None };
        Ok(step.unwrap_or(Move::Commit(NamedKey::Enter.into())))
    }

    /// The next move that gets the text into its field, or `None` once the text is there.
    fn fill(&mut self, dialog: &Dialog) -> Result<Option<Move>, Refusal> {
        let Some((index, entry)) = self.field.filter(|_| !self.filled) else { return Ok(None) };
        if entry == TextEntry::NextMessage {
            return Ok(None);
        }
        if let Some(step) = towards(dialog, index)? {
            return Ok(Some(step));
        }
        if let (TextEntry::Opened(key), false) = (entry, dialog.editing) {
            return Ok(Some(Move::Prepare(key.into())));
        }
        if dialog.items.get(index).is_some_and(|item| item.text == Some(TextEntry::Replacing)) {
            return Ok(Some(Move::Prepare(Keystroke::ctrl('u'))));
        }
        self.filled = true;
        Ok(self.text.clone().map(Move::Fill))
    }
}

/// The move that types `text` at a one-line question. Empty text takes the default answer.
fn line(dialog: &Dialog, text: String) -> Result<Move, Refusal> {
    let word = text.trim();
    // A question may list signs that get no button, such as `?` or `/` in `git add -p`.
    let is_listed_sign =
        |c: char| !c.is_alphanumeric() && dialog.question.contains(&format!(",{c}"));
    if word.is_empty() || word.starts_with(is_listed_sign) || !dialog.takes_only_its_options() {
        return Ok(Move::Line(text));
    }
    let is_word = |own: &str| own.to_lowercase() == word.to_lowercase();
    let item = dialog.items.iter().find(|item| is_word(&item.key) || is_word(&item.choice.label));
    let item = item.ok_or_else(|| {
        Code::DialogOpen.because("this question may ignore other text; choose one of its options")
    })?;
    let starts_with_key = word.to_lowercase().starts_with(&item.key.to_lowercase());
    Ok(Move::Word(if starts_with_key { word } else { &item.key }.to_owned()))
}

fn digit(dialog: &Dialog, index: usize) -> Option<Keystroke> {
    let usable = dialog.controls == Controls::Digits && !dialog.editing;
    dialog.items.get(index)?.key.parse::<char>().ok().filter(|_| usable).map(Keystroke::from)
}

/// The arrow key that brings the selection nearer to `index`, or `None` if that option is selected.
fn towards(dialog: &Dialog, index: usize) -> Result<Option<Move>, Refusal> {
    let unseen = "the screen does not show which option is selected; use the arrow keys";
    let selected = dialog.selected.ok_or_else(|| Code::DialogOpen.because(unseen))?;
    let key = dialog.items.get(index).and_then(|item| item.key.parse::<char>().ok());
    if let Some(digit) = key.filter(|_| dialog.controls == Controls::DigitsThenEnter) {
        return Ok((selected != index).then(|| Move::Prepare(digit.into())));
    }
    let (back, on) = match dialog.controls {
        Controls::LeftRight => (NamedKey::Left, NamedKey::Right),
        _ => (NamedKey::Up, NamedKey::Down),
    };
    Ok((selected != index).then(|| Move::Prepare(if index < selected { back } else { on }.into())))
}
