use std::collections::BTreeMap;

use model::{
    Machine, Notice, Pane, PaneUid,
    Status::{self, Done, Failed, Idle, Running},
    Timestamp,
};
use monitor::{EventSource, Remote, State};
use notifications::{
    Audience, Kind,
    policy::{Context, Policy, SentPrompt, Timing},
};
use serde_json::{from_value, json};

use crate::{asking, pane};

const START: Timestamp = Timestamp(1_000_000);
const HOUR: u64 = 3_600_000;

#[derive(Default)]
struct Room {
    audiences: Vec<Audience>,
    viewing: Vec<Audience>,
    muted: bool,
    last_key: Option<Timestamp>,
    last_input: Option<Timestamp>,
}

impl Context for Room {
    fn audiences(&self) -> Vec<Audience> {
        self.audiences.clone()
    }
    fn wants(&self, _: &Audience, _: Kind, _: &Pane) -> bool {
        !self.muted
    }
    fn is_viewing(&self, audience: &Audience, _: &Pane) -> bool {
        self.viewing.contains(audience)
    }
    fn last_key(&self, _: &Pane) -> Option<Timestamp> {
        self.last_key
    }
    fn last_input(&self, _: &Pane) -> Option<Timestamp> {
        self.last_input
    }
}

/// Drives a policy as the server does, with a clock of its own.
struct Run {
    policy: Policy,
    source: EventSource,
    state: State,
    room: Room,
    now: Timestamp,
    stored: BTreeMap<PaneUid, SentPrompt>,
}

impl Run {
    fn new(panes: &[Pane]) -> Self {
        let room = Room { audiences: vec![Audience::Service("ntfy".into())], ..Room::default() };
        let policy = Policy::new(Timing::default(), BTreeMap::new(), START);
        let (source, state) = Default::default();
        let mut run = Self { policy, source, state, room, now: START, stored: BTreeMap::new() };
        run.show(panes);
        run
    }

    fn restart(&mut self, panes: &[Pane]) {
        self.policy = Policy::new(Timing::default(), self.stored.clone(), self.now);
        (self.source, self.state) = Default::default();
        self.show(panes);
    }

    fn show(&mut self, panes: &[Pane]) {
        let mut remote =
            Remote::new(Machine { name: "laptop".into(), online: true, seen_at: None });
        remote.panes = panes.iter().map(|pane| (pane.id.clone(), pane.clone().into())).collect();
        let old = std::mem::take(&mut self.state);
        self.state.remotes.insert("laptop".into(), remote.into());
        self.policy.apply(&self.source.between(&old, &self.state, self.now), self.now);
    }

    fn view(&mut self, audiences: &[Audience]) {
        self.room.viewing = audiences.to_vec();
        self.policy.viewers_changed(self.now);
    }

    /// Lets time pass. Each notification is given as `ntfy: waiting %1, done %2`.
    fn wait(&mut self, milliseconds: u64) -> Vec<String> {
        let (end, mut sent) = (Timestamp(self.now.0 + milliseconds), Vec::new());
        while let Some(due) = self.policy.next_due().filter(|due| *due <= end) {
            self.now = self.now.max(due);
            self.policy.due(self.now);
            for (audience, alerts) in self.policy.decide(&self.room, self.now) {
                let alerts =
                    alerts.iter().map(|alert| format!("{} {}", alert.kind.as_str(), alert.pane.id));
                sent.push(format!(
                    "{}: {}",
                    String::from(audience),
                    Vec::from_iter(alerts).join(", ")
                ));
            }
            assert!(self.policy.next_due().is_none_or(|due| due > self.now), "it would spin");
        }
        for (uid, sent) in self.policy.take_changes() {
            match sent {
                Some(sent) => self.stored.insert(uid, sent),
                None => self.stored.remove(&uid),
            };
        }
        self.now = end;
        sent
    }

    #[track_caller]
    fn quiet(&mut self, milliseconds: u64) {
        assert_eq!(self.wait(milliseconds), [""; 0]);
    }

    /// Makes pane 1 work for a time, and then show `end`.
    fn work(&mut self, milliseconds: u64, end: Pane) {
        self.show(&[pane(1, Running)]);
        self.quiet(milliseconds);
        self.show(&[end]);
    }
}

#[test]
fn much_output_and_one_dialog_make_one_notification_after_the_delay() {
    let mut run = Run::new(&[]);
    for line in 0..50 {
        run.show(&[Pane { preview: vec![line.to_string()], ..pane(1, Running) }]);
        run.quiet(100);
    }
    run.show(&[asking(1, "a", "ls")]);
    run.quiet(1999);
    assert_eq!(run.wait(1), ["ntfy: waiting %1"]);
    run.show(&[Pane { width: 40, ..asking(1, "a", "ls") }]);
    run.quiet(HOUR);
    assert_eq!(run.policy.next_due(), None);
}

