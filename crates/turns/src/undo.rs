//! Undoes and redoes turns, and says beforehand what that would do.

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use git::{
    Repository,
    changes::{Turn as GitTurn, within},
    snapshot::{FileState, Obstacle, Plan, Step, TurnTrees},
};
use input::PaneLock;
use model::{
    Accuracy, Change, Code, Direction, FILES_PER_PAGE, FileEffect, LeftFile, Pane, Refusal,
    Timestamp, Undo, UndoChoice, UndoPreview,
};
use watch::redact;

use crate::{
    Turns,
    checkout::{Checkout, Locked},
    reading::no_such_turn,
    record::{Ended, Records},
    wording::{names, reason},
};

/// Changes when the pane has had another turn that changed a file.
pub fn turns_version(records: &Records, pane: &Pane) -> String {
    let last = records.ended_of(pane).rfind(|ended| ended.has_changes);
    git::digest(last.map(|last| (&last.id, last.ended_at)))
}

/// The turns and files that a person has chosen.
struct Chosen {
    direction: Direction,
    /// Oldest first.
    turns: Vec<Ended>,
    only: Option<BTreeSet<PathBuf>>,
    turns_version: String,
}

impl Chosen {
    async fn new(
        checkout: &Checkout,
        pane: &Pane,
        direction: Direction,
        id: &str,
        choice: &UndoChoice,
    ) -> Result<Self, Refusal> {
        let records = checkout.records()?;
        let mut onward = records.ended_of(pane).skip_while(|ended| ended.id != id);
        let first = onward.next().filter(|first| first.trees.is_some()).ok_or_else(no_such_turn)?;
        let later = onward.filter(|ended| choice.later && ended.has_changes);
        let turns: Vec<Ended> = [first].into_iter().chain(later).cloned().collect();
        let only = match &choice.paths {
            Some(paths) => Some(with_earlier_names(checkout, &turns, paths).await?),
            None => None,
        };
        Ok(Self { direction, turns, only, turns_version: turns_version(&records, pane) })
    }

    fn trees(&self) -> Vec<&TurnTrees> {
        self.turns.iter().flat_map(|turn| &turn.trees).collect()
    }

    async fn plan(&self, checkout: &Checkout) -> Result<Plan, Refusal> {
        checkout
            .snapshots
            .survey(&self.trees(), self.only.as_ref())
            .await?
            .plan(self.direction)
            .await
    }

    fn plan_version(&self, plan: &Plan) -> String {
        let steps: Vec<_> =
            plan.steps.iter().map(|step| (&step.path, &step.from, &step.to)).collect();
        git::digest((&self.turns_version, steps))
    }
}

/// The files that `paths` name. A renamed file counts under both of its names.
async fn with_earlier_names(
    checkout: &Checkout,
    turns: &[Ended],
    paths: &[String],
) -> Result<BTreeSet<PathBuf>, Refusal> {
    if paths.is_empty() {
        return Err(Code::BadRequest.because("`paths` is empty; leave it out to choose every file"));
    }
    let mut chosen = BTreeSet::new();
    for path in paths.iter().map(PathBuf::from) {
        // A receipt has absolute paths.
        let inside =
            if path.is_absolute() { within(&checkout.root, path.clone()).await } else { None };
        chosen.insert(inside.unwrap_or(path));
    }
    let (repository, mut unknown) = (Repository::required(&checkout.root).await?, chosen.clone());
    for trees in turns.iter().flat_map(|turn| &turn.trees) {
        for file in repository
            .files_of(GitTurn::Recorded(checkout.snapshots.clone(), trees.clone().into()))
            .await?
        {
            let both: Vec<PathBuf> =
                file.from.into_iter().chain([file.path]).map(Into::into).collect();
            if both.iter().any(|path| chosen.contains(path)) {
                chosen.extend(both);
            }
        }
        let changed = checkout.snapshots.differences(&trees.before, &trees.after).await?;
        unknown.retain(|path| !changed.contains_key(path));
    }
    match unknown.is_empty() {
        true => Ok(chosen),
        false => {
            Err(Code::BadRequest.because(format!("the turn did not change {}", names(unknown))))
        }
    }
}

