//! What the New task and Resume pages post.
#![allow(clippy::too_many_arguments, reason = "they are a form's fields")]

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    super::form::member,
    crate::{
        backend::{action, authenticated, go_to_new_pane},
        urls::with_query,
        wire::Draft,
    },
    model::{
        ActionKind, Code, LauncherChoices, NewSession, Preconditions, StartOptions, TaskChoices,
        TaskPlace,
    },
};

use crate::{api::OptionalText, wire::ApiError};

/// The value of the form's `path` field that asks to browse for a folder.
pub const ANOTHER_FOLDER: &str = ":another";

/// The values of the form's `worktree` field that are not the branch of an existing worktree. A
/// branch's name never has a colon.
pub mod place {
    pub const FOLDER: &str = ":folder";
    /// The folder, although the page has said that another agent is working there.
    pub const SHARED_FOLDER: &str = ":shared";
    /// These two stand for the branch that was typed.
    pub const NEW_BRANCH: &str = ":new";
    pub const EXISTING_BRANCH: &str = ":existing";
}

/// A launcher can be picked as an agent or as a command. The pick that differs from the launcher
/// that the form has `shown` is the newer one.
pub fn chosen_launcher(shown: &str, agent: String, command: Option<String>) -> String {
    command.filter(|command| command != shown).unwrap_or(agent)
}

/// Starts a session, and returns the address of its pane's page. `text` is the first message to the
/// agent.
///
/// Only the New task form has `shown_path` and `shown_launcher`, and only its choices are
/// remembered. They name the folder and the launcher that its other lists were made for, which a
/// plain form can't bring up to date.
#[server(prefix = "/fn", endpoint = "start_session")]
pub async fn start_session(
    request: String,
    machine: OptionalText,
    path: String,
    launcher: String,
    command: OptionalText,
    mode: OptionalText,
    model: OptionalText,
    text: OptionalText,
    name: OptionalText,
    worktree: OptionalText,
    branch: OptionalText,
    base: OptionalText,
    resume: OptionalText,
    shown_path: OptionalText,
    shown_launcher: OptionalText,
) -> Result<String, ApiError> {
    let (services, caller) = authenticated()?;
    let (machine, text, resume) = (machine.0, text.0, resume.0);
    let [mode, model, name, worktree, branch, base] = [mode, model, name, worktree, branch, base]
        .map(|text| Some(text.0?.trim().to_owned()).filter(|trimmed| !trimmed.is_empty()));
    let shown = shown_launcher.0.as_deref();
    let launcher = chosen_launcher(shown.unwrap_or_default(), launcher, command.0);
    let is_other_launcher = shown.is_some_and(|shown| shown != launcher);
    let is_other_folder = shown_path.0.as_ref().is_some_and(|shown| *shown != path);

    let mut fields = vec![("machine", &machine), ("name", &name)];
    if !is_other_launcher {
        fields.extend([("mode", &mode), ("model", &model)]);
    }
    if !is_other_folder {
        fields.extend([("place", &worktree), ("worktree", &branch), ("base", &base)]);
    }
    let fields = fields.iter().map(|(name, value)| (*name, value.as_deref().unwrap_or_default()));
    let folder = if path == ANOTHER_FOLDER { ("browse", "~") } else { ("path", &*path) };
    let fields: Vec<_> = fields.chain([folder, ("launcher", &launcher)]).collect();
    let form = with_query(if resume.is_some() { "/resume" } else { "/new" }, &fields);
    let draft = text.clone().map(|text| Draft { text, job: Default::default() });
    let refuse = |refusal| ApiError::from(refusal).returning_to(form.clone(), draft.clone());

    let typed = Some(branch.unwrap_or_default());
    let (place, worktree, base) = match worktree.as_deref() {
        None | Some(place::FOLDER) => (TaskPlace::Folder, None, None),
        Some(place::SHARED_FOLDER) => (TaskPlace::SharedFolder, None, None),
        Some(place::NEW_BRANCH) => (TaskPlace::NewWorktree, typed, base.or(Some("HEAD".into()))),
        Some(place::EXISTING_BRANCH) => (TaskPlace::Folder, typed, None),
        Some(_) => (TaskPlace::Folder, worktree, None),
    };
    let outdated = if path == ANOTHER_FOLDER {
        Some("choose a folder first")
    } else if is_other_folder && worktree.is_some() {
        Some("the folder has changed, so check the worktree and start again")
    } else if is_other_launcher && (mode.is_some() || model.is_some()) {
        Some("the agent has changed, so check the mode and the model and start again")
    } else {
        None
    };
    if let Some(why) = outdated {
        return Err(refuse(Code::Stale.because(why)));
    }

    let choices = TaskChoices {
        machine: member(&services, machine.clone()),
        folder: Some(path.clone()),
        place,
        launchers: vec![LauncherChoices {
            name: launcher.clone(),
            mode: mode.clone(),
            model: model.clone(),
            used_models: Vec::new(),
        }],
    };
    let options = StartOptions { name, worktree, base, resume, mode, model };
    let kind = ActionKind::NewSession(NewSession { launcher, path, text }, options);
    let start = action(kind, Preconditions { machine, ..Default::default() }, &request);
    let pane = services.monitor.act(&caller, start).await.map_err(refuse)?;
    if shown.is_some() {
        services.monitor.remember_task_choices(choices);
    }
    Ok(go_to_new_pane(&services.monitor, pane).await)
}
