//! Follows a program from one screen to the next, to tell work from rest.
//!
//! A screen also moves when someone types, scrolls or resizes, and some programs show a clock or an
//! animated logo. So a turn begins only with a sent message, a sign of work, or words that keep
//! changing.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use super::{
    input::{self, InputBox, Surroundings},
    look::Look,
    turn::{self, Sign, Turn},
};
use crate::{
    Verdict,
    page::{Row, gist, trim_end},
};

/// How long a screen must stand still for a turn to count as over.
const STILL: Duration = Duration::from_secs(3);

/// The shorter wait for a program that shows a sign while it works, and has taken the sign away.
const STILL_WITHOUT_SIGN: Duration = Duration::from_millis(1500);

/// How long a sign of work is believed on a screen that we have never seen move.
const UNWATCHED_SIGN: Duration = Duration::from_secs(15);

/// How long a message may stand with no answer before the program is taken to be at rest.
const SILENT_WORK: Duration = Duration::from_secs(120);

/// Words count as changing steadily after this many changes, spread over at least this long.
const SUSTAINED: (usize, Duration) = (3, Duration::from_secs(1));

/// How long an input box must have stood before later work no longer counts as starting up.
const STARTED_UP: Duration = Duration::from_secs(3);

/// For this long after a switch of mode, new words are taken to describe the new mode.
const MODE_NOTICE: Duration = Duration::from_secs(1);

/// One screen, split into its parts.
pub(super) struct Scene<'s, 'a> {
    pub look: &'s Look<'a>,
    /// The rows above and below the input box. If there is no input box, all rows are `above`.
    pub above: &'s [Row<'s>],
    pub below: &'s [Row<'s>],
    pub input: Option<&'s InputBox>,
    pub turn: &'s Turn<'s>,
    pub sign: Option<Sign>,
    pub ending: Option<&'s Verdict>,
}

pub(super) struct State {
    pub is_working: bool,
    pub has_had_a_turn: bool,
    /// An error that the last turn left under the input box, where the error shows only for a
    /// while.
    pub notice: Option<Verdict>,
    pub recheck_in: Option<Duration>,
}

/// Hashes of a screen's parts, to compare with the hashes of the next screen.
#[derive(Clone, Debug)]
struct Digest {
    size: (usize, usize),
    cursor: Option<(usize, usize)>,
    /// For each row with words above the input box: a hash of the row's letters, and a hash of its
    /// letters and digits.
    rows: Vec<(u64, u64)>,
    /// A hash of the turn's last rows and the footer. The footer may have a clock, so its digits
    /// count only while there is a sign of work.
    end: u64,
}

/// How a screen differs from the previous screen.
#[derive(Default)]
struct Change {
    /// Whether the words of the conversation have changed.
    words: bool,
    /// How many of the conversation's rows were not there before.
    new_rows: usize,
    /// Whether rows have gone from the middle or end of the conversation, which growing and
    /// scrolling would not cause.
    is_rewritten: bool,
    /// Whether anything at the end of the turn has moved, even a spinner or a timer.
    motion: bool,
}

#[derive(Debug)]
struct OpenTurn {
    /// Whether the person began the turn. A program also works while it starts up.
    is_asked_for: bool,
    has_shown_sign: bool,
    has_changed_words: bool,
    /// Whether the turn's message was seen to be sent.
    was_sent: bool,
}

/// What one foreground job has been seen to do.
#[derive(Debug, Default)]
pub(crate) struct Activity {
    last: Option<Digest>,
    /// When the screen was last seen to move.
    moved_at: Option<Duration>,
    /// When the words began to change, when they last changed, and how many times they have
    /// changed.
    streak: Option<(Duration, Duration, usize)>,
    /// The draft at the last look, and whether that draft differed from the previous draft.
    draft: Option<String>,
    is_typing: bool,
    /// The mode that was last named, and when that mode replaced another mode.
    mode: Option<String>,
    switched_at: Option<Duration>,
    /// The last text that left the input box, and when it left. `sent_at` is cleared once a turn
    /// has begun with the text.
    message: Option<String>,
    sent_at: Option<Duration>,
    turn: Option<OpenTurn>,
    /// Since when an input box has stood with no sign of work.
    resting_since: Option<Duration>,
    has_started_up: bool,
    /// Whether the program had already started up when we first looked.
    was_running_before: bool,
    has_been_seen: bool,
    has_input_box: bool,
    has_frame: bool,
    surroundings: Option<Surroundings>,
    /// A hash of the row that stood right above the input box before any turn.
    label: Option<u64>,
    shows_signs: bool,
    has_had_a_turn: bool,
    notice: Option<Verdict>,
}

