use EventKind::*;
use model::{Machine, Notice, Status::*, Turn};
use serde_json::json;

use super::*;
use crate::Remote;

/// A state in which the member `laptop` has these panes.
pub fn state(panes: &[Pane]) -> State {
    let mut remote = Remote::new(Machine { name: "laptop".into(), online: true, seen_at: None });
    remote.panes = panes.iter().map(|pane| (pane.id.clone(), Arc::new(pane.clone()))).collect();
    let mut state = State::default();
    state.remotes.insert("laptop".into(), Arc::new(remote));
    state
}

fn pane(status: Status) -> Pane {
    Pane { status, machine: "laptop".into(), ..Pane::default() }
}

fn asking(id: &str) -> Pane {
    let prompt =
        json!({"id": id, "kind": "choice", "question": "", "truncated": false, "options": []});
    Pane { prompt: serde_json::from_value(prompt).unwrap(), ..pane(Waiting) }
}

/// A pane that is done, whose transcript has a turn that started at this time.
fn after_turn(started_at: u64) -> Pane {
    let turn =
        Turn { started_at: Some(Timestamp(started_at)), answer: "ok".into(), ..Turn::default() };
    Pane { last_turn: Some(turn), conversation: Some("first".into()), ..pane(Done) }
}

fn ended(outcome: TurnOutcome, started_at: Option<u64>) -> EventKind {
    TurnEnded { outcome, started_at: started_at.map(Timestamp) }
}

/// Checks the events of each version of a local pane. The first version is seen at time 10, the
/// second at 20, and so on.
#[track_caller]
fn assert_events(first: Pane, later: &[(Pane, &[EventKind])]) {
    let mut history = PaneHistory::new(&first, Timestamp(10));
    for (step, (pane, expected)) in (2..).zip(later) {
        assert_eq!(
            history.advance(pane, true, false, Timestamp(step * 10)),
            *expected,
            "at {step}0"
        );
    }
}

#[test]
fn a_turn_lasts_through_its_prompts_and_ends_once() {
    assert_events(
        pane(Idle),
        &[
            (pane(Running), &[TurnStarted]),
            (asking("a"), &[PromptOpened]),
            (asking("b"), &[PromptClosed, PromptOpened]),
            (pane(Running), &[PromptClosed]),
            (Pane { preview: vec!["ok".into()], ..pane(Running) }, &[ScreenChanged]),
            (pane(Done), &[ended(TurnOutcome::Done, Some(20))]),
            (after_turn(15), &[DetailsChanged]),
            (asking("c"), &[TurnStarted, PromptOpened]),
            (pane(Idle), &[PromptClosed, ended(TurnOutcome::Interrupted, Some(90))]),
        ],
    );
}

#[test]
fn a_command_that_was_never_seen_running_has_only_an_outcome() {
    let notice = Some(Notice { id: "a".into(), ..Notice::default() });
    assert_events(
        pane(Idle),
        &[
            (pane(Failed), &[ended(TurnOutcome::Failed, None)]),
            (pane(Idle), &[OutcomeCleared]),
            (Pane { job: "make".into(), ..pane(Running) }, &[ProgramChanged, TurnStarted]),
            (Pane { job: "make".into(), notice, ..pane(Running) }, &[NoticePosted]),
        ],
    );
}

#[test]
fn a_turn_that_only_the_transcript_shows_ends_too_unless_it_is_old_or_of_another_conversation() {
    assert_events(
        pane(Done),
        &[
            (after_turn(5), &[DetailsChanged]),
            (after_turn(25), &[ended(TurnOutcome::Done, Some(25))]),
            (Pane { unread: true, ..after_turn(25) }, &[DetailsChanged]),
            (Pane { conversation: Some("resumed".into()), ..after_turn(45) }, &[DetailsChanged]),
        ],
    );
}

#[test]
fn a_request_that_reaches_the_transcript_before_a_capture_shows_work_ends_no_turn() {
    let mut asked = after_turn(15);
    asked.last_turn.iter_mut().for_each(|turn| turn.answer.clear());
    let working = Pane { status: Running, ..asked.clone() };
    assert_events(pane(Done), &[(asked, &[DetailsChanged]), (working, &[TurnStarted])]);
}

#[test]
fn a_pane_of_a_restarted_tmux_or_member_is_gone_and_appears_again() {
    let (mut source, mut old) = (EventSource::default(), State::default());
    let mut show = |new: State| {
        let events = source.between(&std::mem::replace(&mut old, new.clone()), &new, Timestamp(0));
        Vec::from_iter(events.into_iter().map(|event| (event.number, event.kind)))
    };
    assert_eq!(show(state(&[pane(Running)])), [(1, Appeared)]);
    let mut replaced = state(&[Pane { uid: "another".into(), ..pane(Done) }]);
    assert_eq!(show(replaced.clone()), [(2, Gone), (3, Appeared)]);
    replaced = state(&Vec::from_iter(replaced.all().cloned()));
    replaced.remotes.values_mut().for_each(|remote| Arc::make_mut(remote).resyncs += 1);
    assert_eq!(show(replaced), [(4, Gone), (5, Appeared)]);
    assert_eq!(show(State::default()), [(6, Gone)]);
}
