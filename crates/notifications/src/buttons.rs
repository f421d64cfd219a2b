//! The tokens behind a notification's buttons. Each token gives one answer to one prompt, once.

use std::collections::VecDeque;

use model::{Action, ActionKind, Answer, Pane, Preconditions};
use parking_lot::Mutex;
use serde::Serialize;

use crate::{Audience, digest, text::Offer};

/// How many notifications' buttons are kept. By the time that a set of buttons is dropped, its
/// prompt has long been answered.
const KEPT: usize = 1024;

/// A button, as a channel puts it in a notification.
#[derive(Clone, Serialize)]
pub struct Button {
    pub title: &'static str,
    pub token: String,
}

/// The buttons of one notification. They are used up together.
pub struct ButtonSet {
    pub audience: Audience,
    /// Keyed by the token's hash, so that the time that a comparison takes reveals nothing.
    actions: Vec<(String, Action)>,
}

/// The buttons that have been issued. They are kept only in memory, because a restart gives every
/// prompt a new id, which makes its buttons stale.
#[derive(Default)]
pub struct Buttons(Mutex<VecDeque<ButtonSet>>);

impl Buttons {
    pub fn issue(&self, audience: &Audience, pane: &Pane, offers: &[Offer]) -> Vec<Button> {
        let issue = |&(title, choice): &Offer| {
            let mut random = [0; 20];
            getrandom::fill(&mut random).ok()?;
            let token = hex::encode(random);
            let kind =
                ActionKind::Answer(pane.id.clone(), Answer { choices: vec![choice], text: None });
            let action = Action { kind, preconditions: Preconditions::of(pane), request_id: None };
            Some(((digest(&token), action), Button { title, token }))
        };
        let (actions, buttons): (Vec<_>, Vec<_>) = offers.iter().filter_map(issue).unzip();
        if !actions.is_empty() {
            self.keep(ButtonSet { audience: audience.clone(), actions });
        }
        buttons
    }

    pub fn keep(&self, set: ButtonSet) {
        let mut sets = self.0.lock();
        sets.truncate(KEPT - 1);
        sets.push_front(set);
    }

    /// Removes the set of buttons that has `token`, and returns the set with that button's action.
    pub fn redeem(&self, token: &str) -> Option<(ButtonSet, Action)> {
        let (mut sets, hash) = (self.0.lock(), digest(token));
        let has_token = |(own, _): &(String, Action)| *own == hash;
        let index = sets.iter().position(|set| set.actions.iter().any(has_token))?;
        let set = sets.remove(index)?;
        let (_, action) = set.actions.iter().find(|pair| has_token(pair))?.clone();
        Some((set, action))
    }
}
