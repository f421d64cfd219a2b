//! A member: reports its panes to the hub, and runs the hub's requests.

use std::{collections::BTreeMap, time::Duration};

use async_nats::{Client, Message};
use futures_util::{StreamExt, future::OptionFuture};
use model::{Caller, Code, PaneId, ServerMessage, Timestamp};
use monitor::{Feed, Monitor, State, View};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

use crate::{
    Error, External, Invite, MemberStatus, Part, Roster, Status,
    nats::{self, ConnectionConfig, Health},
    parts::{Payload, Reassembler, VERSION},
    wire::{
        Answer, HubMessage, Poll, REQUEST_TIMEOUT, RemoteRequest, RemoteResponse, Report,
        SILENCE_TIMEOUT, member_user, subject,
    },
};

/// Allows for clock drift: a deadline may be this much further off than [`REQUEST_TIMEOUT`].
const DRIFT: Duration = Duration::from_millis(500);

pub async fn run(
    invite: &Invite,
    roster: &Roster,
    monitor: &Monitor,
    status: &watch::Sender<Status>,
) -> Result<(), Error> {
    let own = MemberStatus {
        name: invite.name.clone(),
        version: Some(VERSION.to_owned()),
        ..MemberStatus::default()
    };
    status.send_replace(Status { part: Part::Member, members: vec![own], ..Status::default() });
    let ca = invite.certificate.as_ref().map(|pem| roster.write("trusted.pem", pem)).transpose()?;
    let connection = ConnectionConfig {
        to: External { urls: invite.urls.clone(), ca },
        server_name: invite.server_name.clone(),
        user: member_user(&invite.name),
        password: invite.password.clone(),
    };
    let health = nats::initial_health();
    let work = async {
        let client = nats::connect(&connection, &health).await;
        let _board_view = monitor.view_board(monitor::Follower::Hub);
        Member::new(&invite.name, client, monitor, status).serve(health.subscribe()).await
    };
    tokio::select! {
        ended = work => ended,
        () = report_health(&invite.urls, health.subscribe(), status) => Ok(()),
    }
}

/// Keeps the status and the log up to date with the connection. A reason is logged only once.
async fn report_health(
    urls: &[String],
    mut health: watch::Receiver<Health>,
    status: &watch::Sender<Status>,
) {
    let mut logged = Vec::new();
    while health.changed().await.is_ok() {
        let problem = health.borrow_and_update().clone().err();
        let problem =
            problem.map(|why| format!("can't reach the hub at {}: {why}", urls.join(", ")));
        match &problem {
            None => logged.clear(),
            Some(problem) if logged.contains(problem) => {}
            Some(problem) => {
                tracing::warn!("{problem}");
                logged.push(problem.clone());
            }
        }
        status.send_modify(|status| {
            status.members[0].online &= problem.is_none();
            (status.connected, status.problem) = (problem.is_none(), problem);
        });
    }
}

struct Member<'a> {
    name: &'a str,
    client: Client,
    monitor: &'a Monitor,
    status: &'a watch::Sender<Status>,
    state: watch::Receiver<State>,
    run: String,
    reports: u64,
    /// What the hub has been sent. `None` while no hub is polling, and then nothing is sent.
    feed: Option<Feed>,
    views: BTreeMap<PaneId, View>,
    polled_at: Instant,
    reassembler: Reassembler,
}

impl<'a> Member<'a> {
    fn new(
        name: &'a str,
        client: Client,
        monitor: &'a Monitor,
        status: &'a watch::Sender<Status>,
    ) -> Self {
        Self {
            name,
            run: client.new_inbox(),
            client,
            monitor,
            status,
            state: monitor.subscribe(),
            reports: 0,
            feed: None,
            views: BTreeMap::new(),
            polled_at: Instant::now(),
            reassembler: Reassembler::default(),
        }
    }

    async fn serve(mut self, mut health: watch::Receiver<Health>) -> Result<(), Error> {
        let orders = self.client.subscribe(subject::orders(self.name)).await;
        let mut orders = orders.map_err(|error| Error::Refused(error.to_string()))?;
        health.mark_changed();
        loop {
            tokio::select! {
                Ok(()) = health.changed() => {
                    self.forget_hub();
                    // An empty report makes the hub poll at once.
                    if health.borrow_and_update().is_ok() {
                        self.report(Vec::new(), None).await;
                    }
                }
                Some(message) = orders.next() => self.on_message(message).await,
                Ok(()) = self.state.changed(), if self.feed.is_some() => {
                    let news = self.news();
                    if !news.is_empty() {
                        self.report(news, None).await;
                    }
                }
                Some(()) = OptionFuture::from(self.feed.as_ref().map(Feed::due)) => {
                    self.state.mark_changed();
                }
                () = sleep_until(self.polled_at + SILENCE_TIMEOUT), if self.feed.is_some() => self.forget_hub(),
                else => return Ok(()),
            }
        }
    }

