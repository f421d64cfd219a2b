//! What the form's fields hold now, and what they hold at first.

use leptos::prelude::*;
use model::{Launcher, LauncherChoices, TaskPlace};

use super::picked::Picked;
use crate::api::sessions::{TaskForm, place};

/// The fields themselves are what is posted. These signals follow them, for the lists and notes
/// that depend on another field.
#[derive(Clone, Copy)]
pub struct Choices {
    /// What the server has said of the chosen folder.
    pub form: RwSignal<TaskForm>,
    pub picked: StoredValue<Picked>,
    pub launcher: RwSignal<String>,
    pub mode: RwSignal<String>,
    pub model: RwSignal<String>,
    pub place: RwSignal<String>,
    pub base: RwSignal<String>,
}

impl Choices {
    pub fn new(picked: Picked, form: TaskForm) -> Self {
        let offered = form.places.launchers.iter().map(|launcher| &launcher.name);
        let used = form.last.launchers.iter().map(|launcher| &launcher.name);
        let mut wanted = picked.launcher.iter().chain(used).chain(offered.clone());
        let launcher = wanted.find(|name| offered.clone().any(|other| other == *name)).cloned();
        let [name, mode, model, place, base] = std::array::from_fn(|_| RwSignal::default());
        let choices = Self {
            form: RwSignal::new(form.clone()),
            picked: StoredValue::new(picked),
            launcher: name,
            mode,
            model,
            place,
            base,
        };
        choices.set_launcher(launcher.unwrap_or_default());
        choices.set_folder(form);
        choices
    }

    /// The chosen launcher.
    pub fn launcher(self) -> Option<Launcher> {
        let (form, name) = (self.form.read(), self.launcher.read());
        form.places.launchers.iter().find(|launcher| launcher.name == *name).cloned()
    }

    /// What was last chosen together with the chosen launcher.
    pub fn last_used(self) -> LauncherChoices {
        let (form, name) = (self.form.read_untracked(), self.launcher.read_untracked());
        form.last.launchers.iter().find(|used| used.name == *name).cloned().unwrap_or_default()
    }

    /// Changes the launcher, and goes back to the mode and the model that it last had.
    pub fn set_launcher(self, name: String) {
        let picked = self.picked.get_value();
        let is_picked = picked.launcher.as_ref() == Some(&name);
        self.launcher.set(name);
        let LauncherChoices { mode, model, .. } = self.last_used();
        let (mode, model) = if is_picked { (picked.mode, picked.model) } else { (mode, model) };
        self.mode.set(mode.unwrap_or_default());
        self.model.set(model.unwrap_or_default());
    }

    /// Changes the folder. A second agent in a checkout gets a worktree, unless the last task
    /// shared its folder too.
    pub fn set_folder(self, form: TaskForm) {
        let (picked, places) = (self.picked.get_value(), &form.places);
        let wants_worktree = match form.last.place {
            TaskPlace::Folder => picked.worktree.is_some() || !places.agents.is_empty(),
            TaskPlace::SharedFolder => picked.worktree.is_some(),
            TaskPlace::NewWorktree => true,
        };
        let usual = if wants_worktree { place::NEW_BRANCH } else { place::FOLDER };
        let place = picked.place.filter(|_| places.repository.is_some());
        let usual = if places.repository.is_some() { usual } else { place::FOLDER };
        self.place.set(place.unwrap_or_else(|| usual.to_owned()));
        let branch = places.repository.as_ref().and_then(|repository| repository.branch.clone());
        self.base.set(picked.base.or(branch).unwrap_or_default());
        self.form.set(form);
    }

    /// The address at which another folder is browsed for, with the other choices kept.
    pub fn browse_link(self) -> String {
        let [launcher, mode, model] =
            [self.launcher, self.mode, self.model].map(|text| Some(text.get()));
        Picked { launcher, mode, model, ..self.picked.get_value() }.link("browse", "~")
    }
}