impl Activity {
    pub fn has_input_box(&self) -> bool {
        self.has_input_box
    }

    /// Finds the input box with the help of what earlier screens have shown of the box.
    pub(super) fn find_input_again(&self, look: &Look) -> Option<InputBox> {
        match self.has_frame {
            true => input::find_again(look),
            false => self.surroundings.as_ref()?.find(look),
        }
    }

    /// Whether the program has shown a framed input box or signs of work. A prompt alone proves
    /// little, because any command interpreter has a prompt.
    pub(super) fn is_agent_like(&self) -> bool {
        self.has_frame || self.shows_signs
    }

    pub(super) fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The rows `above` the input box, without a label that always stands on top of the box, such
    /// as "What next?".
    pub(super) fn without_label<'r, 'a>(
        &mut self,
        look: &Look,
        above: &'r [Row<'a>],
        input: Option<&InputBox>,
    ) -> &'r [Row<'a>] {
        let rows = trim_end(above);
        let Some((last, rest)) = rows.split_last().filter(|_| input.is_some()) else {
            return above;
        };
        let hash = |row: &Row| gist(std::slice::from_ref(row));
        let is_before_any_turn =
            !self.has_had_a_turn && self.turn.is_none() && self.message.is_none();
        if is_before_any_turn
            && !rest.iter().any(|row| turn::is_message(look, row))
            && !self.has_started_up
        {
            self.label = Some(hash(last));
            return above;
        }
        // A supposed label that has moved up was a part of the conversation.
        if rest.iter().any(|row| Some(hash(row)) == self.label) {
            self.label = None;
        }
        if Some(hash(last)) == self.label && !is_before_any_turn { rest } else { above }
    }

    /// Notes that the program has been looked at, whatever the verdict was.
    pub(super) fn note_seen(&mut self) {
        self.has_been_seen = true;
    }

    /// Notes that a dialog is open. Text that the dialog covers or uncovers does not count as a
    /// change of the conversation.
    pub(super) fn pause(&mut self) {
        self.has_had_a_turn |=
            self.has_started_up || self.turn.as_ref().is_some_and(|turn| turn.is_asked_for);
        if self.draft.is_some() && self.has_input_box {
            self.message = self.draft.take();
        }
        // A turn that began before we looked goes on after its dialog.
        self.was_running_before |= !self.has_been_seen;
        (self.last, self.streak, self.sent_at) = (None, None, None);
    }

    /// Records the input box's text. Call this before `observe` for the same screen.
    pub(super) fn note_draft(&mut self, input: Option<&InputBox>, now: Duration) {
        let draft = input.and_then(|input| input.draft.clone());
        let before = std::mem::replace(&mut self.draft, draft);
        // Typing a command or a file's name opens a list of completions, which moves the screen as
        // the list opens and closes.
        let had_list = before.as_ref().is_some_and(|draft| {
            draft.starts_with('/')
                || draft.rsplit(' ').next().is_some_and(|word| word.starts_with('@'))
        });
        self.is_typing = before != self.draft && (self.draft.is_some() || had_list);
        if self.draft.is_none() && !had_list && before.is_some() {
            (self.message, self.sent_at) = (before, Some(now));
        }
    }

    /// Records the mode that a screen names. Call this before `observe` for the same screen.
    pub(super) fn note_mode(&mut self, mode: &str, now: Duration) {
        if self.mode.replace(mode.to_owned()).is_some_and(|before| before != mode) {
            self.switched_at = Some(now);
        }
    }

    pub(super) fn observe(&mut self, scene: &Scene) -> State {
        let (now, page) = (scene.look.evidence.clock, scene.look.page);
        if !self.has_been_seen {
            self.was_running_before |= scene.input.is_some() || scene.sign > Some(Sign::Hint);
        }
        self.has_started_up |= self.resting_since.is_some_and(|since| now >= since + STARTED_UP);
        let change = self.compare(scene);
        if change.words || change.motion {
            self.moved_at = Some(now);
        }
        let still_for =
            self.moved_at.map_or(scene.look.evidence.quiet_for, |at| now.saturating_sub(at));
        let sign_lasts = self.sign_lasts(scene).saturating_sub(still_for);
        let has_sign = !sign_lasts.is_zero();
        // A program that prints line by line takes its prompt away for as long as it works.
        let is_away = self.has_input_box && scene.input.is_none() && !page.alternate;
        self.begin(scene, &change, has_sign, is_away);

        let mut recheck_in = None;
        if let Some(turn) = &mut self.turn {
            turn.has_shown_sign |= has_sign;
            turn.has_changed_words |= change.words;
            let is_back_at_prompt = scene.input.is_some_and(|input| !input.is_framed)
                && !page.alternate
                && page.cursor.visible
                && scene.ending.is_some()
                && scene.sign.is_none();
            let timeout = match scene.ending {
                None if turn.was_sent && !turn.has_shown_sign && scene.turn.has_message => {
                    SILENT_WORK
                }
                _ if is_back_at_prompt => STILL_WITHOUT_SIGN / 2,
                _ if self.shows_signs => STILL_WITHOUT_SIGN,
                _ => STILL,
            };
            let left = if self.moved_at.is_some() {
                timeout.saturating_sub(still_for)
            } else {
                Duration::ZERO
            }
            .max(sign_lasts);
            if !left.is_zero() || is_away {
                recheck_in = Some(left.min(SILENT_WORK)).filter(|left| !left.is_zero());
            } else {
                self.has_had_a_turn |= turn.is_asked_for
                    && (turn.has_changed_words
                        || turn.was_sent
                        || turn.has_shown_sign && scene.turn.has_message);
                self.turn = None;
            }
        }
        let is_working = self.turn.is_some();
        self.note_rest(scene, &change, is_working);
        State {
            is_working,
            has_had_a_turn: self.has_had_a_turn,
            notice: self.notice.clone(),
            recheck_in,
        }
    }

    /// How long the screen's sign of work counts after the screen has stopped moving.
    fn sign_lasts(&self, scene: &Scene) -> Duration {
        let has_been_absent = self.resting_since.is_some() || self.has_started_up;
        match scene.sign {
            None => Duration::ZERO,
            Some(Sign::Rule) => Duration::MAX,
            Some(Sign::Footer) if has_been_absent && self.turn.is_some() => Duration::MAX,
            Some(Sign::Hint) if self.moved_at.is_none() => Duration::ZERO,
            Some(Sign::Spinner)
                if scene.ending.is_none()
                    && self.turn.as_ref().is_some_and(|turn| turn.was_sent) =>
            {
                SILENT_WORK
            }
            Some(_) if self.moved_at.is_none() => UNWATCHED_SIGN,
            Some(_) => STILL,
        }
    }

    /// Opens a turn, if this screen shows that one has begun.
    fn begin(&mut self, scene: &Scene, change: &Change, has_sign: bool, is_away: bool) {
        let now = scene.look.evidence.clock;
        if change.words {
            let streak = self.streak.filter(|(_, last, _)| now < *last + STILL);
            self.streak =
                Some(streak.map_or((now, now, 1), |(first, _, count)| (first, now, count + 1)));
        }
        let (changes, span) = SUSTAINED;
        let is_sustained = change.words
            && self.streak.is_some_and(|(first, _, count)| count >= changes && now >= first + span);
        // Erasing a draft empties the box too, but no work follows.
        let was_sent = (change.words || has_sign || is_away)
            && self.sent_at.take().is_some_and(|at| now < at + STILL);
        // If a program shows signs of work, then words that change without such a sign are only
        // being scrolled.
        if !(was_sent || has_sign || is_away || is_sustained && !self.shows_signs) {
            return;
        }
        let is_asked_for = was_sent
            || self.has_started_up
            || self.was_running_before
            || !self.has_input_box && scene.input.is_none() && is_sustained;
        if self.turn.is_none() {
            self.notice = None;
        }
        let turn = self.turn.get_or_insert(OpenTurn {
            is_asked_for,
            has_shown_sign: false,
            has_changed_words: false,
            was_sent,
        });
        turn.is_asked_for |= was_sent;
        turn.was_sent |= was_sent;
        self.shows_signs |= has_sign && scene.sign > Some(Sign::Hint) && turn.is_asked_for;
        if was_sent {
            self.moved_at = Some(now);
        }
    }

    /// Notes what a screen says about the time between turns.
    fn note_rest(&mut self, scene: &Scene, change: &Change, is_working: bool) {
        let now = scene.look.evidence.clock;
        let Some(input) = scene.input else {
            self.resting_since = None;
            return;
        };
        (self.has_input_box, self.has_frame) = (true, self.has_frame || input.is_framed);
        self.surroundings = Surroundings::of(scene.look, input).or(self.surroundings.take());
        self.resting_since = match is_working {
            true => None,
            false if change.words => Some(now),
            false => self.resting_since.or(Some(now)),
        };
        // A quick turn may come and go between two looks, or may have ended before the first.
        let is_quick_turn = self.has_started_up
            && change.new_rows >= 2
            && (scene.turn.has_message || !change.is_rewritten)
            && scene.turn.entries().count() + usize::from(scene.turn.has_message) >= 2;
        let shows_a_turn = scene.turn.has_message
            && (self.was_running_before || self.has_started_up && change.words);
        if !is_working && scene.ending.is_some() && (is_quick_turn || shows_a_turn) {
            self.has_had_a_turn = true;
        }
        if is_working && self.notice.is_none() {
            let named = scene
                .below
                .iter()
                .find(|row| scene.look.rules.program.error.is_match(row.trimmed()));
            let text = named.and_then(|row| turn::error(scene.look, std::slice::from_ref(row)));
            self.notice = text
                .filter(|_| scene.ending.is_none())
                .map(|text| turn::failure(scene.look, &text));
        }
        if scene.ending.is_some() {
            self.notice = None;
        }
    }

    fn compare(&mut self, scene: &Scene) -> Change {
        let now = Digest::of(scene);
        let before = self.last.replace(now.clone());
        let Some(before) = before else { return Change::default() };
        // In an editor that we don't know by name, the cursor moves along with the changes.
        let is_editing = scene.input.is_none()
            && !self.has_input_box
            && now.cursor.is_some()
            && now.cursor != before.cursor
            && scene.sign.is_none();
        let clock = scene.look.evidence.clock;
        let is_switching = self.switched_at.is_some_and(|at| clock < at + MODE_NOTICE)
            && self.sent_at < self.switched_at;
        let is_between_turns = (self.is_typing || is_switching) && self.turn.is_none();
        if now.size != before.size || is_between_turns || is_editing {
            return Change::default();
        }
        let new_rows = now.rows.iter().filter(|row| before.lacks(row)).count();
        let letters = |digest: &Digest| digest.rows.iter().map(|row| row.0).collect::<Vec<_>>();
        // Digits that change on a single row are taken for a clock, unless the program has no input
        // box and such changes are all that we have to go by.
        let counts = scene.input.is_none() && !self.has_input_box;
        let differing = now.rows.iter().zip(&before.rows).filter(|(a, b)| a != b).count();
        let words = letters(&now) != letters(&before) || differing >= if counts { 1 } else { 2 };
        let is_rewritten =
            before.rows.iter().skip_while(|old| now.lacks(old)).any(|old| now.lacks(old));
        Change { words, new_rows, is_rewritten, motion: now.end != before.end }
    }
}

