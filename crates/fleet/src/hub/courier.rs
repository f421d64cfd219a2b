//! Takes errands to members: at most once, and with a deadline on the member's own clock.

use std::{
    collections::HashMap,
    sync::{Mutex, OnceLock, PoisonError},
    time::Duration,
};

use async_nats::{Client, StatusCode, connection::State};
use futures_util::{FutureExt, StreamExt, future::BoxFuture};
use model::Code;
use monitor::{Errand, Link, offline};
use tokio::time::{Instant, timeout};

use super::peer::Clock;
use crate::{
    parts::{Inbox, Parcel},
    wire::{Answer, ERRAND_TIME, Order, subject},
};

/// Just under an action's 10 s, and well past the member's own deadline.
const PATIENCE: Duration = Duration::from_millis(9400);

#[derive(Default)]
pub struct Courier {
    client: OnceLock<Client>,
    /// Of the members that are online.
    clocks: Mutex<HashMap<String, Clock>>,
    /// Held while an order goes in parts.
    splitting: tokio::sync::Mutex<()>,
}

impl Courier {
    pub fn connect(&self, client: Client) {
        _ = self.client.set(client);
    }

    pub fn set_clock(&self, member: &str, clock: Option<Clock>) {
        let mut clocks = self.clocks.lock().unwrap_or_else(PoisonError::into_inner);
        match clock {
            Some(clock) => clocks.insert(member.to_owned(), clock),
            None => clocks.remove(member),
        };
    }

    async fn carry(&self, member: &str, errand: Errand) -> Answer {
        let client = self.client.get().filter(|it| it.connection_state() == State::Connected);
        let clock = self.clocks.lock().unwrap_or_else(PoisonError::into_inner).get(member).cloned();
        let (client, clock) = client.zip(clock).ok_or_else(|| offline(member))?;
        let unanswered = match errand.acts() {
            true => Code::Unconfirmed.because(format!(
                "{member} did not answer. It may have been done, but won't be from now on; look at the pane"
            )),
            false => Code::MachineOffline.because(format!("{member} did not answer")),
        };
        let by = clock.at(Instant::now() + ERRAND_TIME);
        let order = Parcel::of(&Order::Errand { errand, run: clock.run, by });
        let answer = timeout(PATIENCE, self.request(client, member, order)).await;
        answer.ok().flatten().unwrap_or(Err(unanswered))
    }

    /// `Client::request` takes one message each way, so this has a subscription of its own.
    async fn request(&self, client: &Client, member: &str, order: Parcel) -> Option<Answer> {
        let unique = client.new_inbox();
        let reply = subject::answers(member, unique.rsplit('.').next()?);
        let mut answers = client.subscribe(reply.clone()).await.ok()?;
        let turn = if order.is_split(client) { Some(self.splitting.lock().await) } else { None };
        order.send(client, &subject::orders(member), Some(&reply)).await.ok()?;
        drop((turn, order));
        let mut inbox = Inbox::default();
        loop {
            let message = answers.next().await?;
            if message.status == Some(StatusCode::NO_RESPONDERS) {
                return Some(Err(offline(member)));
            }
            if let Some(answer) = inbox.take(&message).ok()? {
                return Some(answer);
            }
        }
    }
}

impl Link for Courier {
    fn send<'a>(&'a self, machine: &'a str, errand: Errand) -> BoxFuture<'a, Answer> {
        self.carry(machine, errand).boxed()
    }
}
