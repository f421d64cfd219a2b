//! Publishes to a topic of an ntfy server.

use reqwest::{Client, RequestBuilder};
use serde_json::json;
use url::Url;

use super::{ANSWER_PATH, Letter};
use crate::{Kind, buttons::Button};

/// ntfy's own limit.
const TOPIC_CHARS: usize = 64;

/// ntfy's priorities: the higher one also pops over other apps.
const HIGH: u8 = 4;
const USUAL: u8 = 3;

/// A topic, and how to publish to it.
#[derive(Clone)]
pub struct Ntfy {
    server: Url,
    topic: String,
    pub token: Option<String>,
    /// Whether prompts get buttons, which whoever can read the topic can press.
    pub actions: bool,
}

impl Ntfy {
    /// From a topic's address, such as `https://ntfy.sh/my-topic`.
    pub fn new(mut url: Url) -> Result<Self, &'static str> {
        let path = url.path().trim_end_matches('/').to_owned();
        let fits = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        let (root, topic) = path
            .rsplit_once('/')
            .filter(|(_, topic)| topic.len() <= TOPIC_CHARS && topic.chars().all(fits))
            .ok_or("it must end in a topic of up to 64 letters, digits, - and _")?;
        url.set_path(&format!("{root}/"));
        Ok(Self { server: url, topic: topic.to_owned(), token: None, actions: false })
    }

    /// What would let a viewer of a pane read the topic, or write to it.
    pub fn secrets(&self) -> Vec<String> {
        let address = format!("{}{}", self.server.path(), self.topic);
        self.token.iter().cloned().chain(self.actions.then_some(address)).collect()
    }

    pub(crate) fn request(
        &self,
        client: &Client,
        address: &str,
        letter: &Letter,
    ) -> RequestBuilder {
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
        let is_urgent = letter.alerts.first().is_some_and(|alert| alert.kind <= Kind::Failed);
        let request = client.post(self.server.clone()).json(&json!({
            "topic": self.topic,
            "title": letter.message.title,
            "message": letter.message.body,
            "priority": if is_urgent { HIGH } else { USUAL },
            "click": format!("{address}{}", letter.message.path),
            "actions": Vec::from_iter(letter.buttons.iter().map(action)),
        }));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }
}
