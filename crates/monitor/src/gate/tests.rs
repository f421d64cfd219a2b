//! Tests the gate's own decisions, without tmux. The tests that need tmux are in
//! `tests/integration/`.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use model::{Action, ActionKind, Answer, Caller, Code, PaneId, Preconditions, Reply, Rights};

use super::{checks, idempotency::Idempotency};

fn action(kind: ActionKind) -> Action {
    Action { kind, preconditions: Preconditions::default(), request_id: None }
}

fn id() -> PaneId {
    PaneId::default()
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
