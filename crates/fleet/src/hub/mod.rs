//! The hub: receives its members' reports, and keeps their panes in the monitor's state.

mod peer;
mod replica;
mod replicas;
mod rpc;
mod translate;

use std::{collections::BTreeMap, future::pending, net::SocketAddr, ops::Bound, sync::Arc};

use async_nats::{Client, Message};
use futures_util::StreamExt;
use model::PaneId;
use monitor::{Monitor, Viewers};
use tokio::{
    sync::watch,
    time::{Instant, MissedTickBehavior, interval},
};

use self::{
    peer::{Peer, Received},
    replicas::Replicas,
    rpc::RpcClient,
};
use crate::{
    Error, External, Part, ROSTER_INTERVAL, Roster, Status, broker,
    nats::{self, ConnectionConfig, Health},
    parts::Payload,
    roster::{self, Role, SERVER_NAME},
    wire::{HUB_USER, HubMessage, subject},
};

pub async fn run(
    own: &roster::Hub,
    roster: &Roster,
    external: Option<&External>,
    monitor: &Monitor,
    status: &watch::Sender<Status>,
) -> Result<(), Error> {
    status.send_replace(Status { part: Part::Hub, ..Status::default() });
    let config = broker::write_config(roster, own)?;
    let to = external.cloned().unwrap_or_else(|| External {
        urls: vec![format!("tls://{}", reachable(&own.broker.listen))],
        ca: Some(config.with_file_name("hub.pem")),
    });
    let connection = ConnectionConfig {
        to,
        server_name: external.is_none().then(|| SERVER_NAME.to_owned()),
        user: HUB_USER.to_owned(),
        password: own.broker.password.clone(),
    };
    let (health, failure, reload) =
        (nats::initial_health(), watch::Sender::new(None), watch::Sender::new(()));
    let rpc = Arc::new(RpcClient::default());
    let mut hub = Hub {
        replicas: Replicas::attach(monitor, rpc.clone()),
        monitor,
        roster,
        status,
        rpc,
        peers: BTreeMap::new(),
        members: BTreeMap::new(),
        client: None,
        health: health.subscribe(),
        failure: failure.subscribe(),
        reload: &reload,
        connected_at: Instant::now(),
    };
    let supervise = async {
        match external {
            Some(_) => pending().await,
            None => broker::supervise(&config, reload.subscribe(), &failure).await,
        }
    };
    tokio::select! {
        ended = hub.serve(nats::connect(&connection, &health)) => ended,
        () = supervise => Ok(()),
    }
}

/// Where to connect to a server that listens on `listen`.
fn reachable(listen: &str) -> String {
    match listen.parse::<SocketAddr>() {
        Ok(any) if any.ip().is_unspecified() => format!("127.0.0.1:{}", any.port()),
        _ => listen.to_owned(),
    }
}

struct Hub<'a> {
    monitor: &'a Monitor,
    roster: &'a Roster,
    status: &'a watch::Sender<Status>,
    replicas: Replicas,
    rpc: Arc<RpcClient>,
    peers: BTreeMap<String, Peer>,
    /// The members' passwords, as NATS last read them.
    members: BTreeMap<String, String>,
    client: Option<Client>,
    health: watch::Receiver<Health>,
    /// Why our own NATS is not running.
    failure: watch::Receiver<Option<String>>,
    reload: &'a watch::Sender<()>,
    /// When the connection was last up, or when the hub started.
    connected_at: Instant,
}