#[test]
fn a_dialog_that_goes_within_the_delay_makes_none() {
    for lasts in [300, 1999] {
        let mut run = Run::new(&[asking(1, "a", "ls")]);
        run.quiet(lasts);
        run.show(&[pane(1, Running)]);
        run.quiet(HOUR);
    }
}

#[test]
fn the_same_question_asked_again_is_told_again() {
    let mut run = Run::new(&[]);
    for id in ["a", "b"] {
        run.show(&[asking(1, id, "ls")]);
        assert_eq!(run.wait(2000), ["ntfy: waiting %1"]);
    }
}

#[test]
fn a_restart_repeats_nothing_and_tells_what_was_asked_meanwhile() {
    let five = |id: &str| Vec::from_iter((1..=5).map(|number| asking(number, id, "make all")));
    let mut run = Run::new(&five("a"));
    assert_eq!(run.wait(HOUR).len(), 1);
    run.restart(&five("b"));
    run.quiet(HOUR);

    // A line prompt is only recognised at the second look.
    run.restart(&[pane(1, Running), pane(4, Failed), Pane { question: true, ..pane(5, Done) }]);
    run.quiet(500);
    run.show(&[asking(1, "c", "make\nall"), asking(2, "c", "make clean")]);
    assert_eq!(run.wait(HOUR), ["ntfy: waiting %2"]);
}

#[test]
fn a_pane_that_vanishes_and_comes_back_is_not_told_twice() {
    let mut run = Run::new(&[asking(1, "a", "ls"), pane(2, Running)]);
    assert_eq!(run.wait(HOUR), ["ntfy: waiting %1"]);
    // The id changes if its own server has restarted.
    for id in ["a", "b"] {
        run.show(&[]);
        run.quiet(HOUR);
        run.show(&[asking(1, id, "ls")]);
        run.quiet(HOUR);
    }
    run.show(&[asking(1, "b", "ls"), pane(2, Failed)]);
    assert_eq!(run.wait(HOUR), ["ntfy: failed %2"]);
}

#[test]
fn done_is_told_after_long_work_or_our_input_or_with_a_question() {
    let mut run = Run::new(&[pane(1, Idle)]);
    run.work(29_000, pane(1, Done));
    run.quiet(HOUR);
    run.work(30_000, pane(1, Done));
    assert_eq!(run.wait(HOUR), ["ntfy: done %1"]);
    run.work(1000, Pane { question: true, ..pane(1, Done) });
    assert_eq!(run.wait(HOUR), ["ntfy: done %1"]);
    run.room.last_input = Some(run.now);
    run.work(1000, pane(1, Done));
    assert_eq!(run.wait(HOUR), ["ntfy: done %1"]);
    run.work(1000, pane(1, Done));
    run.quiet(HOUR);
    run.work(HOUR, pane(1, Idle));
    run.quiet(HOUR);
}

#[test]
fn a_prompt_is_held_for_the_device_that_shows_it_until_it_looks_away() {
    let phone = Audience::Device("phone".into());
    let mut run = Run::new(&[asking(1, "a", "ls")]);
    run.room.audiences = vec![phone.clone(), Audience::Device("tablet".into())];
    run.view(std::slice::from_ref(&phone));
    assert_eq!(run.wait(20_000), ["tablet: waiting %1"]);
    // A page replaces its socket, and is back at once.
    run.view(&[]);
    run.quiet(200);
    run.view(&[phone]);
    run.quiet(20_000);
    run.view(&[]);
    assert_eq!(run.wait(2000), ["phone: waiting %1"]);
}

#[test]
fn an_outcome_that_was_watched_is_not_told_unless_the_page_was_left_open() {
    let mut run = Run::new(&[]);
    run.view(&[Audience::Service("ntfy".into())]);
    run.work(1000, pane(1, Failed));
    run.quiet(100_000);
    assert_eq!(run.wait(HOUR), ["ntfy: failed %1"]);
    run.work(1000, pane(1, Failed));
    run.quiet(10_000);
    run.view(&[]);
    run.quiet(HOUR);
}

#[test]
fn a_prompt_is_held_while_its_pane_is_in_use_at_the_desk() {
    let mut run = Run::new(&[asking(1, "a", "ls")]);
    for _ in 0..3 {
        run.room.last_key = Some(run.now);
        run.quiet(29_000);
    }
    assert_eq!(run.wait(1000), ["ntfy: waiting %1"]);
}

#[test]
fn a_failure_is_not_told_to_whoever_typed_it_but_is_if_they_had_walked_off() {
    let mut run = Run::new(&[]);
    run.room.last_key = Some(run.now);
    run.work(500, pane(1, Failed));
    run.quiet(HOUR);
    run.room.last_key = Some(run.now);
    run.work(20_000, pane(1, Failed));
    run.quiet(9000);
    assert_eq!(run.wait(1000), ["ntfy: failed %1"]);
}

