//! The one gate for actions.
//!
//! It checks rights, takes the pane's turn, reads the pane again, compares that with what the
//! sender saw, delivers, and logs who did what. A new way in adds no checks of its own.

mod answer;
mod checks;
mod draft;
mod interrupt;
mod kill;
mod log;
mod once;
mod reply;
mod turn;

use model::{Action, Caller, Code, Deed, Refusal, Rights};

use self::{
    log::Log,
    once::Once,
    turn::{Progress, Turn, Turns},
};
use crate::Monitor;

#[derive(Default)]
pub struct Gate {
    pub log: Log,
    once: Once,
    turns: Turns,
}

pub async fn act(monitor: &Monitor, caller: &Caller, action: Action) -> Result<(), Refusal> {
    if monitor.0.config.read_only {
        return Err(Code::ReadOnly.because("the server is in read-only mode"));
    }
    if caller.rights != Rights::Full {
        return Err(
            Code::ReadOnly.because("this device is read-only; pair it again for full access")
        );
    }
    checks::well_formed(&action)?;
    let work = perform(monitor.clone(), caller.clone(), action.clone());
    monitor.0.gate.once.run(caller, &action, work).await
}

async fn perform(monitor: Monitor, caller: Caller, action: Action) -> Result<(), Refusal> {
    let progress = Progress::start();
    let result = progress.limit(deliver(&monitor, &action, &progress)).await;
    if let Some(target) = progress.target() {
        monitor.0.gate.log.record(&caller, &action.deed, target, &result);
    }
    result
}

async fn deliver(monitor: &Monitor, action: &Action, progress: &Progress) -> Result<(), Refusal> {
    let turn = |pane| Turn::take(monitor, pane, action, progress);
    match &action.deed {
        Deed::Send(pane, reply) => reply::send(&mut turn(pane).await?, reply).await,
        Deed::Key(pane, key) => turn(pane).await?.press(&[(*key).into()]).await,
        Deed::Keys(pane, keys) => turn(pane).await?.press(keys).await,
        Deed::Answer(pane, answer) => answer::give(&mut turn(pane).await?, answer).await,
        Deed::KillPane(pane) => kill::pane(&mut turn(pane).await?).await,
        Deed::KillSession(name) => kill::session(monitor, name, &action.seen, progress).await,
    }
}