impl Digest {
    fn lacks(&self, row: &(u64, u64)) -> bool {
        !self.rows.iter().any(|own| own.1 == row.1)
    }

    fn of(scene: &Scene) -> Self {
        const END_ROWS: usize = 3;
        let hash = |text: &mut dyn Iterator<Item = char>| {
            let mut hasher = DefaultHasher::new();
            text.for_each(|c| c.hash(&mut hasher));
            hasher.finish()
        };
        let page = scene.look.page;
        let has_words = |row: &&Row| row.text.contains(char::is_alphanumeric);
        let worded = |row: &Row| hash(&mut row.text.chars().filter(|c| c.is_alphanumeric()));
        let last = scene.turn.rows.iter().rev().filter(|row| !row.is_blank()).take(END_ROWS);
        let header =
            scene.input.filter(|_| scene.sign.is_some()).and_then(|input| input.header(scene.look));
        let footer = scene.below.iter().chain(header).flat_map(|row| row.text.chars());
        let footer = footer.filter(|c| scene.sign.is_some() || !c.is_ascii_digit());
        Self {
            size: (page.width, scene.look.evidence.screen.rows.len()),
            cursor: page.cursor.visible.then_some((page.cursor.column, page.cursor.row)),
            rows: scene
                .above
                .iter()
                .filter(has_words)
                .map(|row| (gist(std::slice::from_ref(row)), worded(row)))
                .collect(),
            end: hash(&mut last.flat_map(|row| row.text.chars()).chain(footer)),
        }
    }
}
