//! Annotations are what background tasks know about a pane. They are applied to the pane in the
//! shared state, and again to each newer version of the pane, whether that version comes from an
//! engine or from a member.

use std::sync::Arc;

use model::{Collision, JobId, Pane, PaneId, PaneUid, Prompt, Status};

use crate::{State, Work};

/// One pane's annotations. A field that is `None` leaves the pane as the pane's own machine
/// described it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub work: Option<Work>,
    pub recorded: Option<crate::RecordedTurn>,
    /// The newest quota of the account that `work` names.
    pub quota: Option<crate::AccountQuota>,
    pub unread: Option<bool>,
    pub muted: Option<bool>,
    /// The scheduled replies that this server keeps for the pane. A member may keep others.
    pub scheduled: Vec<model::ScheduledReply>,
    pub warnings: Option<Warnings>,
    /// The job whose mode we have switched. The switch may have taken permissions from its agent.
    pub switched_mode: Option<JobId>,
    pub last_reply: Option<SentReply>,
}

/// A reply that this server has sent to an agent, alone in the agent's input box.
#[derive(Clone, Debug, PartialEq)]
pub struct SentReply {
    pub job: JobId,
    pub text: String,
    /// The pane's `draft` just before the reply was submitted. An agent shows a long reply as a
    /// placeholder.
    pub draft: String,
}

impl SentReply {
    /// Whether the agent was stopped before any answer, and has put the reply back in its box.
    fn is_back_in(&self, pane: &Pane, work: Option<&Work>) -> bool {
        let Some(draft) = &pane.draft else { return false };
        // The box may have another width by now.
        let is_same = |text: &String| without_spaces(text) == without_spaces(draft);
        // A paste at the desk would get the next number too, so the transcript has to agree.
        let is_renumbered = work.is_some_and(|work| work.is_request_returned)
            && next_placeholder(&self.draft).as_ref().is_some_and(is_same);
        pane.job == self.job
            && pane.status == Status::Idle
            && (is_same(&self.text) || is_renumbered)
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Claude Code gives a placeholder such as `[Pasted text #1 +30 lines]` the next number when it puts
/// the paste back.
fn next_placeholder(draft: &str) -> Option<String> {
    let (start, rest) = draft.split_once('#').filter(|_| draft.starts_with('['))?;
    let (number, end) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    Some(format!("{start}#{}{end}", number.parse::<u64>().ok()?.checked_add(1)?))
}

impl Annotations {
    /// Applying the annotations twice must give the same pane as applying them once.
    fn apply(&self, pane: &mut Pane) {
        if let Some(work) = self.work.as_ref().filter(|work| work.job == pane.job) {
            work.apply(pane);
            if let Some(recorded) = self.recorded.as_ref().filter(|turn| turn.job == pane.job) {
                recorded.apply(pane);
            }
            if let Some((shared, own)) = self.quota.as_ref().zip(work.quota.as_ref())
                && shared.account == own.account
            {
                shared.apply(pane);
            }
        }
        if let Some(reply) = &self.last_reply {
            pane.returned_reply =
                reply.is_back_in(pane, self.work.as_ref()).then(|| reply.text.clone());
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

/// The collisions to warn of on one prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Warnings {
    /// The prompt's question and detail. They identify the prompt, because a prompt's id can change
    /// while the prompt stays on screen.
    pub about: (String, Option<String>),
    pub collisions: Vec<Collision>,
}

impl Warnings {
    fn apply(&self, prompt: &mut Prompt) {
        if self.about.0 == prompt.question && self.about.1 == prompt.detail {
            prompt.collisions.clone_from(&self.collisions);
        }
    }
}

/// The annotations of the pane with this uid.
#[derive(Debug)]
pub(crate) struct Annotated {
    uid: PaneUid,
    annotations: Annotations,
}

impl State {
    pub fn annotations(&self, pane: &Pane) -> Option<&Annotations> {
        let annotated = self.annotated.get(&pane.id).filter(|annotated| annotated.uid == pane.uid);
        annotated.map(|annotated| &annotated.annotations)
    }

    /// What the transcript says about the agent that runs in the pane now.
    pub fn work(&self, pane: &Pane) -> Option<&Work> {
        self.annotations(pane)?.work.as_ref().filter(|work| work.job == pane.job)
    }

    pub(crate) fn set_annotations(&mut self, pane: &Pane, annotations: Annotations) {
        let mut all = std::mem::take(Arc::make_mut(&mut self.annotated));
        // Annotations are kept for the panes of an offline machine, because those may come back.
        all.retain(|id, _| self.pane(id).is_some() || self.is_offline(id));
        all.insert(pane.id.clone(), Arc::new(Annotated { uid: pane.uid.clone(), annotations }));
        self.annotated = Arc::new(all);
        self.apply_annotations(&pane.id);
    }

    /// The panes whose annotations have changed. Some annotations, such as an agent's permission
    /// mode, do not show in the pane.
    pub(crate) fn reannotated_since<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a Pane> {
        let all = (!Arc::ptr_eq(&self.annotated, &old.annotated)).then_some(&*self.annotated);
        let changed = all.into_iter().flatten().filter(|(id, new)| {
            old.annotated.get(id).is_none_or(|before| !Arc::ptr_eq(before, new))
        });
        changed.filter_map(|(id, _)| self.pane(id))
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
