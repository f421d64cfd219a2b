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

/// The query parameter that holds the id.
const PARAMETER: &str = "flash";

/// The browser collects each within a round trip. This only bounds those that never are.
const CAPACITY: usize = 16;

static WAITING: Mutex<VecDeque<(String, Caller, Flash)>> = Mutex::new(VecDeque::new());

/// The address at which a plain form that was posted from `page` shows its error.
pub fn error_page(page: &str, caller: Caller, error: ApiError) -> String {
    let flash = Flash { error: Some(error.message), draft: error.draft, invitation: None };
    attach(error.page.as_deref().unwrap_or(page), caller, flash)
}

/// Keeps `flash`, and gives the address of `page` that collects it.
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

/// Hands a flash out once, and only to the caller whose form it was.
pub(crate) fn take(query: &QueryString, caller: &Caller) -> Option<Flash> {
    let id = query.get(PARAMETER)?;
    let mut waiting = WAITING.lock();
    let index = waiting.iter().position(|(kept, owner, _)| *kept == id && owner == caller)?;
    waiting.remove(index).map(|(.., flash)| flash)
}
