//! The start of each recent turn's request. What a person types is written to no file, so a restart
//! forgets these.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;

const KEPT: usize = 1000;

/// Each turn's id and request, newest first.
#[derive(Clone, Default)]
pub struct Requests(Arc<Mutex<VecDeque<(String, String)>>>);

impl Requests {
    pub fn add(&self, id: &str, request: String) {
        let mut requests = self.0.lock();
        requests.push_front((id.to_owned(), request));
        requests.truncate(KEPT);
    }

    pub fn of(&self, id: &str) -> Option<String> {
        let requests = self.0.lock();
        let found = requests.iter().find(|(known, request)| known == id && !request.is_empty());
        found.map(|(_, request)| request.clone())
    }
}