impl Hub<'_> {
    async fn serve(&mut self, connect: impl Future<Output = Client>) -> Result<(), Error> {
        let mut tick = interval(ROSTER_INTERVAL);
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut connect = std::pin::pin!(connect);
        let client = loop {
            tokio::select! {
                biased;
                _ = tick.tick() => self.tick().await,
                client = &mut connect => break client,
            }
        };
        let reports = client.subscribe(subject::reports("*")).await;
        let mut reports = reports.map_err(|error| Error::Refused(error.to_string()))?;
        self.rpc.connect(client.clone());
        self.client = Some(client);
        let (mut viewers, mut health) = (self.replicas.viewers(), self.health.clone());
        viewers.mark_changed();
        health.mark_changed();
        loop {
            tokio::select! {
                Some(message) = reports.next() => self.on_message(&message).await,
                Ok(()) = viewers.changed() => {
                    let viewers = viewers.borrow_and_update().clone();
                    self.send_viewed_panes(&viewers).await;
                }
                Ok(()) = health.changed() => {
                    self.peers.values_mut().for_each(Peer::poll_now);
                    self.tick().await;
                }
                _ = tick.tick() => self.tick().await,
            }
        }
    }

    async fn on_message(&mut self, message: &Message) {
        let name = message.subject.rsplit('.').next().unwrap_or_default();
        if !self.peers.contains_key(name) {
            self.follow_roster();
        }
        let Some(peer) = self.peers.get_mut(name) else { return };
        let had_problem = peer.status.problem.is_some();
        match peer.on_message(message, Instant::now()) {
            Received::Nothing => {}
            Received::Update(update, clock) => {
                self.rpc.set_clock(name, Some(clock));
                if had_problem {
                    self.replicas.set_trouble(name, None);
                }
                self.replicas.apply(name, update);
            }
            Received::Invalid(_) if had_problem => {}
            Received::Invalid(problem) => {
                tracing::warn!("{problem}");
                self.rpc.set_clock(name, None);
                self.replicas.set_offline(name, peer.status.seen_at);
                self.replicas.set_trouble(name, Some(problem));
            }
        }
        self.poll(Some(name)).await;
    }

    /// Tells each member which of its panes are being viewed, if that list has changed.
    async fn send_viewed_panes(&mut self, viewers: &Viewers) {
        let mut open = BTreeMap::<&str, Vec<PaneId>>::new();
        for (machine, id) in viewers.keys().filter_map(PaneId::split_machine) {
            open.entry(machine).or_default().push(id);
        }
        for (name, peer) in &mut self.peers {
            peer.view(open.remove(name.as_str()).unwrap_or_default());
        }
        self.poll(None).await;
    }

    async fn tick(&mut self) {
        self.follow_roster();
        for (name, peer) in &mut self.peers {
            if peer.times_out(Instant::now()) {
                self.rpc.set_clock(name, None);
                self.replicas.set_offline(name, peer.status.seen_at);
            }
        }
        self.poll(None).await;
        self.publish_status();
    }

    /// Polls each member whose poll is due, or just the member named by `only`.
    async fn poll(&mut self, only: Option<&str>) {
        let Some(client) = self.client.as_ref().filter(|_| self.health.borrow().is_ok()) else {
            return;
        };
        let bound = only.map_or(Bound::Unbounded, Bound::Included);
        for (name, peer) in self.peers.range_mut::<str, _>((bound, bound)) {
            if let Some(poll) = peer.next_poll(Instant::now()) {
                _ = Payload::of(&HubMessage::Poll(poll))
                    .send(client, &subject::orders(name), None)
                    .await;
            }
        }
    }

    /// Applies new invites and revocations from the roster.
    fn follow_roster(&mut self) {
        let Ok(Role::Hub(roster::Hub { members, .. })) = self.roster.role() else { return };
        if members == self.members {
            return;
        }
        let ended = |name: &String, _: &mut Peer| members.get(name) != self.members.get(name);
        for (name, _) in self.peers.extract_if(.., ended) {
            self.rpc.set_clock(&name, None);
            self.replicas.remove(&name);
        }
        for name in members.keys() {
            if self.monitor.has_name(name) {
                let problem = format!(
                    "the member {name} has the name of this machine or of one of its tmux servers; revoke it and invite it under another"
                );
                self.replicas.set_trouble(name, Some(problem));
            } else if !self.peers.contains_key(name) {
                self.peers.insert(name.clone(), Peer::new(name));
                self.replicas.set_offline(name, None);
            }
        }
        for name in self.members.keys().filter(|name| !members.contains_key(*name)) {
            self.replicas.set_trouble(name, None);
        }
        self.members = members;
        self.reload.send_replace(());
    }

    fn publish_status(&mut self) {
        let health = self.health.borrow().clone();
        if health.is_ok() {
            self.connected_at = Instant::now();
        }
        let cause = health.clone().err().map(|why| self.failure.borrow().clone().unwrap_or(why));
        // NATS takes a moment to start, so a brief failure is not reported.
        let reported = cause.filter(|_| self.connected_at.elapsed() > ROSTER_INTERVAL * 2);
        let problem = reported.map(|why| format!("The other machines can't be reached: {why}"));
        if let Some(problem) = problem.as_ref().filter(|_| self.status.borrow().problem != problem)
        {
            tracing::warn!("{problem}");
        }
        self.replicas.set_trouble("", problem.clone());
        let members = self.peers.values().map(|peer| peer.status.clone()).collect();
        self.status.send_replace(Status {
            part: Part::Hub,
            connected: health.is_ok(),
            problem,
            members,
        });
    }
}
