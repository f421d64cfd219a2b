//! Turns a pairing code or the token into a device's cookie, and takes it out of the address bar.

use std::sync::Arc;

use access::Credential;
use axum::{
    Form, Router,
    extract::rejection::FormRejection,
    http::{Method, header, request::Parts},
    middleware::from_fn,
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use model::{Caller, Code, Refusal, Rights};
use serde::Deserialize;

use super::{credential, device_name, header_text, origin};
use crate::{Config, Shared, State, body, reply::Refused};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/pair", get(pair).post(pair)).layer(from_fn(body::limit))
}

#[derive(Deserialize)]
struct Typed {
    code: String,
}

/// The printed link is a GET, and the sign-in form a POST.
async fn pair(
    shared: State,
    request: Parts,
    typed: Result<Form<Typed>, FormRejection>,
) -> Response {
    let config = &shared.config;
    // A HEAD is some program checking the link, and must not use up its code.
    let (Ok(Form(typed)), false) = (typed, request.method == Method::HEAD) else {
        return page(config, Refused(Code::Unauthorized.because("")), false);
    };
    let is_link = request.method == Method::GET;
    let allowed = if is_link { Ok(()) } else { origin::check(config, &request) };
    match allowed.and_then(|()| new_device(config, &request, &typed.code, "/")) {
        Ok(response) => response,
        // The link was opened a second time, in the browser that it signed in.
        Err(_) if is_link && signed_in(config, &request).is_some() => {
            Redirect::to("/").into_response()
        }
        Err(refusal) => page(config, Refused(refusal), true),
    }
}

/// Answers a page whose address has `?token=`.
pub fn with_token(config: &Config, request: &Parts, token: &str) -> Response {
    let query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(query.filter(|(name, _)| name != "token"))
        .finish();
    // A second slash would make it the address of another host.
    let path = request.uri.path().trim_start_matches(['/', '\\']);
    let clean = if query.is_empty() { format!("/{path}") } else { format!("/{path}?{query}") };

    let signed = config.access.check(&Credential::Token(token.to_owned())).and_then(|_| {
        match signed_in(config, request).filter(|caller| caller.rights == Rights::Full) {
            Some(_) => Ok(Redirect::to(&clean).into_response()),
            None => new_device(config, request, token, &clean),
        }
    });
    signed.unwrap_or_else(|refusal| page(config, Refused(refusal), true))
}

/// The sign-in form. The refusal's reason is shown only if something was tried.
pub fn page(config: &Config, refused: Refused, tried: bool) -> Response {
    let error = tried.then_some(refused.0.error.as_str());
    (refused.status(), Html(app::sign_in_page(config.assets.build, error))).into_response()
}

fn signed_in(config: &Config, request: &Parts) -> Option<Caller> {
    config.access.identify(&credential::in_cookie(config, request)?).ok()?
}

fn new_device(
    config: &Config,
    request: &Parts,
    typed: &str,
    then: &str,
) -> Result<Response, Refusal> {
    let name = device_name::from_user_agent(header_text(request, "user-agent").unwrap_or_default());
    let secret = config.access.sign_in(typed, &name)?;
    tracing::info!(device = ?name, "signed in");
    // Its old cookie is about to be overwritten, and would stay in the list of devices for ever.
    if let Some(old) = signed_in(config, request).and_then(|caller| caller.device) {
        config.access.revoke(&old, None)?;
    }
    let cookie = credential::set_cookie(config, request, secret);
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(then)).into_response())
}
