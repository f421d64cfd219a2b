//! Posts JSON to an address of the person's choosing.

use reqwest::{Client, RequestBuilder};
use serde_json::json;
use url::Url;

use super::{Channel, Failure, Notification};
use crate::{Alert, Audience, Kind, config::url, text::Message};

#[derive(Clone, Default, clap::Args)]
pub struct Webhook {
    /// Post each notification here, as JSON
    #[arg(long, value_name = "URL", value_parser = url)]
    webhook_url: Option<Url>,
}

impl Channel for Webhook {
    fn audience(&self) -> Audience {
        Audience::Service("webhook".into())
    }

    fn name(&self) -> &str {
        "Webhook"
    }

    fn setting(&self) -> Option<&'static str> {
        Some("webhook_url")
    }

    fn is_on(&self) -> bool {
        self.webhook_url.is_some()
    }

    fn request(
        &self,
        client: &Client,
        notification: &Notification,
    ) -> Result<RequestBuilder, Failure> {
        let url = self.webhook_url.clone().ok_or_else(Failure::switched_off)?;
        let Notification { message, alerts, .. } = notification;
        let pane = |Alert { pane, .. }: &Alert| json!({ "id": pane.id, "machine": pane.machine, "session": pane.session });
        // A test has no pane. Nor has the notice that a scheduled reply was not sent, if its pane
        // has closed.
        let without_pane = if *message == Message::test() { "test" } else { Kind::Notice.as_str() };
        let mut body = json!({
            "status": alerts.first().map_or(without_pane, Alert::word),
            "title": message.title,
            "body": message.body,
            "url": notification.link(),
            "pane": alerts.first().map(pane),
        });
        if alerts.len() > 1 {
            let with_status = |alert: &Alert| {
                let mut pane = pane(alert);
                pane["status"] = alert.word().into();
                pane
            };
            body["panes"] = alerts.iter().map(with_status).collect();
        }
        Ok(client.post(url).json(&body))
    }
}