impl Turns {
    /// What undoing or redoing the turn with this `id`, or else the last turn, would do.
    pub async fn preview(
        &self,
        pane: &Pane,
        direction: Direction,
        id: Option<&str>,
        choice: &UndoChoice,
    ) -> Result<UndoPreview, Refusal> {
        let checkout = self.checkout(pane).await?;
        let records = checkout.records()?;
        let id = id
            .or_else(|| self.last(&records, pane).map(|last| &*last.id))
            .ok_or_else(no_such_turn)?;
        let chosen = Chosen::new(&checkout, pane, direction, id, choice).await?;
        let plan = chosen.plan(&checkout).await?;

        let (mut notes, mut outside) = (Vec::new(), BTreeSet::new());
        for turn in &chosen.turns {
            let receipt = checkout.receipt(&turn.id).read()?;
            if receipt.turn.accuracy != Accuracy::Exact {
                notes.extend_from_slice(&receipt.turn.notes);
            }
            outside.extend(receipt.outside.iter().cloned());
        }
        let inner =
            records.recent.last().map(|last| checkout.snapshots.inner_repositories(&last.snapshot));
        let text = |path: &PathBuf| path.display().to_string();
        let left = |(path, obstacle): &(PathBuf, Obstacle)| LeftFile {
            path: text(path),
            reason: why(*obstacle),
        };
        let mut preview = UndoPreview {
            version: format!(".{id}.{}", chosen.plan_version(&plan)),
            turns: chosen.turns.len(),
            files: plan.steps.iter().take(FILES_PER_PAGE).map(effect).collect(),
            total: plan.steps.len(),
            done: plan.done.iter().take(FILES_PER_PAGE).map(text).collect(),
            left: plan.left.iter().take(FILES_PER_PAGE).map(left).collect(),
            notes: model::distinct(notes.into_iter()),
            not_covered: not_covered(&outside, &inner.transpose()?.unwrap_or_default()),
            obstacle: self.check_at_rest(&checkout).await.err().map(|refusal| refusal.error),
            message: self.message(&checkout, pane, &chosen, &plan)?,
        };
        let texts =
            preview.notes.iter_mut().chain([&mut preview.not_covered, &mut preview.message]);
        texts.for_each(|text| redact::text(text, &self.watcher.secrets()));
        Ok(preview)
    }

    /// Undoes or redoes a turn. While the pane is locked, no reply can start another turn in it.
    pub async fn undo(
        &self,
        lock: PaneLock<'_>,
        direction: Direction,
        undo: &Undo,
    ) -> Result<(), Refusal> {
        let pane = &lock.snapshot.pane;
        let no_turn = || {
            Code::BadRequest
                .because("the version must be that of a turn that has ended and has snapshots")
        };
        let (id, checkout) = (undo.turn(), self.checkout(pane).await?);
        self.settle(&pane.id, lock.context.time_left(Duration::ZERO)).await;
        let checkout = checkout.lock().await?;
        self.check_at_rest(&checkout).await?;
        let chosen =
            Chosen::new(&checkout, pane, direction, id.ok_or_else(no_turn)?, &undo.choice).await?;
        checkout.take().await?;
        let plan = chosen.plan(&checkout).await?;
        if plan.steps.is_empty() && plan.done.is_empty() {
            return Err(Code::Stale.because(match plan.left.first() {
                Some((path, obstacle)) => format!(
                    "nothing was changed; {} is left alone: {}",
                    path.display(),
                    why(*obstacle)
                ),
                None => "that turn changed no file".into(),
            }));
        }
        let seen = undo.version.rsplit('.').next().unwrap_or_default();
        if seen != chosen.turns_version
            && seen != chosen.plan_version(&plan)
            && !plan.steps.is_empty()
        {
            return Err(Code::Stale.because(
                "the files or the turns have changed since you looked, so nothing was changed",
            ));
        }
        // The snapshots are about to be the only copy of what is replaced.
        checkout.update(|records| {
            let is_chosen =
                |ended: &&mut Ended| chosen.turns.iter().any(|turn| turn.id == ended.id);
            records
                .ended
                .iter_mut()
                .filter(is_chosen)
                .for_each(|ended| ended.used_at = Timestamp::now());
        })?;
        self.check_at_rest(&checkout).await?;
        lock.context.mark_acted();
        // The work goes on even if the request's time runs out.
        let work = tokio::spawn(self.clone().carry_out(checkout, chosen, plan.steps));
        work.await.map_err(|error| Code::Unconfirmed.because(error.to_string()))?
    }

