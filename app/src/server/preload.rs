//! Gathers the data that a page starts with. After that first view, updates come over the live
//! socket.

use axum::{
    extract::{Request, State},
    http::Method,
    middleware::Next,
    response::Response,
};
use model::Caller;

use crate::{
    backend::{Services, conversation, flash, review, unique_id},
    state::{InitialState, ThisDevice},
    urls::{QueryString, pane_at},
};

/// A middleware that adds the [`InitialState`] to each request for a page.
pub async fn preload(
    State(services): State<Services>,
    mut request: Request,
    next: Next,
) -> Response {
    let caller = request.extensions().get::<Caller>().cloned();
    let Some(caller) = caller.filter(|_| request.method() != Method::POST) else {
        return next.run(request).await;
    };
    let (monitor, address) = (&services.monitor, request.uri().clone());
    let (mut output, mut conversation) = (None, None);
    if let Some(pane) = pane_at(address.path()) {
        output = monitor.output(&pane).await;
        conversation = conversation::read(monitor, &caller, pane, Default::default()).await.ok();
    }
    let query = address.query().unwrap_or_default();
    let review = match pane_at(address.path()).and_then(|pane| render::Address::parse(pane, query))
    {
        Some(view) => review::render(monitor, &caller, view, None).await.ok(),
        None => None,
    };
    request.extensions_mut().insert(InitialState {
        build: services.build.clone(),
        may_act: caller.rights == model::Rights::Full,
        board: monitor.board(),
        output,
        conversation,
        device: this_device(&services, &caller),
        review,
        request_id: unique_id(),
        flash: flash::take(&QueryString::parse(query), &caller).unwrap_or_default(),
    });
    next.run(request).await
}

fn this_device(
    Services { access, notifier, .. }: &Services,
    caller: &Caller,
) -> Option<ThisDevice> {
    let id = caller.device.clone()?;
    Some(ThisDevice {
        has_lock: access.devices().ok()?.iter().any(|device| device.id == id && device.has_lock),
        lock_after_seconds: access.lock_after().as_secs(),
        wants_push: notifier.wants_push(&id),
        has_other_channel: notifier.has_service(),
        id,
    })
}
