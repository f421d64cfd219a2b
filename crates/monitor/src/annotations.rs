//! What background tasks know about a pane. It is laid over the pane in the shared state, and again
//! over each newer version of it, whether that comes from an engine or from a member.

use std::sync::Arc;

use model::{JobId, Pane, PaneId, PaneUid};

use crate::{Monitor, State, work::Work};

/// One pane's annotations. A field that is `None` leaves the pane as its own machine described it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub work: Option<Work>,
    pub unread: Option<bool>,
    pub muted: Option<bool>,
    /// The replies that this server keeps for it. A member may keep others.
    pub scheduled: Vec<model::ScheduledReply>,
    pub warnings: Option<crate::collisions::Warnings>,
    /// The job whose mode we have switched, and which may so have lost permissions.
    pub switched_mode: Option<JobId>,
}

impl Annotations {
    /// Doing this twice must give the same pane as doing it once.
    fn apply(&self, pane: &mut Pane) {
        if let Some(work) = self.work.as_ref().filter(|work| work.job == pane.job) {
            work.apply(pane);
        }
        pane.unread = self.unread.unwrap_or(pane.unread);
        pane.muted = self.muted.unwrap_or(pane.muted);
        pane.scheduled.retain(|reply| !reply.is_kept_here);
        pane.scheduled.extend_from_slice(&self.scheduled);
        if let Some((warnings, prompt)) = self.warnings.as_ref().zip(pane.prompt.as_mut()) {
            warnings.apply(prompt);
        }
    }
}

/// The annotations of the pane with this uid.
#[derive(Debug)]
pub(crate) struct Annotated {
    uid: PaneUid,
    annotations: Annotations,
}

impl Monitor {
    /// A pane's annotations as they are now.
    pub fn annotations(&self, pane: &Pane) -> Annotations {
        self.0.state.borrow().annotations(pane).cloned().unwrap_or_default()
    }

    /// Changes a pane's annotations. Any change wakes the readers, since some annotations, such as
    /// an agent's permission mode, do not show in the pane.
    pub fn annotate(&self, pane: &Pane, change: impl FnOnce(&mut Annotations)) {
        self.0.publish.send_if_modified(|state| {
            let old = state.annotations(pane).cloned().unwrap_or_default();
            let mut annotations = old.clone();
            change(&mut annotations);
            if annotations == old {
                return false;
            }
            let mut all = std::mem::take(Arc::make_mut(&mut state.annotated));
            // The panes of a machine that is offline may come back.
            all.retain(|id, _| state.pane(id).is_some() || state.is_offline(id));
            all.insert(pane.id.clone(), Arc::new(Annotated { uid: pane.uid.clone(), annotations }));
            state.annotated = Arc::new(all);
            state.apply_annotations(&pane.id);
            true
        });
    }
}

impl State {
    pub fn annotations(&self, pane: &Pane) -> Option<&Annotations> {
        self.annotated.get(&pane.id).filter(|it| it.uid == pane.uid).map(|it| &it.annotations)
    }

    pub(crate) fn apply_annotations(&mut self, id: &PaneId) {
        let Some(old) = self.pane(id) else { return };
        let Some(annotations) = self.annotations(old) else { return };
        let mut pane = old.clone();
        annotations.apply(&mut pane);
        if pane == *old {
            return;
        }
        match (self.panes.get_mut(id), self.remotes.get_mut(&pane.machine)) {
            (Some(snapshot), _) => Arc::make_mut(snapshot).pane = pane,
            (_, Some(remote)) => _ = Arc::make_mut(remote).panes.insert(id.clone(), Arc::new(pane)),
            (None, None) => {}
        }
    }

    pub(crate) fn apply_annotations_to_remotes(&mut self) {
        for id in self.annotated.clone().keys() {
            if !self.panes.contains_key(id) {
                self.apply_annotations(id);
            }
        }
    }

    fn is_offline(&self, id: &PaneId) -> bool {
        let remote = id.split_machine().and_then(|(machine, _)| self.remotes.get(machine));
        remote.is_some_and(|remote| !remote.machine.online)
    }
}
