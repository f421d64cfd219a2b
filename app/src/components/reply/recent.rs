//! The last few replies to agents, kept in this browser.

use crate::browser::storage;

const SETTING: &str = "recent";
const CAPACITY: usize = 12;
/// A longer reply was pasted, and can be pasted again.
const MAX_BYTES: usize = 2000;
/// A reply can't hold this character.
const SEPARATOR: &str = "\x1e";

/// The recent replies, newest first.
pub fn all() -> Vec<String> {
    let stored = storage::setting(SETTING).unwrap_or_default();
    stored.split(SEPARATOR).filter(|reply| !reply.is_empty()).map(str::to_owned).collect()
}

pub fn add(reply: &str) {
    if !reply.trim().is_empty() && reply.len() <= MAX_BYTES {
        let earlier = all().into_iter().filter(|earlier| earlier != reply);
        let replies: Vec<_> =
            [reply.to_owned()].into_iter().chain(earlier).take(CAPACITY).collect();
        storage::save_setting(SETTING, &replies.join(SEPARATOR));
    }
}

pub fn clear() {
    storage::save_setting(SETTING, "");
}
