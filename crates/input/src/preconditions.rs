//! Compares a pane with what the sender of an action saw. This module does no I/O.

use model::{Action, ActionKind, Code, Pane, Preconditions, Refusal};

/// Refuses the action unless `pane` is still what the sender of `action` saw.
pub fn check(action: &Action, pane: &Pane) -> Result<(), Refusal> {
    let (preconditions, now) = (&action.preconditions, Preconditions::of(pane));
    let stale =
        |what: &str| Err(Code::Stale.because(format!("{what}, so nothing was done; look again")));
    if preconditions.uid.is_some() && preconditions.uid != now.uid {
        return stale("tmux has restarted and this is another pane");
    }
    match action.kind {
        // Whoever types live is watching, and a key that only cancels is safe anywhere.
        ActionKind::Keys(..) => return Ok(()),
        ActionKind::Key(_, key) if key.only_cancels() => return Ok(()),
        _ => {}
    }
    if preconditions.job.is_some() && preconditions.job != now.job {
        return stale("another program is in this pane now");
    }
    match (&preconditions.prompt_id, &pane.prompt) {
        (preconditions, _) if preconditions.is_none() || *preconditions == now.prompt_id => Ok(()),
        (_, Some(_)) => stale("the pane is asking something new"),
        (_, None) => stale("that prompt is no longer open"),
    }
}

#[cfg(test)]
mod tests {
    use model::{NamedKey, PaneId, Reply};

    use super::*;

    #[test]
    fn another_program_makes_all_stale_but_live_and_cancelling_keys() {
        let (id, preconditions) = (PaneId::default, Preconditions::of(&Pane::default()));
        let action = |kind| Action { kind, preconditions: preconditions.clone(), request_id: None };
        let reply = Reply { text: "ls".into(), enter: true, draft: None, force: false };
        let holds = |action: &Action, pane: &Pane| check(action, pane).is_ok();
        let other_job = Pane { job: "other".into(), ..Pane::default() };
        let other_pane = Pane { uid: "other".into(), ..Pane::default() };
        for (action, survives) in [
            (action(ActionKind::Send(id(), reply)), false),
            (action(ActionKind::Key(id(), NamedKey::Enter)), false),
            (action(ActionKind::KillPane(id())), false),
            (action(ActionKind::Key(id(), NamedKey::CtrlC)), true),
            (action(ActionKind::Keys(id(), vec!['a'.into()])), true),
        ] {
            assert!(holds(&action, &Pane::default()) && !holds(&action, &other_pane));
            assert_eq!(holds(&action, &other_job), survives);
        }
    }
}
