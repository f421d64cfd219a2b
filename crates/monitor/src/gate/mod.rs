//! The one gate for actions.
//!
//! It checks rights, takes the pane's turn, reads the pane again, compares that with what the
//! sender saw, delivers, and logs who did what. A new way in adds no checks of its own.

mod answer;
mod attach;
mod checks;
mod course;
mod draft;
mod first_message;
mod interrupt;
mod kill;
mod log;
mod note;
mod once;
mod reply;
mod session;
mod start;
mod steer;
mod turn;

use std::time::Duration;

use model::{Action, Caller, Code, Deed, PaneId, Refusal, Rights};

use self::{
    course::Course,
    log::Log,
    once::Once,
    turn::{Turn, Turns},
};
use crate::{Monitor, remote::Addressee};

/// Every action is answered within 10 s.
pub const ACTION_TIME: Duration = Duration::from_millis(9500);

#[derive(Default)]
pub struct Gate {
    pub log: Log,
    pub first_messages: first_message::FirstMessages,
    attached: attach::Attached,
    once: Once,
    turns: Turns,
}

/// Does it within `time`, or never.
pub async fn act(
    monitor: &Monitor,
    caller: &Caller,
    action: Action,
    time: Duration,
) -> Result<Option<PaneId>, Refusal> {
    if monitor.0.config.read_only {
        return Err(Code::ReadOnly
            .because(format!("the server on {} is in read-only mode", monitor.0.config.machine)));
    }
    if caller.rights != Rights::Full {
        return Err(
            Code::ReadOnly.because("this device is read-only; pair it again for full access")
        );
    }
    checks::well_formed(&action)?;
    let work = perform(monitor.clone(), caller.clone(), action.clone(), time);
    monitor.0.gate.once.run(caller, &action, work).await
}

async fn perform(
    monitor: Monitor,
    caller: Caller,
    mut action: Action,
    time: Duration,
) -> Result<Option<PaneId>, Refusal> {
    let course = Course::start(time);
    let result = course.limit(deliver(&monitor, &caller, &mut action, &course)).await;
    if let Some(target) = course.target() {
        monitor.0.gate.log.record(&caller, &action.deed, target, &result);
    }
    result.map(|()| course.pane_made())
}

async fn deliver(
    monitor: &Monitor,
    caller: &Caller,
    action: &mut Action,
    course: &Course,
) -> Result<(), Refusal> {
    if let Some(member) = Addressee::of_action(monitor, action)? {
        let made = member.act(caller, action.clone(), |target| course.aim(target)).await?;
        made.inspect(|pane| course.made(pane));
        return Ok(());
    }
    let action = &*action;
    let turn = |pane| Turn::take(monitor, pane, action, course);
    match &action.deed {
        Deed::Send(pane, reply) => {
            let (gate, mut turn) = (&monitor.0.gate, turn(pane).await?);
            let reply = gate.attached.with(&turn.sight.pane, reply);
            reply::send(&mut turn, &reply).await?;
            gate.first_messages.forget(&turn.sight.pane);
            Ok(())
        }
        Deed::Key(pane, key) => turn(pane).await?.press(&[(*key).into()]).await,
        Deed::Keys(pane, keys) => turn(pane).await?.press(keys).await,
        Deed::Answer(pane, answer) => answer::give(&mut turn(pane).await?, answer).await,
        Deed::Image(pane, image) => attach::image(monitor, &mut turn(pane).await?, image).await,
        Deed::Interrupt(pane) => steer::interrupt(&mut turn(pane).await?).await,
        Deed::SwitchMode(pane) => steer::switch_mode(&mut turn(pane).await?).await,
        Deed::NewSession(wanted) => start::session(monitor, caller, wanted, course).await,
        Deed::TagPane(pane, tags) => note::tags(&mut turn(pane).await?, tags).await,
        Deed::TagSession(name, tags) => {
            note::session_tags(monitor, name, tags, &action.seen, course).await
        }
        Deed::Progress(pane, new) => note::progress(&mut turn(pane).await?, new.as_ref()).await,
        Deed::Notify(pane, words) => note::notice(&mut turn(pane).await?, words).await,
        Deed::KillPane(pane) => kill::pane(&mut turn(pane).await?).await,
        Deed::KillSession(name) => kill::session(monitor, name, &action.seen, course).await,
    }
}
