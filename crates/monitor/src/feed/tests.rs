use model::{Line, Machine, Status};

use super::*;
use watch::Remote;

fn pane(number: u32, status: Status, preview: &str) -> Pane {
    let (id, machine) = (PaneId::new("devbox", number), "devbox".into());
    Pane { id, machine, status, preview: vec![preview.into()], ..Pane::default() }
}

/// A state with these panes. Each pane's output is its preview, under a line that never changes.
fn state(panes: &[&Pane]) -> State {
    let output = |pane: &Pane| {
        let lines = vec![Line::plain("$ make"), Line::plain(&pane.preview[0])];
        Arc::new(Output { lines, ..Output::default() })
    };
    let remote = Remote {
        restorable: Default::default(),
        machine: Machine { name: "devbox".into(), online: true, seen_at: None },
        panes: panes.iter().map(|&pane| (pane.id.clone(), Arc::new(pane.clone()))).collect(),
        outputs: panes.iter().map(|pane| (pane.id.clone(), output(pane))).collect(),
        resyncs: 0,
        hidden: Default::default(),
    };
    let mut state = State::of("laptop");
    state.remotes.insert("devbox".into(), Arc::new(remote));
    state
}

fn preview_change(from: &Pane, to: &Pane) -> ServerMessage {
    let preview = Splice::between(&from.preview, &to.preview);
    ServerMessage::Activity { id: to.id.clone(), at: to.updated_at, preview }
}

fn whole(pane: &Pane) -> ServerMessage {
    ServerMessage::Pane(Box::new(pane.clone()))
}

#[test]
fn only_panes_that_are_new_changed_or_gone_are_sent() {
    let [same, closed, before] = [1, 2, 3].map(|number| pane(number, Status::Running, "a"));
    let (after, opened) = (pane(3, Status::Failed, "a"), pane(4, Status::Idle, "a"));
    let mut feed = Feed::new(state(&[&same, &closed, &before]));
    let now = state(&[&same, &after, &opened]);
    let expected = [ServerMessage::Gone(closed.id), whole(&after), whole(&opened)];
    assert_eq!(feed.update(now.clone()), expected);
    assert_eq!(feed.update(now), []);
}

#[test]
fn a_preview_is_sent_at_once_and_then_only_the_newest_once_a_second() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|preview| pane(1, Status::Running, preview));
    let (mut feed, start) = (Feed::new(state(&[&a])), Instant::now());
    assert_eq!(feed.update_at(state(&[&b]), start), [preview_change(&a, &b)]);
    assert_eq!(feed.update_at(state(&[&c]), start + PREVIEW_GAP / 4), []);
    assert_eq!(feed.update_at(state(&[&d]), start + PREVIEW_GAP / 2), []);
    assert_eq!(feed.update_at(state(&[&d]), start + PREVIEW_GAP), [preview_change(&b, &d)]);
    assert_eq!(feed.update_at(state(&[&d]), start + PREVIEW_GAP * 3), []);
}

#[test]
fn a_new_status_or_a_closed_pane_does_not_wait_for_a_held_preview() {
    let [a, b, c] = ["a", "b", "c"].map(|preview| pane(1, Status::Running, preview));
    let waiting = pane(1, Status::Waiting, "c");
    for (panes, expected) in
        [(&[&waiting][..], whole(&waiting)), (&[], ServerMessage::Gone(a.id.clone()))]
    {
        let (mut feed, start) = (Feed::new(state(&[&a])), Instant::now());
        feed.update_at(state(&[&b]), start);
        feed.update_at(state(&[&c]), start);
        assert_eq!(feed.update_at(state(panes), start), [expected]);
        assert_eq!(feed.update_at(state(panes), start + PREVIEW_GAP), [], "nothing stale follows");
    }
}

#[test]
fn a_viewed_pane_is_sent_whole_then_as_changes_and_whole_again_if_it_comes_back() {
    let [a, b] = ["a", "b"].map(|preview| pane(1, Status::Running, preview));
    let other = pane(2, Status::Idle, "unviewed");
    let mut feed = Feed::new(state(&[&a, &other]));
    feed.view([a.id.clone()]);
    let mut lines_sent = |panes: &[&Pane]| {
        let lines = |message| match message {
            ServerMessage::Output { output, .. } => Some(Line::join(&output.lines)),
            ServerMessage::Redraw { lines, .. } => Some(Line::join(&lines.insert)),
            _ => None,
        };
        feed.update(state(panes)).into_iter().filter_map(lines).collect::<Vec<_>>()
    };
    assert_eq!(lines_sent(&[&a, &other]), ["$ make\na"]);
    assert!(lines_sent(&[&a, &other]).is_empty());
    assert_eq!(lines_sent(&[&b, &other]), ["b"]);
    assert!(lines_sent(&[&other]).is_empty());
    assert_eq!(lines_sent(&[&b, &other]), ["$ make\nb"]);
}

#[test]
fn a_machine_that_leaves_takes_its_panes_along_and_trouble_is_passed_on() {
    let only = pane(1, Status::Idle, "a");
    let (mut feed, mut alone) = (Feed::new(state(&[&only])), State::of("laptop"));
    alone.trouble.insert(String::new(), "tmux is not answering".into());
    let trouble = ServerMessage::Trouble(vec!["tmux is not answering".into()]);
    let expected = [ServerMessage::Gone(only.id), trouble, ServerMessage::Machines(Vec::new())];
    assert_eq!(feed.update(alone), expected);
}
