//! What this browser remembers: view settings and unsent replies. A key's `v1` is its format.

use leptos::prelude::window;
use web_sys::Storage;

use super::now;
use crate::first::Draft;

const SETTING: &str = "setting.v1:";
/// Followed by a pane's uid. The value is the time, the job and the text, a line each.
const DRAFT: &str = "draft.v1:";
/// Panes close while no page is open, so their drafts can only go by age.
const DRAFT_LIFE_MS: u64 = 30 * 24 * 60 * 60 * 1000;

/// `None` where the browser forbids storage. The app then only forgets more.
fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn setting(name: &str) -> Option<String> {
    storage()?.get_item(&format!("{SETTING}{name}")).ok()?
}

pub fn save_setting(name: &str, value: &str) {
    storage().map(|storage| storage.set_item(&format!("{SETTING}{name}"), value));
}

pub fn draft(uid: &str) -> Option<Draft> {
    let stored = storage()?.get_item(&format!("{DRAFT}{uid}")).ok()??;
    let (job, text) = stored.split_once('\n')?.1.split_once('\n')?;
    Some(Draft { text: text.into(), job: job.into() })
}

/// An empty text removes the draft.
pub fn save_draft(uid: &str, job: &str, text: &str) {
    let (key, Some(storage)) = (format!("{DRAFT}{uid}"), storage()) else { return };
    _ = match text {
        "" => storage.remove_item(&key),
        _ => storage.set_item(&key, &format!("{}\n{job}\n{text}", now())),
    };
}

pub fn drop_old_drafts() -> Option<()> {
    let storage = storage()?;
    for index in (0..storage.length().ok()?).rev() {
        let Some(key) = storage.key(index).ok()?.filter(|key| key.starts_with(DRAFT)) else {
            continue;
        };
        let stored = storage.get_item(&key).ok()??;
        let saved_at = stored.split_once('\n').and_then(|(time, _)| time.parse::<u64>().ok());
        if saved_at.is_none_or(|time| now().saturating_sub(time) > DRAFT_LIFE_MS) {
            storage.remove_item(&key).ok()?;
        }
    }
    Some(())
}
