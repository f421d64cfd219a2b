//! The tokens behind a notification's buttons. Each gives one answer to one prompt, once.

use std::{collections::VecDeque, sync::Mutex};

use model::{Action, Answer, Deed, Pane, Seen};
use serde::Serialize;

use crate::{Audience, digest, lock, text::Offer};

/// The oldest gives way. By then its prompt has long been answered.
const KEPT: usize = 1024;

/// What a channel is given.
#[derive(Clone, Serialize)]
pub struct Button {
    pub title: &'static str,
    pub token: String,
}

/// The buttons of one notification. They are used up together.
struct Set {
    audience: Audience,
    /// By the hash of the token, so that the time of a comparison tells nothing.
    actions: Vec<(String, Action)>,
}

/// They are not stored: after a restart every prompt has a new id, and they would be stale.
#[derive(Default)]
pub struct Buttons(Mutex<VecDeque<Set>>);

impl Buttons {
    pub fn issue(&self, audience: &Audience, pane: &Pane, offers: &[Offer]) -> Vec<Button> {
        let issue = |&(title, choice): &Offer| {
            let mut random = [0; 20];
            getrandom::fill(&mut random).ok()?;
            let token = hex::encode(random);
            let deed = Deed::Answer(pane.id.clone(), Answer { choices: vec![choice], text: None });
            let action = Action { deed, seen: Seen::of(pane), request_id: None };
            Some(((digest(&token), action), Button { title, token }))
        };
        let (actions, buttons): (Vec<_>, Vec<_>) = offers.iter().filter_map(issue).unzip();
        if !actions.is_empty() {
            let mut sets = lock(&self.0);
            sets.truncate(KEPT - 1);
            sets.push_front(Set { audience: audience.clone(), actions });
        }
        buttons
    }

    /// Uses up `token`, and says whose it was and what it does.
    pub fn redeem(&self, token: &str) -> Option<(Audience, Action)> {
        let (mut sets, hash) = (lock(&self.0), digest(token));
        let is_it = |(own, _): &(String, Action)| *own == hash;
        let index = sets.iter().position(|set| set.actions.iter().any(is_it))?;
        let Set { audience, actions } = sets.remove(index)?;
        Some((audience, actions.into_iter().find(is_it)?.1))
    }
}