    async fn carry_out(
        self,
        checkout: Locked,
        chosen: Chosen,
        mut steps: Vec<Step>,
    ) -> Result<(), Refusal> {
        let in_use: Vec<PathBuf> = self
            .watcher
            .state()
            .panes
            .values()
            .map(|known| known.pane.path.clone().into())
            .collect();
        let wanted: Vec<PathBuf> = steps.iter().map(|step| step.path.clone()).collect();
        // On a disk that ignores case, deleting `A` deletes `a`, which the second round brings back.
        let mut done = BTreeSet::new();
        for _ in 0..2 {
            if !steps.is_empty() {
                checkout.snapshots.restore(&steps, &in_use).await?;
                let plan = chosen.plan(&checkout).await?;
                (steps, done) = (plan.steps, plan.done.into_iter().collect());
            }
        }
        let undone = checkout.snapshots.survey(&chosen.trees(), None).await?.undone();
        for turn in &chosen.turns {
            checkout.receipt(&turn.id).update(|receipt| receipt.turn.undone = undone)?;
        }
        _ = checkout.take().await;
        self.note_change();
        match names(wanted.iter().filter(|path| !done.contains(*path))) {
            missed if missed.is_empty() => Ok(()),
            missed => Err(Code::Unconfirmed
                .because(format!("changed meanwhile, and so left alone: {missed}"))),
        }
    }

    async fn checkout(&self, pane: &Pane) -> Result<Checkout, Refusal> {
        Checkout::of(self.watcher.config(), pane).await.ok_or_else(|| {
            match self.watcher.config().snapshots {
                Some(_) => Code::NotFound.because(
                    "this pane's folder is not in a git repository below or beside the home folder",
                ),
                None => Code::BadRequest.because("snapshots are switched off with `no_snapshots`"),
            }
        })
    }

    async fn check_at_rest(&self, checkout: &Checkout) -> Result<(), Refusal> {
        let (state, records) = (self.watcher.state().clone(), checkout.records()?);
        for pane in
            state.panes.values().map(|known| &known.pane).filter(|pane| pane.agent.is_some())
        {
            let folder = PathBuf::from(&pane.path);
            // A turn is open as soon as a reply has been sent.
            if records.open_in(pane).is_some()
                || pane.status.is_at_work()
                    && folder.starts_with(&checkout.root)
                    && git::root(&folder).await?.as_ref() == Some(&checkout.root)
            {
                let (agent, session) = (pane.agent_name().unwrap_or(&pane.command), &pane.session);
                return Err(Code::Stale.because(format!(
                    "{agent} in {session} is working in this checkout; stop it or wait for it"
                )));
            }
        }
        Ok(())
    }

    /// The line that tells the agent what has been undone or redone.
    fn message(
        &self,
        checkout: &Checkout,
        pane: &Pane,
        chosen: &Chosen,
        plan: &Plan,
    ) -> Result<String, Refusal> {
        let Some(first) = chosen.turns.first().filter(|_| !plan.done.is_empty()) else {
            return Ok(String::new());
        };
        let is_last =
            self.last(&*checkout.records()?, pane).is_some_and(|last| last.id == first.id);
        let request = self.requests.of(&first.id).unwrap_or_default();
        let which = match chosen.turns.len() {
            1 if is_last => "your last turn".to_owned(),
            1 if request.is_empty() => "an earlier turn".to_owned(),
            1 => format!("your turn for \"{request}\""),
            count => format!("your last {count} turns that changed files"),
        };
        let (verb, state) = match chosen.direction {
            Direction::Undo => ("undid", "as before"),
            Direction::Redo => ("restored", "as you left them"),
        };
        let mut message = format!(
            "I {verb} changes from {which}. These files are {state} again: {}.",
            names(&plan.done)
        );
        if !plan.left.is_empty() {
            message +=
                &format!(" Left as they were: {}.", names(plan.left.iter().map(|(path, _)| path)));
        }
        // A file's name may have a line end in it.
        Ok(message.replace(char::is_control, " "))
    }
}

fn effect(step: &Step) -> FileEffect {
    let change = match (&step.from, &step.to) {
        (FileState::Missing, _) => Change::Added,
        (_, FileState::Missing) => Change::Deleted,
        _ => Change::Modified,
    };
    FileEffect { path: step.path.display().to_string(), change }
}

fn why(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::ChangedSince => "changed since".into(),
        Obstacle::InTheWay => "something else is in its place".into(),
        Obstacle::Omitted(omission) => reason(omission),
    }
}

fn not_covered(outside: &BTreeSet<PathBuf>, inner: &[PathBuf]) -> String {
    let such_as = |names: String| if names.is_empty() { names } else { format!(" ({names})") };
    format!(
        "Commits and what is staged stay as they are. So do files that git ignores, submodules{}, \
         and anything outside the checkout{}.",
        such_as(names(inner)),
        such_as(names(outside)),
    )
}
