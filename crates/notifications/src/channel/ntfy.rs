//! Publishes to a topic of an ntfy server.

use reqwest::{Client, RequestBuilder};
use serde_json::json;
use url::Url;

use super::{ANSWER_PATH, Channel, Failure, Notification};
use crate::{Audience, Kind, buttons::Button, config::url};

/// ntfy's own limit on a topic's name.
const TOPIC_CHARS: usize = 64;

/// Two of ntfy's priorities. A notification with the higher priority also pops up over other apps.
const HIGH_PRIORITY: u8 = 4;
const DEFAULT_PRIORITY: u8 = 3;

#[derive(Clone, Default, clap::Args)]
pub struct Ntfy {
    /// Notify this ntfy topic, such as https://ntfy.sh/TOPIC
    #[arg(long, value_name = "URL", value_parser = Topic::parse)]
    ntfy_url: Option<Topic>,
    /// The access token for that topic
    #[arg(long, value_name = "TOKEN", value_parser = access::parse_token)]
    ntfy_token: Option<String>,
    /// Answer buttons on ntfy, for whoever can read the topic
    #[arg(long)]
    ntfy_actions: bool,
}

#[derive(Clone)]
struct Topic {
    server: Url,
    name: String,
}

impl Topic {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let mut server = url(text)?;
        let path = server.path().trim_end_matches('/').to_owned();
        let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let (root, name) = path
            .rsplit_once('/')
            .filter(|(_, name)| name.len() <= TOPIC_CHARS && name.chars().all(fits))
            .ok_or("it must end in a topic of up to 64 letters, digits, - and _")?;
        server.set_path(&format!("{root}/"));
        Ok(Self { server, name: name.to_owned() })
    }
}

impl Channel for Ntfy {
    fn audience(&self) -> Audience {
        Audience::Service("ntfy".into())
    }

    fn name(&self) -> &str {
        "ntfy"
    }

    fn setting(&self) -> Option<&'static str> {
        Some("ntfy_url")
    }

    fn is_on(&self) -> bool {
        self.ntfy_url.is_some()
    }

    fn may_answer(&self) -> bool {
        self.ntfy_actions
    }

    /// A password in the server's address is for publishing, and is left out.
    fn subscription_link(&self) -> Option<Url> {
        let Topic { server, name } = self.ntfy_url.as_ref()?;
        format!("{}{}{name}", server.origin().ascii_serialization(), server.path()).parse().ok()
    }

    /// With buttons, the topic's name is a credential too: whoever reads the topic can press the
    /// buttons.
    fn secrets(&self) -> Vec<String> {
        let Some(Topic { server, name }) = &self.ntfy_url else { return Vec::new() };
        let path = self.ntfy_actions.then(|| format!("{}{name}", server.path()));
        self.ntfy_token.iter().cloned().chain(path).collect()
    }

    fn request(
        &self,
        client: &Client,
        notification: &Notification,
    ) -> Result<RequestBuilder, Failure> {
        let topic = self.ntfy_url.as_ref().ok_or_else(Failure::switched_off)?;
        let Notification { message, buttons, alerts, address } = notification;
        let action = |Button { title, token }: &Button| {
            json!({
                "action": "http",
                "label": title,
                "method": "POST",
                "url": format!("{address}{ANSWER_PATH}"),
                "body": json!({ "token": token }).to_string(),
                "clear": true,
            })
        };
        let is_urgent = alerts.first().is_some_and(|alert| alert.kind <= Kind::Failed);
        let request = client.post(topic.server.clone()).json(&json!({
            "topic": topic.name,
            "title": message.title,
            "message": message.body,
            "priority": if is_urgent { HIGH_PRIORITY } else { DEFAULT_PRIORITY },
            "click": notification.link(),
            "actions": Vec::from_iter(buttons.iter().map(action)),
        }));
        Ok(match &self.ntfy_token {
            Some(token) => request.bearer_auth(token),
            None => request,
        })
    }
}
