//! What the New task and Resume pages read.

use leptos::prelude::*;
use model::{PastConversation, PastConversations, Places, TaskChoices};
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::backend::{Services, authenticated},
    model::{Query, is_offline},
    std::time::Duration,
};

use crate::wire::ApiError;

/// How many past conversations New task shows. The Resume page has the others.
#[cfg(feature = "ssr")]
const PAST_CONVERSATIONS: usize = 4;

/// The form does not wait longer than this for the past conversations below it.
#[cfg(feature = "ssr")]
const PAST_TIMEOUT: Duration = Duration::from_millis(500);

/// All that the New task page shows for one folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct TaskForm {
    /// `None` for the machine that serves the page.
    pub machine: Option<String>,
    pub places: Places,
    /// Why the folder that was asked for can't be used. `places` then lists the home folder.
    pub problem: Option<String>,
    pub last: TaskChoices,
    pub past: Vec<PastConversation>,
}

/// Without a `folder`, the last task's folder is meant, or else the folder that was last in use.
/// Without a `machine` too, the last task's machine is meant.
#[server(prefix = "/fn", endpoint = "read_task_form")]
pub async fn read_task_form(
    machine: Option<String>,
    folder: Option<String>,
    is_browsing: bool,
) -> Result<TaskForm, ApiError> {
    let (services, caller) = authenticated()?;
    let (last, machines) = (services.monitor.task_choices(), services.monitor.board().machines);
    let is_online = |name: &String| {
        machines.iter().any(|machine| machine.name == *name) && !is_offline(&machines, name)
    };
    let machine = match (machine, &folder) {
        (None, None) => last.machine.clone().filter(is_online),
        (machine, _) => member(&services, machine),
    };
    let list = |folder| {
        let query = Query::Places { machine: machine.clone(), folder };
        let found = services.monitor.query(&caller, query);
        async { Places::try_from(found.await?) }
    };
    let usual = last.folder.clone().filter(|_| last.machine == machine);
    let (places, problem) = match folder.clone().or(usual) {
        Some(wanted) => match list(Some(wanted)).await {
            Ok(places) => (places, None),
            // The last task's folder may be gone. The person then picks another, as for a bad path.
            Err(refusal) => (list(None).await?, Some(refusal.error)),
        },
        None => {
            let home = list(None).await?;
            match home.recent.first().cloned() {
                Some(recent) => (list(Some(recent)).await.unwrap_or(home), None),
                None => (home, None),
            }
        }
    };
    let mut past = Vec::new();
    if !is_browsing && problem.is_none() {
        let (machine, folder) = (machine.clone(), places.folder.clone());
        let query = Query::PastConversations { machine, folder, search: String::new() };
        let found = tokio::time::timeout(PAST_TIMEOUT, services.monitor.query(&caller, query));
        if let Ok(Ok(model::QueryResult::PastConversations(found))) = found.await {
            past.extend(found.conversations.into_iter().take(PAST_CONVERSATIONS));
        }
    }
    Ok(TaskForm { machine, places, problem, last, past })
}

/// `machine`, unless that is the name of the machine that serves the page.
#[cfg(feature = "ssr")]
pub fn member(services: &Services, machine: Option<String>) -> Option<String> {
    let machines = services.monitor.board().machines;
    machine.filter(|name| machines.first().is_none_or(|hub| hub.name != *name))
}

#[server(prefix = "/fn", endpoint = "list_conversations")]
pub async fn list_conversations(
    machine: Option<String>,
    path: String,
    search: Option<String>,
) -> Result<PastConversations, ApiError> {
    let (services, caller) = authenticated()?;
    let query =
        Query::PastConversations { machine, folder: path, search: search.unwrap_or_default() };
    Ok(services.monitor.query(&caller, query).await?.try_into()?)
}
