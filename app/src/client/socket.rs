//! The one live socket: it retries for ever, and is replaced whenever it may have died silently.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use leptos::{prelude::*, task::spawn_local};
use model::{ClientMessage, Code, PaneId, ServerMessage, Timestamp, limits::PING_SECONDS};
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{
    Event, MessageEvent, RequestRedirect, WebSocket,
    js_sys::{Array, Reflect},
};

use crate::{
    api::{build::running_build, with_timeout},
    browser::{
        after, listen, now,
        script::{call_method, get},
    },
    reactive::effect,
    state::{AppState, Connection, OutputView},
    wire::json,
};

/// After this long without the server's `Hello`, the page says that it is out of date.
const GREETING_TIMEOUT: Duration = Duration::from_secs(2);
/// Time for a handshake and a large board on a bad mobile link.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// After this long without any message, a ping is overdue and the socket counts as dead.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(PING_SECONDS + 5);
/// The waits between attempts. The last wait repeats, and is short because someone is looking at
/// the page.
const RETRY_MS: [u64; 4] = [200, 500, 1000, 3000];
/// How often the clock is updated and the socket is checked for silence. Ages are shown in minutes,
/// so neither needs to be more exact.
const TICK: Duration = Duration::from_secs(5);

struct Client {
    state: AppState,
    socket: RefCell<Option<Socket>>,
    /// Counts connections, so that the timers of an earlier connection do nothing.
    attempt: Cell<u32>,
    failures: Cell<usize>,
    received_at: Cell<u64>,
    /// The server's clock minus the browser's.
    skew: Cell<i64>,
}

/// A socket that closes, and delivers no more events, when it is dropped.
struct Socket {
    socket: WebSocket,
    _handler: Closure<dyn Fn(Event)>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        _ = self.socket.close();
    }
}

pub fn start(state: AppState) {
    let client = Rc::new(Client {
        state,
        socket: RefCell::default(),
        attempt: Cell::default(),
        failures: Cell::default(),
        received_at: Cell::default(),
        skew: Cell::new(state.board.now.get_untracked().0 as i64 - now() as i64),
    });
    client.connect();

    // When a page returns from the background, a dead socket still says that it is open.
    for name in ["visibilitychange", "pageshow", "online", "offline"] {
        let client = client.clone();
        let on_event = move |event: Event| {
            // `pageshow` also fires at the end of the first load, when the socket is new and need
            // not be replaced.
            let first_load =
                event.is_trusted() && Reflect::get(&event, &"persisted".into()) == Ok(false.into());
            match document().hidden() {
                true => client.request_outputs(),
                false if !first_load => client.reconnect(),
                false => {}
            }
        };
        match name {
            "visibilitychange" => listen(&document(), name, on_event),
            _ => listen(&window(), name, on_event),
        }
    }

    let ticking = client.clone();
    _ = set_interval(move || untrack(|| ticking.tick()), TICK);
    effect(move || {
        state.outputs.track();
        untrack(|| client.request_outputs());
    });
}

impl Client {
    fn reconnect(self: &Rc<Self>) {
        if self.state.connection.get() == Connection::Live {
            self.state.connection.set(Connection::Connecting);
        }
        self.failures.set(0);
        self.connect();
    }

    fn connect(self: &Rc<Self>) {
        self.disconnect();
        let Some((socket, received)) = open_socket() else { return self.fail() };
        let client = self.clone();
        let handler = Closure::<dyn Fn(Event)>::new(move |event: Event| client.handle(&event));
        socket.set_onmessage(Some(handler.as_ref().unchecked_ref()));
        socket.set_onclose(Some(handler.as_ref().unchecked_ref()));
        self.socket.replace(Some(Socket { socket, _handler: handler }));
        self.unless_live_after(GREETING_TIMEOUT, |client| {
            client.state.connection.set(Connection::Lost)
        });
        self.unless_live_after(CONNECT_TIMEOUT, Self::fail);
        let attempt = self.attempt.get();
        for event in received.iter().take_while(|_| self.attempt.get() == attempt) {
            self.handle(event.unchecked_ref());
        }
    }

    /// Handles a message, or the socket's closing.
    fn handle(self: &Rc<Self>, event: &Event) {
        let text = event.dyn_ref::<MessageEvent>().and_then(|message| message.data().as_string());
        untrack(|| match text.and_then(|text| json::parse(&text)) {
            Some(message) => self.receive(message),
            None => self.fail(),
        });
    }

    fn disconnect(&self) {
        self.attempt.update(|attempt| attempt.wrapping_add(1));
        self.socket.take();
    }