#[test]
fn what_was_muted_is_not_told_later() {
    let mut run = Run::new(&[asking(1, "a", "ls")]);
    run.room.muted = true;
    run.quiet(5000);
    run.room.muted = false;
    run.restart(&[asking(1, "b", "ls")]);
    run.quiet(HOUR);
}

#[test]
fn a_burst_is_one_notification_with_the_most_urgent_first() {
    let (mut run, mut panes) = (Run::new(&[pane(1, Running)]), Vec::new());
    for next in [pane(1, Failed), asking(2, "a", "ls"), asking(3, "a", "ls")] {
        panes.push(next);
        run.show(&panes);
        run.quiet(300);
    }
    assert_eq!(run.wait(HOUR), ["ntfy: waiting %2, waiting %3, failed %1"]);
}

#[test]
fn a_steady_stream_is_paced_and_nothing_in_it_is_lost() {
    let (mut run, mut panes, mut sent) = (Run::new(&[]), Vec::new(), Vec::new());
    for number in 0..40 {
        panes.push(asking(number, "a", "ls"));
        run.show(&panes);
        sent.extend(run.wait(1500));
    }
    sent.extend(run.wait(HOUR));
    assert!(sent.len() <= 21, "{sent:?}");
    assert_eq!(sent.concat().matches('%').count(), 40);
}

fn team(lead: Status, mates: [Status; 2]) -> Vec<Pane> {
    let lead_id = pane(1, lead).id;
    let member = |(number, status): (u32, Status)| Pane {
        team: from_value(json!({"name": "t", "member": "m", "lead": lead_id})).unwrap(),
        ..pane(number, status)
    };
    (1..).zip([lead, mates[0], mates[1]]).map(member).collect()
}

#[test]
fn teammates_make_none_until_one_is_blocked_or_the_team_ends() {
    let mut run = Run::new(&team(Running, [Running, Running]));
    for mates in [[Running, Done], [Done, Running], [Done, Done], [Running, Idle]].repeat(3) {
        run.show(&team(Done, mates));
        run.quiet(if mates.contains(&Running) { 60_000 } else { 20_000 });
    }
    let mut blocked = team(Done, [Status::Waiting, Done]);
    blocked[0] = Pane { team: blocked[0].team.clone(), ..asking(1, "a", "ls") };
    run.show(&blocked);
    assert_eq!(run.wait(HOUR), ["ntfy: waiting %1"]);

    run.show(&team(Done, [Running, Done]));
    run.quiet(HOUR);
    run.show(&team(Done, [Done, Done]));
    assert_eq!(run.wait(30_000), ["ntfy: done %1"]);
    run.show(&[pane(1, Done)]);
    run.quiet(HOUR);
}

#[test]
fn each_new_notice_is_told_at_once_and_none_from_before_the_start() {
    let last_notice = |id: &str, time| {
        [Pane {
            notice: Some(Notice { id: id.into(), time, ..Notice::default() }),
            ..pane(1, Idle)
        }]
    };
    let mut run = Run::new(&last_notice("old", Timestamp(START.0 - 1)));
    run.quiet(HOUR);
    run.room.last_key = Some(run.now);
    for id in ["a", "b"] {
        run.show(&last_notice(id, run.now));
        assert_eq!(run.wait(0), ["ntfy: notice %1"]);
    }
    run.show(&[]);
    run.show(&last_notice("b", run.now));
    run.quiet(HOUR);
}

#[test]
fn a_pause_is_notified_once_through_a_restart_and_so_is_the_end_of_its_turn() {
    let paused = || Pane { paused: true, ..pane(1, Running) };
    let mut run = Run::new(&[]);
    run.work(10_000, paused());
    assert_eq!(run.wait(HOUR), ["ntfy: failed %1"]);
    run.restart(&[paused()]);
    run.quiet(HOUR);
    run.work(10_000, paused());
    assert_eq!(run.wait(HOUR), ["ntfy: failed %1"], "a second pause is news");
    run.work(10_000, pane(1, Done));
    assert_eq!(run.wait(HOUR), ["ntfy: done %1"]);
}

#[test]
fn a_turn_that_shows_again_after_a_menu_is_not_notified_again() {
    let failed = |ended_at| Pane {
        last_turn: Some(model::Turn { ended_at: Some(Timestamp(ended_at)), ..Default::default() }),
        ..pane(1, Failed)
    };
    let mut run = Run::new(&[]);
    run.work(1000, failed(1));
    assert_eq!(run.wait(HOUR), ["ntfy: failed %1"]);
    run.work(1000, failed(1));
    run.quiet(HOUR);
    run.work(1000, failed(2));
    assert_eq!(run.wait(HOUR), ["ntfy: failed %1"], "the next turn failed in the same words");
}
