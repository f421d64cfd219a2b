//! The gate's own decisions, without tmux. `tests/integration/` has those that need it.

use std::{
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use model::{
    Action, ActionKind, Answer, Caller, Code, NamedKey, Pane, PaneId, Preconditions, Reply, Rights,
};
use serde_json::json;
use tmux::GuardedResult;

use super::{checks, context::ActionContext, idempotency::Idempotency};

/// An idle shell.
pub fn pane() -> Pane {
    let time = "2026-01-01T00:00:00Z";
    let pane = json!({
        "id": "%1", "uid": "uid", "job": "job", "machine": "laptop", "target": "work:0.0",
        "session": "work", "windowIndex": "0", "windowName": "bash", "paneIndex": "0",
        "command": "bash", "path": "/", "active": true, "dead": false, "pid": 1, "title": "",
        "width": 80, "height": 24, "status": "idle", "reason": "", "since": time, "updatedAt": time,
        "tags": [], "question": false, "acceptsText": true, "preview": [],
    });
    serde_json::from_value(pane).unwrap()
}

fn action(kind: ActionKind) -> Action {
    Action { kind, preconditions: Preconditions::of(&pane()), request_id: None }
}

fn id() -> PaneId {
    pane().id
}

fn send(text: &str) -> Action {
    action(ActionKind::Send(
        id(),
        Reply { text: text.into(), enter: true, draft: None, force: false },
    ))
}

#[test]
fn text_with_an_escape_and_an_answer_to_no_prompt_are_malformed() {
    assert_eq!(checks::well_formed(&send("one\ttwo\r\n")), Ok(()));
    for malformed in [send("\x1b[201~"), action(ActionKind::Answer(id(), Answer::default()))] {
        assert_eq!(checks::well_formed(&malformed).unwrap_err().code, Code::BadRequest);
    }
}

#[test]
fn another_program_makes_all_stale_but_live_and_cancelling_keys() {
    let holds = |action: &Action, pane: &Pane| checks::preconditions_hold(action, pane).is_ok();
    let other_job = Pane { job: "other".into(), ..pane() };
    let other_pane = Pane { uid: "other".into(), ..pane() };
    for (action, survives) in [
        (send("ls"), false),
        (action(ActionKind::Key(id(), NamedKey::Enter)), false),
        (action(ActionKind::KillPane(id())), false),
        (action(ActionKind::Key(id(), NamedKey::CtrlC)), true),
        (action(ActionKind::Keys(id(), vec!['a'.into()])), true),
    ] {
        assert!(holds(&action, &pane()) && !holds(&action, &other_pane));
        assert_eq!(holds(&action, &other_job), survives);
    }
}

#[tokio::test]
async fn a_failure_is_unconfirmed_only_once_something_may_have_gone_out() {
    use GuardedResult::*;
    for (steps, code) in [
        (vec![Changed], Code::Stale),
        (vec![Failed(tmux::Error::NoServer)], Code::TmuxUnavailable),
        (vec![Unknown(tmux::Error::Hung)], Code::Unconfirmed),
        (vec![Done, Changed], Code::Unconfirmed),
    ] {
        let context = ActionContext::start(Duration::from_secs(60));
        let run = async {
            for step in steps {
                context.step(async { step }).await?;
            }
            Ok(())
        };
        assert_eq!(context.limit(run).await.unwrap_err().code, code);
    }
    let context = ActionContext::start(Duration::ZERO);
    assert_eq!(context.limit(context.step(pending())).await.unwrap_err().code, Code::Unconfirmed);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_id_runs_once_for_each_device_and_names_one_action() {
    let folder = tempfile::tempdir().unwrap();
    let (memory, runs) = (Idempotency::new(folder.path()), Arc::new(AtomicUsize::new(0)));
    let run = async |device: &str, text: &str| {
        let caller =
            Caller { name: device.into(), device: Some(device.into()), rights: Rights::Full };
        let (action, runs) = (Action { request_id: Some("1".into()), ..send(text) }, runs.clone());
        let work =
            async move { Ok(Some(PaneId::new("", runs.fetch_add(1, Ordering::SeqCst) as u32))) };
        memory.run(&caller, &action, work).await.map(|pane| pane.unwrap().number())
    };
    assert_eq!(run("phone", "ls").await, Ok(0));
    assert_eq!(run("phone", "ls").await, Ok(0));
    assert_eq!(run("tablet", "ls").await, Ok(1));
    assert_eq!(run("phone", "rm").await.unwrap_err().code, Code::BadRequest);
}
