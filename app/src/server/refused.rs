//! Carries a plain form's refusal, and its text, over the redirect to the page that shows them.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use model::Caller;

use super::unique_id;
use crate::first::Refused;

/// The browser collects each within a round trip. This only bounds those that never are.
const KEPT: usize = 16;

static WAITING: Mutex<VecDeque<(String, Caller, Refused)>> = Mutex::new(VecDeque::new());

/// Keeps `refused` in memory, and returns the id to collect it by.
pub fn put(caller: Caller, refused: Refused) -> String {
    let id = unique_id();
    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    waiting.truncate(KEPT - 1);
    waiting.push_front((id.clone(), caller, refused));
    id
}

/// Hands it out once, and only to its sender.
pub fn take(id: &str, caller: &Caller) -> Option<Refused> {
    let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
    let index = waiting.iter().position(|(kept, sender, _)| kept == id && sender == caller)?;
    waiting.remove(index).map(|(.., refused)| refused)
}
