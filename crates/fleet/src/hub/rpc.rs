//! Sends requests to members. Each request is run at most once, and has a deadline on the member's
//! clock.

use std::{collections::HashMap, sync::OnceLock, time::Duration};

use async_nats::{Client, StatusCode, connection::State};
use futures_util::{StreamExt, future::BoxFuture};
use model::{Action, Caller, Code, Output, PaneId, PaneUid, Query, QueryResult, Refusal};
use monitor::offline;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::{
    peer::Clock,
    translate::{on_hub, on_member},
};
use crate::{
    parts::{Payload, Reassembler},
    wire::{Answer, HubMessage, REQUEST_TIMEOUT, RemoteRequest, RemoteResponse, subject},
};

/// How long the hub waits for an answer: just under an action's 10 s, and well past the member's
/// own deadline.
const RESPONSE_TIMEOUT: Duration = Duration::from_millis(9400);

#[derive(Default)]
pub struct RpcClient {
    client: OnceLock<Client>,
    /// The clocks of the members that are online.
    clocks: Mutex<HashMap<String, Clock>>,
    /// This lock is held while a request is sent in parts, so that the parts of two requests can't
    /// interleave.
    splitting: tokio::sync::Mutex<()>,
}

impl RpcClient {
    pub fn connect(&self, client: Client) {
        _ = self.client.set(client);
    }

    pub fn set_clock(&self, member: &str, clock: Option<Clock>) {
        let mut clocks = self.clocks.lock();
        match clock {
            Some(clock) => clocks.insert(member.to_owned(), clock),
            None => clocks.remove(member),
        };
    }

    async fn call(&self, member: &str, request: RemoteRequest) -> Answer {
        let client =
            self.client.get().filter(|client| client.connection_state() == State::Connected);
        let clock = self.clocks.lock().get(member).cloned();
        let (client, clock) = client.zip(clock).ok_or_else(|| offline(member))?;
        let unanswered = match request.acts() {
            true => Code::Unconfirmed.because(format!(
                "{member} did not answer. It may have been done, but won't be from now on; look at the pane"
            )),
            false => Code::MachineOffline.because(format!("{member} did not answer")),
        };
        let by = clock.at(Instant::now() + REQUEST_TIMEOUT);
        let order = Payload::of(&HubMessage::Request { request, run: clock.run, by });
        let answer = timeout(RESPONSE_TIMEOUT, self.request(client, member, order)).await;
        answer.ok().flatten().unwrap_or(Err(unanswered))
    }

    /// `Client::request` allows only one message each way, and a request or answer may be split
    /// into parts. So this function subscribes to the answer itself.
    async fn request(&self, client: &Client, member: &str, order: Payload) -> Option<Answer> {
        let unique = client.new_inbox();
        let reply = subject::answers(member, unique.rsplit('.').next()?);
        let mut answers = client.subscribe(reply.clone()).await.ok()?;
        let lock = if order.is_split(client) { Some(self.splitting.lock().await) } else { None };
        order.send(client, &subject::orders(member), Some(&reply)).await.ok()?;
        drop((lock, order));
        let mut reassembler = Reassembler::default();
        loop {
            let message = answers.next().await?;
            if message.status == Some(StatusCode::NO_RESPONDERS) {
                return Some(Err(offline(member)));
            }
            if let Some(answer) = reassembler.take(&message).ok()? {
                return Some(answer);
            }
        }
    }
}

impl monitor::Hub for RpcClient {
    fn act<'a>(
        &'a self,
        machine: &'a str,
        caller: Caller,
        mut action: Action,
    ) -> BoxFuture<'a, Result<Option<PaneId>, Refusal>> {
        if let Some(id) = action.kind.pane_mut() {
            *id = on_member(id);
        }
        let own_uid = |uid: PaneUid| match uid.split_machine() {
            Some((named, own)) if named == machine => own,
            _ => uid,
        };
        (action.preconditions.uid, action.preconditions.machine) =
            (action.preconditions.uid.take().map(own_uid), None);
        Box::pin(async move {
            match self.call(machine, RemoteRequest::Act(caller, Box::new(action))).await? {
                RemoteResponse::Act(made) => Ok(made.map(|id| on_hub(machine, &id))),
                _ => Err(mismatched(machine)),
            }
        })
    }

    fn history<'a>(
        &'a self,
        machine: &'a str,
        id: PaneId,
        lines: usize,
    ) -> BoxFuture<'a, Result<Output, Refusal>> {
        Box::pin(async move {
            match self.call(machine, RemoteRequest::History(on_member(&id), lines)).await? {
                RemoteResponse::History(output) => Ok(output),
                _ => Err(mismatched(machine)),
            }
        })
    }

    fn query<'a>(
        &'a self,
        machine: &'a str,
        caller: Caller,
        mut query: Query,
    ) -> BoxFuture<'a, Result<QueryResult, Refusal>> {
        if let Some(id) = query.pane_mut() {
            *id = on_member(id);
        }
        Box::pin(async move {
            match self.call(machine, RemoteRequest::Query(caller, query)).await? {
                RemoteResponse::Query(result) => Ok(*result),
                _ => Err(mismatched(machine)),
            }
        })
    }
}

fn mismatched(machine: &str) -> Refusal {
    Code::Unconfirmed.because(format!("{machine} answered another question"))
}
