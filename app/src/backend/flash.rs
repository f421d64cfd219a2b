//! Carries the result of a plain form over the redirect to the page that shows it. The result stays
//! in memory, and only an id goes in the address, so a link can't put words on the page.

use std::collections::VecDeque;

use model::Caller;
use parking_lot::Mutex;

use super::unique_id;
use crate::{
    urls::QueryString,
    wire::{ApiError, Flash},
};

/// The query parameter that holds a flash's id.
const PARAMETER: &str = "flash";

/// A browser collects its flash within a round trip. This limit only bounds the flashes that are
/// never collected.
const CAPACITY: usize = 16;

static WAITING: Mutex<VecDeque<(String, Caller, Flash)>> = Mutex::new(VecDeque::new());

/// The address at which a plain form that was posted from `page` shows its error.
pub fn error_page(page: &str, caller: Caller, error: ApiError) -> String {
    let flash = Flash { error: Some(error.message), draft: error.draft, ..Flash::default() };
    attach(error.page.as_deref().unwrap_or(page), caller, flash)
}

/// Stores `flash`, and returns the address of `page` with the flash's id added.
pub(crate) fn attach(page: &str, caller: Caller, flash: Flash) -> String {
    let id = unique_id();
    let (path, query) = page.split_once('?').unwrap_or((page, ""));
    let others = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name != PARAMETER);
    let mut query = form_urlencoded::Serializer::new(String::new());
    let query = query.extend_pairs(others).append_pair(PARAMETER, &id).finish();

    let mut waiting = WAITING.lock();
    waiting.truncate(CAPACITY - 1);
    waiting.push_front((id, caller, flash));
    format!("{path}?{query}")
}

/// Hands a flash out once, and only to the caller who posted the form.
pub(crate) fn take(query: &QueryString, caller: &Caller) -> Option<Flash> {
    let id = query.get(PARAMETER)?;
    let mut waiting = WAITING.lock();
    let index = waiting.iter().position(|(kept, owner, _)| *kept == id && owner == caller)?;
    let (.., mut flash) = waiting.remove(index)?;
    if query.get("view").as_deref() == Some("commit") {
        flash.commit_message = flash.draft.take().map(|draft| draft.text);
    }
    Some(flash)
}
