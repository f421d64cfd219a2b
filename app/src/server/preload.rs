//! Gathers the data that a page starts with. After that first view, updates come over the live
//! socket.

use axum::{
    extract::{Request, State},
    http::{Method, header},
    middleware::Next,
    response::Response,
};
use model::Caller;

use crate::{
    backend::{Services, conversation, flash, unique_id},
    browser::storage::TERMINAL_COOKIE,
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
    let query = address.query().unwrap_or_default();
    let parameters = QueryString::parse(query);
    let view = parameters.get("view");
    let prefers_terminal = match view.as_deref() {
        Some("terminal") => true,
        Some("conversation") => false,
        _ => has_cookie(&request, TERMINAL_COOKIE),
    };
    let id = pane_at(address.path());
    // This reads the pane again, so the board that follows has a program that has only just started.
    let output = match &id {
        Some(id) => monitor.output(id).await,
        None => None,
    };
    let open = id.and_then(|id| monitor.pane(&id));
    let (mut board, mut conversation) = (monitor.board(), None);
    if let Some(pane) = &open {
        board.panes.retain(|other| other.id == pane.id || Some(&other.id) == pane.lead());
        // A pane that can't have a conversation gets only a remark, which costs nothing to read.
        let is_shown = !prefers_terminal && view.is_none_or(|view| view == "conversation");
        if is_shown || !pane.abilities().conversation {
            let read = conversation::read(monitor, &caller, pane.id.clone(), Default::default());
            conversation = read.await.ok();
        }
    }
    request.extensions_mut().insert(InitialState {
        build: services.build.clone(),
        may_act: caller.rights == model::Rights::Full,
        board,
        is_partial: open.is_some(),
        prefers_terminal,
        output,
        conversation,
        device: this_device(&services, &caller),
        request_id: unique_id(),
        flash: flash::take(&parameters, &caller).unwrap_or_default(),
    });
    next.run(request).await
}

fn has_cookie(request: &Request, cookie: &str) -> bool {
    let lists = request.headers().get_all(header::COOKIE).iter().flat_map(|list| list.to_str());
    lists.flat_map(|list| list.split("; ")).any(|sent| sent == cookie)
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
