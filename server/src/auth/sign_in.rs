//! Turns a pairing code or the token into a device's cookie, and takes it out of the address bar.

use std::sync::Arc;

use access::{Credential, SHORT_TOKEN, SignIn, SignedIn};
use app::server::{SignInForm, key_page, local_page, sign_in_page};
use axum::{
    Form, Router,
    extract::rejection::FormRejection,
    http::{Method, StatusCode, header, request::Parts},
    middleware::from_fn,
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use model::{Caller, Refusal, Rights};
use serde::Deserialize;

use super::{
    credential, device_key, device_name, origin,
    request::{header_text, wanted_page},
};
use crate::{
    body,
    reply::Refused,
    shared::{Config, Shared, State},
};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/pair", get(pair).post(pair)).layer(from_fn(body::limit))
}

#[derive(Default, Deserialize)]
struct Fields {
    code: String,
    /// The page to go on to.
    #[serde(default)]
    next: String,
    /// See [`SignIn::attempt`].
    #[serde(default)]
    attempt: String,
    /// Whether the person has agreed to become read-only.
    #[serde(default)]
    lower: bool,
}

/// The printed link is a GET, and the sign-in form a POST.
async fn pair(
    shared: State,
    mut request: Parts,
    fields: Result<Form<Fields>, FormRejection>,
) -> Response {
    let config = &shared.config;
    device_key::extract(&mut request);
    if device_key::is_unasked(&request) {
        return ask_for_key(&request);
    }
    let is_device = signed_in(config, &request).is_some();
    let blank = SignInForm { may_cancel: is_device, ..SignInForm::default() };
    // A HEAD is some program checking the link, and must not use up its code.
    let (Ok(Form(fields)), false) = (fields, request.method == Method::HEAD) else {
        return render(config, StatusCode::UNAUTHORIZED, blank);
    };
    // Anyone can make a link, so it can't agree to anything, or set what only a form should know.
    let is_link = request.method == Method::GET;
    let fields = if is_link { Fields { code: fields.code, ..Fields::default() } } else { fields };
    let allowed = if is_link { Ok(()) } else { origin::check(config, &request) };
    match allowed.and_then(|()| redeem(config, &request, &fields)) {
        Ok(response) => response,
        // The link, or the form that agrees to become read-only, was used a second time in the
        // browser that it has already signed in.
        Err(_) if (is_link || fields.lower) && is_device => Redirect::to("/").into_response(),
        Err(refusal) => {
            // A longer text may be the token with a slip in it, which no page should hold.
            let typed = Some(fields.code).filter(|code| !is_link && code.len() < SHORT_TOKEN);
            let form = SignInForm { typed: typed.unwrap_or_default(), next: fields.next, ..blank };
            refuse(config, refusal, form)
        }
    }
}

/// Answers a page whose address has `?token=`.
pub fn with_token(config: &Config, request: &Parts, token: &str) -> Response {
    if device_key::is_unasked(request) {
        return ask_for_key(request);
    }
    let query = url::form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    let query = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(query.filter(|(name, _)| name != "token"))
        .finish();
    let path = request.uri.path();
    let next = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
    let fields = Fields { code: token.to_owned(), next, ..Fields::default() };
    let is_in = |caller: Caller| {
        caller.rights == Rights::Full && config.access.require_unlocked(&caller).is_ok()
    };
    let signed = config.access.check(&Credential::Token(token.to_owned())).and_then(|_| {
        match signed_in(config, request).is_some_and(is_in) {
            true => Ok(Redirect::to(&local_page(&fields.next)).into_response()),
            false => redeem(config, request, &fields),
        }
    });
    signed.unwrap_or_else(|refusal| {
        refuse(config, refusal, SignInForm { next: fields.next, ..SignInForm::default() })
    })
}

/// The sign-in form, in place of the page that was asked for. The refusal's reason is shown only if
/// something was tried.
pub fn page(config: &Config, request: &Parts, refusal: Refusal, tried: bool) -> Response {
    let form = SignInForm { next: wanted_page(request), ..SignInForm::default() };
    match tried {
        true => refuse(config, refusal, form),
        false => render(config, Refused(refusal).status(), form),
    }
}

fn refuse(config: &Config, refusal: Refusal, form: SignInForm) -> Response {
    let error = Some(refusal.error.clone());
    render(config, Refused(refusal).status(), SignInForm { error, ..form })
}

fn render(config: &Config, status: StatusCode, form: SignInForm) -> Response {
    (status, sign_in_page(config.assets.build, form)).into_response()
}

/// Answers with a page that makes the browser repeat its request with its key.
pub fn ask_for_key(request: &Parts) -> Response {
    key_page(&local_page(&wanted_page(request))).into_response()
}

fn signed_in(config: &Config, request: &Parts) -> Option<Caller> {
    config.access.identify(&credential::in_cookie(config, request)?).ok()?
}

fn redeem(config: &Config, request: &Parts, fields: &Fields) -> Result<Response, Refusal> {
    let name = device_name::from_user_agent(header_text(request, "user-agent").unwrap_or_default());
    let before = signed_in(config, request);
    let outcome = config.access.sign_in(&SignIn {
        typed: &fields.code,
        device_name: &name,
        key: device_key::offered(request),
        attempt: &fields.attempt,
        current: before.as_ref().and_then(|caller| caller.device.as_deref()),
        is_locked: before
            .as_ref()
            .is_some_and(|caller| config.access.require_unlocked(caller).is_err()),
        may_lower: fields.lower,
    })?;
    if !matches!(outcome, SignedIn::WouldLower)
        && let Some(address) = origin::own_address(config, request)
        && let Err(error) = config.access.note_paired_address(address)
    {
        tracing::warn!("links may not lead to the address that was paired: {error}");
    }
    let onward = Redirect::to(&local_page(&fields.next));
    Ok(match outcome {
        SignedIn::Kept => onward.into_response(),
        SignedIn::WouldLower => {
            let (typed, next) = (fields.code.clone(), fields.next.clone());
            let form = SignInForm { typed, next, asks_to_lower: true, ..SignInForm::default() };
            render(config, StatusCode::OK, form)
        }
        SignedIn::New { id, secret } => {
            tracing::info!(device = ?name, "signed in");
            if let Some(old) = before.and_then(|caller| caller.device)
                && let Err(error) = config.notifier.copy_preferences(&old, &id)
            {
                tracing::warn!("a device that was paired again lost its choices: {error}");
            }
            let cookie = credential::set_cookie(config, request, secret);
            ([(header::SET_COOKIE, cookie)], onward).into_response()
        }
    })
}
