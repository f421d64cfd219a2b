use serde_json::Value;
use ureq::{
    Agent,
    http::{HeaderMap, Request},
};

use super::WAIT_TIMEOUT;

/// Makes one request, with no credential but those in `headers`, and follows no redirect.
pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Response {
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    let agent: Agent = config.timeout_global(Some(WAIT_TIMEOUT)).build().into();
    let request = Request::builder().method(method).uri(url);
    let request =
        headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
    let sent = match method {
        "POST" => agent.run(request.body(body).unwrap()),
        _ => agent.run(request.body(()).unwrap()),
    };
    let (parts, mut body) = sent.unwrap().into_parts();
    let bytes = body.with_config().read_to_vec().unwrap();
    let json = serde_json::from_slice(&bytes).unwrap_or_default();
    Response {
        status: parts.status.as_u16(),
        headers: parts.headers,
        text: String::from_utf8_lossy(&bytes).into_owned(),
        json,
    }
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Response {
    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name} in {self:?}")).to_str().unwrap()
    }

    /// The cookie that the response sets, as a request would send it.
    #[track_caller]
    pub fn cookie(&self) -> String {
        self.header("set-cookie").split(';').next().unwrap().to_owned()
    }

    /// Asserts success, and gives the JSON.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status == 200 && self.json["ok"] == true, "{} {}", self.status, self.text);
        self.json
    }

    /// Asserts that the request was refused with this status and code, and returns the reason.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        let found = (self.status, self.json["ok"].as_bool(), self.json["code"].as_str());
        assert_eq!(found, (status, Some(false), Some(code)), "{}", self.text);
        self.json["error"].as_str().unwrap().to_owned()
    }
}