    fn forget_hub(&mut self) {
        // Skipping a report's number makes a hub that is still there ask for everything again.
        self.reports += 1;
        self.feed = None;
        self.views.clear();
        self.status.send_modify(|status| status.members[0].online = false);
    }

    async fn on_message(&mut self, message: Message) {
        match self.reassembler.take(&message) {
            Ok(None) => {}
            Ok(Some(HubMessage::Poll(poll))) => self.answer_poll(poll).await,
            Ok(Some(HubMessage::Request { request, run, by })) => {
                let time = time_left(by, Timestamp::now()).filter(|_| run == self.run);
                let work = perform(self.monitor.clone(), request, time);
                tokio::spawn(reply(self.client.clone(), message, work));
            }
            Err(why) => {
                let problem = Some(format!("the hub {why}"));
                let refusal = Code::BadRequest.because(format!(
                    "{} runs Agent Monitor {VERSION}, which can't read this request; upgrade it",
                    self.name
                ));
                if self.status.borrow().members[0].problem != problem {
                    tracing::warn!("the hub {why}");
                    self.status.send_modify(|status| status.members[0].problem = problem);
                }
                reply(self.client.clone(), message, async { Err(refusal) }).await;
                // The report's headers have our version, from which the hub learns of the mismatch.
                self.report(Vec::new(), None).await;
            }
        }
    }

    async fn answer_poll(&mut self, poll: Poll) {
        self.polled_at = Instant::now();
        let mut news = Vec::new();
        if poll.whole || self.feed.is_none() {
            let state = self.state.borrow().clone();
            news.push(ServerMessage::Hello { build: VERSION.to_owned(), board: state.board() });
            self.feed = Some(Feed::new(state));
        }
        let mut before = std::mem::take(&mut self.views);
        let view = |id: PaneId| Some((before.remove(&id).or_else(|| self.monitor.view(&id))?, id));
        self.views = poll.view.into_iter().filter_map(view).map(|(view, id)| (id, view)).collect();
        if let Some(feed) = &mut self.feed {
            feed.view(self.views.keys().cloned());
        }
        news.extend(self.news());
        self.report(news, Some(poll.mark)).await;
        self.status.send_modify(|status| {
            let own = &mut status.members[0];
            (own.online, own.problem) = (true, None);
            (own.round_trip_ms, own.seen_at) = (poll.round_trip_ms, Some(Timestamp::now()));
        });
    }

    fn news(&mut self) -> Vec<ServerMessage> {
        let state = self.state.borrow_and_update().clone();
        self.feed.as_mut().map(|feed| feed.update(state)).unwrap_or_default()
    }

    async fn report(&mut self, mut news: Vec<ServerMessage>, mark: Option<u64>) {
        news.retain(|message| !matches!(message, ServerMessage::Restorable(_)));
        let restorable = self.state.borrow().restorable.clone();
        self.reports += 1;
        let report = Report {
            restorable,
            run: self.run.clone(),
            number: self.reports,
            now: Timestamp::now(),
            news,
            viewed: self.views.keys().cloned().collect(),
            mark,
        };
        // A lost report leaves a gap in the numbers, which the hub notices.
        _ = Payload::of(&report).send(&self.client, &subject::reports(self.name), None).await;
    }
}

/// The time left for a request, by the wall clock, which unlike a timer keeps running while a
/// laptop sleeps. A deadline that is too far off means that the clock has been set back.
fn time_left(by: Timestamp, now: Timestamp) -> Option<Duration> {
    Some(by.since(now)).filter(|time| !time.is_zero() && *time <= REQUEST_TIMEOUT + DRIFT)
}

async fn perform(monitor: Monitor, request: RemoteRequest, time: Option<Duration>) -> Answer {
    let late = || Code::MachineOffline.because("the request arrived too late, so nothing was done");
    let time = time.ok_or_else(late)?;
    match request {
        RemoteRequest::Act(caller, action) => {
            let caller = Caller { name: format!("{}, through the hub", caller.name), ..caller };
            monitor.act_within(&caller, *action, time).await.map(RemoteResponse::Act)
        }
        RemoteRequest::History(id, lines) => {
            monitor.history(&id, lines).await.map(RemoteResponse::History)
        }
        RemoteRequest::Query(caller, query) => {
            monitor.query(&caller, query).await.map(Box::new).map(RemoteResponse::Query)
        }
    }
}

async fn reply(client: Client, request: Message, answer: impl Future<Output = Answer>) {
    if let Some(to) = request.reply {
        _ = Payload::of(&answer.await).send(&client, &to, None).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_dropped_once_it_is_late_or_the_clock_has_gone_back() {
        let left = |now| time_left(Timestamp(100_000), Timestamp(now));
        assert_eq!(left(92_000), Some(Duration::from_secs(8)));
        assert_eq!([left(100_000), left(200_000), left(40_000)], [None; 3]);
    }
}