    fn fail(self: &Rc<Self>) {
        self.disconnect();
        self.state.connection.set(Connection::Lost);
        let failures = self.failures.replace(self.failures.get() + 1);
        let wait = RETRY_MS[failures.min(RETRY_MS.len() - 1)];
        self.unless_live_after(Duration::from_millis(wait), Self::connect);

        // A socket never says why it failed. A sign-out, a lock or an upgrade needs a reload.
        let build = self.state.build.get_value();
        spawn_local(async move {
            match with_timeout(running_build()).await {
                Ok(running) if running != build => reload(),
                Err(error) if matches!(error.code, Code::Unauthorized | Code::Locked) => reload(),
                Err(error) if error.is_no_answer() && proxy_wants_sign_in().await => reload(),
                _ => {}
            }
        });
    }

    fn unless_live_after(self: &Rc<Self>, wait: Duration, then: fn(&Rc<Self>)) {
        let (client, attempt) = (self.clone(), self.attempt.get());
        let check = move || {
            if client.attempt.get() == attempt
                && client.state.connection.get_untracked() != Connection::Live
            {
                then(&client);
            }
        };
        after(wait, check);
    }

    fn tick(self: &Rc<Self>) {
        if !document().hidden() {
            self.state.board.now.set(Timestamp(now().saturating_add_signed(self.skew.get())));
        }
        let silence = Duration::from_millis(now().saturating_sub(self.received_at.get()));
        if self.state.connection.get() == Connection::Live && silence > SILENCE_TIMEOUT {
            self.fail();
        }
    }

    /// Tells the server whose output is on screen.
    fn request_outputs(&self) {
        let shown =
            self.state.outputs.get().into_iter().filter_map(|view| view.pane.try_get_value());
        let message = match shown.collect::<Vec<_>>() {
            _ if document().hidden() => ClientMessage::View(None),
            panes if panes.len() > 1 => ClientMessage::ViewAll(panes),
            mut panes => ClientMessage::View(panes.pop()),
        };
        if let (Connection::Live, Some(open), Ok(text)) =
            (self.state.connection.get(), &*self.socket.borrow(), serde_json::to_string(&message))
        {
            _ = open.socket.send_with_str(&text);
        }
    }

    fn receive(&self, message: ServerMessage) {
        let AppState { board, connection, .. } = self.state;
        self.received_at.set(now());
        match message {
            ServerMessage::Hello { build, .. } if build != *self.state.build.read_value() => {
                reload()
            }
            ServerMessage::Hello { board: whole, .. } => {
                self.skew.set(whole.now.0 as i64 - now() as i64);
                self.failures.set(0);
                board.replace(whole);
                connection.set(Connection::Live);
                self.request_outputs();
            }
            ServerMessage::Pane(pane) => board.put(*pane),
            ServerMessage::Activity { id, at, preview } => board.record_activity(&id, at, preview),
            ServerMessage::Gone(id) => board.remove(&id),
            ServerMessage::Trouble(trouble) => board.trouble.set(trouble),
            ServerMessage::Machines(machines) => board.machines.set(machines),
            ServerMessage::Restorable(count) => board.restorable.set(count),
            ServerMessage::Output { id, output } => {
                if let Some((view, height)) = self.on_screen(&id) {
                    view.scrollback.write().show(output, height, view.is_being_read());
                }
            }
            ServerMessage::Redraw { id, lines, cursor, more } => {
                if let Some((view, height)) = self.on_screen(&id) {
                    view.scrollback.write().redraw(
                        lines,
                        cursor,
                        more,
                        height,
                        view.is_being_read(),
                    );
                }
            }
            ServerMessage::Ping => {}
        }
    }

    /// If this pane is on screen, its output and how many rows its terminal has.
    fn on_screen(&self, id: &PaneId) -> Option<(OutputView, usize)> {
        let is_of_pane =
            |view: &OutputView| view.pane.try_with_value(|pane| pane == id) == Some(true);
        let view = self.state.outputs.get().into_iter().find(is_of_pane)?;
        Some((view, self.state.board.find(id)?.pane.read().height.into()))
    }
}

/// A socket, and the events that it has had. The first is from `frontend/first-socket.js`.
fn open_socket() -> Option<(WebSocket, Array)> {
    let first = call_method(&window(), "takeFirstSocket", &JsValue::UNDEFINED);
    if let Some(first) = first.filter(JsValue::is_object) {
        return Some((
            get(&first, "socket").unchecked_into(),
            get(&first, "events").unchecked_into(),
        ));
    }
    let origin = window().location().origin().ok()?.replacen("http", "ws", 1);
    Some((WebSocket::new(&format!("{origin}/api/live")).ok()?, Array::new()))
}

/// When its session ends, a proxy such as Cloudflare Access redirects every request to its own
/// sign-in. A script can't follow that, and sees it only as a status of 0.
async fn proxy_wants_sign_in() -> bool {
    let request = gloo_net::http::Request::get("/api/server").redirect(RequestRedirect::Manual);
    request.send().await.is_ok_and(|response| response.status() == 0)
}

/// Reloads the page. Unsent replies are in storage, so nothing is lost.
fn reload() {
    _ = window().location().reload();
}
