//! Posts JSON to an address of the person's choosing.

use reqwest::{Client, RequestBuilder};
use serde_json::json;
use url::Url;

use super::Letter;
use crate::Alert;

pub fn request(client: &Client, url: &Url, address: &str, letter: &Letter) -> RequestBuilder {
    let pane = |Alert { pane, .. }: &Alert| json!({ "id": pane.id, "machine": pane.machine, "session": pane.session });
    let first = letter.alerts.first();
    let mut body = json!({
        "status": first.map_or("test", |alert| alert.kind.as_str()),
        "title": letter.message.title,
        "body": letter.message.body,
        "url": format!("{address}{}", letter.message.path),
        "pane": first.map(pane),
    });
    if letter.alerts.len() > 1 {
        let with_status = |alert: &Alert| {
            let mut pane = pane(alert);
            pane["status"] = alert.kind.as_str().into();
            pane
        };
        body["panes"] = letter.alerts.iter().map(with_status).collect();
    }
    client.post(url.clone()).json(&body)
}
