//! Sends one notification to one audience. Each has a task of its own, so none waits for another.

use std::time::Duration;

use model::{Pane, Rights, Status, Timestamp};
use reqwest::{Client, RequestBuilder};
use tokio::time::sleep;

use crate::{
    Alert, Attempt, Audience, Notifier,
    channel::{self, Failure, Letter, web_push::Subscription},
    lock,
    text::{Message, Voice},
};

/// The waits before each new attempt, in seconds: from a hiccup to a change of network.
const RETRIES: [u64; 5] = [1, 5, 20, 60, 300];

impl Notifier {
    pub(crate) async fn deliver(self, audience: Audience, alerts: Vec<Alert>) {
        let Some(letter) = self.write(&audience, alerts) else { return };
        for wait in RETRIES.map(Some).into_iter().chain([None]) {
            let (Err(Failure::Passing(_)), Some(wait)) =
                (self.send(&audience, &letter).await, wait)
            else {
                return;
            };
            sleep(Duration::from_secs(wait)).await;
            let holds = |alert: &Alert| {
                self.0.monitor.pane(&alert.pane.id).is_some_and(|pane| alert.holds_for(&pane))
            };
            if !letter.alerts.iter().any(holds) {
                return;
            }
        }
    }

    fn write(&self, audience: &Audience, alerts: Vec<Alert>) -> Option<Letter> {
        let config = &self.0.config;
        let (may_answer, names_only) = match audience {
            Audience::Device(id) => {
                (self.device(id)?.rights == Rights::Full, self.preferences(id).names_only)
            }
            Audience::Ntfy => (config.ntfy.as_ref()?.actions, false),
            Audience::Webhook => (false, false),
        };
        let voice = Voice { machine: &config.machine, names_only: names_only || config.names_only };
        let message = Message::of(&alerts, voice);
        let offers = if may_answer && !config.read_only { &message.offers[..] } else { &[] };
        let buttons = self.0.buttons.issue(audience, &alerts.first()?.pane, offers);
        Some(Letter { message, buttons, alerts })
    }

    /// Makes one attempt, and keeps its result.
    pub(crate) async fn send(&self, audience: &Audience, letter: &Letter) -> Result<(), Failure> {
        let subscription = self.subscription(audience);
        let outcome = match self.request(audience, subscription.as_ref(), letter) {
            Ok(request) => channel::send(request, subscription.is_some()).await,
            Err(failure) => Err(failure),
        };
        if let (Err(Failure::Gone), Some(gone)) = (&outcome, subscription) {
            self.prune(gone);
        }
        let error = outcome.as_ref().err().map(Failure::to_string);
        if let Some(error) = &error {
            tracing::warn!(to = String::from(audience.clone()), "a notification failed: {error}");
        }
        lock(&self.0.attempts).insert(audience.clone(), Attempt { at: Timestamp::now(), error });
        outcome
    }

    fn request(
        &self,
        audience: &Audience,
        subscription: Option<&Subscription>,
        letter: &Letter,
    ) -> Result<RequestBuilder, Failure> {
        let config = &self.0.config;
        let missing = |what: &str| Failure::Lasting(what.to_owned());
        Ok(match audience {
            Audience::Device(_) => {
                let subscription =
                    subscription.ok_or_else(|| missing("notifications are off on that device"))?;
                let waits =
                    |pane: &&Pane| pane.lead().is_none() && pane.standing() == Status::Waiting;
                let waiting = self.0.monitor.subscribe().borrow().all().filter(waits).count();
                let key = self.push_key().map_err(|refusal| missing(&refusal.error))?;
                subscription.check(&config.push_services).map_err(|it| missing(&it.error))?;
                subscription.request(self.client()?, &key, letter, waiting)?
            }
            Audience::Ntfy => {
                let ntfy = config.ntfy.as_ref().ok_or_else(|| missing("NTFY_URL is not set"))?;
                ntfy.request(self.client()?, &config.address, letter)
            }
            Audience::Webhook => {
                let url =
                    config.webhook.as_ref().ok_or_else(|| missing("WEBHOOK_URL is not set"))?;
                channel::webhook::request(self.client()?, url, &config.address, letter)
            }
        })
    }

    /// Made on first use: it reads the system's certificates, which most starts have no need of.
    fn client(&self) -> Result<&Client, Failure> {
        self.0.client.get_or_init(channel::client).as_ref().map_err(Failure::clone)
    }
}
