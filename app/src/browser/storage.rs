//! What this browser remembers: its settings and unsent replies. The `v1` in a key is the version
//! of the value's format.

use leptos::prelude::{document, window};
use model::PaneUid;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, Storage, StorageEvent};

use super::now;
use crate::wire::Draft;

/// The cookie of a browser whose panes open on their terminal.
pub const TERMINAL_COOKIE: &str = "tab=terminal";

const SETTING: &str = "setting.v1:";
/// The prefix of a draft's key, before a pane's uid. The value is the time, the job and the text,
/// on a line each.
const DRAFT: &str = "draft.v1:";
/// The prefix of an unanswered request's key, before a pane's uid. The value is the time, and the
/// request id that the pane's draft was sent under.
const UNANSWERED: &str = "unanswered.v1:";
/// The prefix of a review's key, before a pane's uid. The value is the time, and then the review's
/// notes as JSON.
const REVIEW: &str = "review.v1:";

/// Panes close while no page is open, so their drafts can only be removed by age.
const DRAFT_LIFE_MS: u64 = 30 * 24 * 60 * 60 * 1000;

/// `None` where the browser forbids storage. The app still works there, but remembers nothing.
fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn is_available() -> bool {
    storage().is_some()
}

pub fn setting(name: &str) -> Option<String> {
    storage()?.get_item(&format!("{SETTING}{name}")).ok()?
}

pub fn save_setting(name: &str, value: &str) {
    storage().map(|storage| storage.set_item(&format!("{SETTING}{name}"), value));
}

/// Remembers whether panes open on their terminal. The server reads that in a cookie, and then
/// renders no conversation.
pub fn save_tab(is_terminal: bool) {
    save_setting("tab", if is_terminal { "Terminal" } else { "Conversation" });
    let seconds = if is_terminal { 400 * 24 * 60 * 60 } else { 0 };
    let cookie = format!("{TERMINAL_COOKIE}; path=/; samesite=lax; max-age={seconds}");
    _ = document().unchecked_into::<HtmlDocument>().set_cookie(&cookie);
}

pub fn prefers_terminal() -> bool {
    setting("tab").as_deref() == Some("Terminal")
}

/// The key that `frontend/device-key.js` keeps, or nothing.
pub fn device_key() -> String {
    storage().and_then(|storage| storage.get_item("device-key.v1").ok()?).unwrap_or_default()
}

/// The uid and the text of each pane's unsent reply. No other draft has both a job and a name of one
/// word.
pub fn reply_drafts() -> Vec<(String, String)> {
    let Some(storage) = storage() else { return Vec::new() };
    let reply = |index| {
        let name = storage.key(index).ok()??.strip_prefix(DRAFT)?.to_owned();
        let Draft { text, job } = draft(&name)?;
        (!name.contains(' ') && !job.as_str().is_empty()).then_some((name, text))
    };
    (0..storage.length().unwrap_or_default()).filter_map(reply).collect()
}

/// Reads a draft. `name` is a pane's uid, or the name of another text that is stored like a pane's
/// reply.
pub fn draft(name: &str) -> Option<Draft> {
    let stored = storage()?.get_item(&format!("{DRAFT}{name}")).ok()??;
    let (job, text) = stored.split_once('\n')?.1.split_once('\n')?;
    Some(Draft { text: text.into(), job: job.into() })
}

/// An empty text removes the draft.
pub fn save_draft(name: &str, job: &str, text: &str) {
    let (key, Some(storage)) = (format!("{DRAFT}{name}"), storage()) else { return };
    _ = match text {
        "" => storage.remove_item(&key),
        _ => storage.set_item(&key, &format!("{}\n{job}\n{text}", now())),
    };
}

/// Adds `text` to a draft, as a paragraph after whatever is there.
pub fn append_to_draft(name: &str, Draft { text, job }: Draft) {
    let earlier = draft(name).map(|draft| draft.text + "\n\n").unwrap_or_default();
    save_draft(name, job.as_str(), &(earlier + &text));
}

/// Whether another tab has changed this pane's draft.
pub fn is_draft_change(event: &StorageEvent, uid: &PaneUid) -> bool {
    event.key().is_some_and(|key| key.strip_prefix(DRAFT) == Some(uid.as_str()))
}

/// The request id under which a draft was sent, if no answer came.
pub fn unanswered_request(name: &str) -> Option<String> {
    let stored = storage()?.get_item(&format!("{UNANSWERED}{name}")).ok()??;
    Some(stored.split_once('\n')?.1.to_owned())
}

/// Whether a draft, whose text is now `text`, still has an unanswered request. The request is
/// forgotten only when the draft is emptied: its id stands only for the text that was sent, so an
/// edit that is undone must not lose the id.
pub fn keep_unanswered_request(name: &str, text: &str) -> bool {
    if text.is_empty() {
        save_unanswered_request(name, None);
    }
    unanswered_request(name).is_some()
}

pub fn save_unanswered_request(name: &str, request: Option<&str>) {
    let (key, Some(storage)) = (format!("{UNANSWERED}{name}"), storage()) else { return };
    _ = match request {
        Some(request) => storage.set_item(&key, &format!("{}\n{request}", now())),
        None => storage.remove_item(&key),
    };
}

pub fn review(uid: &PaneUid) -> Option<String> {
    let stored = storage()?.get_item(&format!("{REVIEW}{uid}")).ok()??;
    Some(stored.split_once('\n')?.1.to_owned())
}

pub fn save_review(uid: &PaneUid, json: &str) {
    storage()
        .map(|storage| storage.set_item(&format!("{REVIEW}{uid}"), &format!("{}\n{json}", now())));
}

pub fn drop_old_drafts() -> Option<()> {
    let storage = storage()?;
    for index in (0..storage.length().ok()?).rev() {
        let expires =
            |key: &String| [DRAFT, UNANSWERED, REVIEW].iter().any(|prefix| key.starts_with(prefix));
        let Some(key) = storage.key(index).ok()?.filter(expires) else {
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
