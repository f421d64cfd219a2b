//! The one live socket: it retries for ever, and is replaced whenever it may have died unheard.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use leptos::{prelude::*, task::spawn_local};
use model::{ClientMessage, Code, PaneId, ServerMessage, Timestamp, limits::PING_SECONDS};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Event, MessageEvent, WebSocket, js_sys::Reflect};

use super::{
    call::{call, fields},
    listen, now, selecting_output,
};
use crate::state::{Link, Scrollback, Split, State};

/// After this long without a greeting, the page admits that it is out of date.
const PATIENCE: Duration = Duration::from_secs(2);
/// Time for a handshake and a large board on a bad mobile link.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A ping is overdue by then.
const SILENCE_LIMIT: Duration = Duration::from_secs(PING_SECONDS + 5);
/// The waits between attempts. The last repeats, and is short: someone is looking at the page.
const RETRY_MS: [u64; 4] = [200, 500, 1000, 3000];
/// Ages are shown in minutes, and the watch for silence needs no better.
const TICK: Duration = Duration::from_secs(5);

struct Live {
    state: State,
    socket: RefCell<Option<Socket>>,
    /// Counts connections, so that the timers of an earlier one do nothing.
    attempt: Cell<u32>,
    failures: Cell<usize>,
    heard_at: Cell<u64>,
    /// The server's clock less the browser's.
    skew: Cell<i64>,
}

/// Closes, and hears no more, when it is dropped.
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

pub fn start(state: State) {
    let live = Rc::new(Live {
        state,
        socket: RefCell::default(),
        attempt: Cell::default(),
        failures: Cell::default(),
        heard_at: Cell::default(),
        skew: Cell::new(state.board.now.get_untracked().0 as i64 - now() as i64),
    });
    live.connect();

    // After the background, a dead socket still says that it is open.
    for name in ["visibilitychange", "pageshow", "online", "offline"] {
        let this = live.clone();
        let on_event = move |event: Event| {
            // `pageshow` also ends the first load, whose socket is as new as can be.
            let first_load =
                event.is_trusted() && Reflect::get(&event, &"persisted".into()) == Ok(false.into());
            match document().hidden() {
                true => this.view(),
                false if !first_load => this.wake(),
                false => {}
            }
        };
        match name {
            "visibilitychange" => listen(&document(), name, on_event),
            _ => listen(&window(), name, on_event),
        }
    }

    let this = live.clone();
    set_interval(move || untrack(|| this.tick()), TICK);
    Effect::new(move || {
        state.route.track();
        state.splits.track();
        untrack(|| live.view());
    });
}

impl Live {
    fn wake(self: &Rc<Self>) {
        if self.state.link.get() == Link::Live {
            self.state.link.set(Link::Connecting);
        }
        self.failures.set(0);
        self.connect();
    }

    fn connect(self: &Rc<Self>) {
        self.hang_up();
        let origin = window().location().origin().unwrap_or_default();
        let Ok(socket) = WebSocket::new(&format!("{}/api/live", origin.replacen("http", "ws", 1)))
        else {
            return self.fail();
        };
        let this = self.clone();
        let handler = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            let text = event.dyn_ref::<MessageEvent>().and_then(|it| it.data().as_string());
            untrack(|| match text.and_then(|text| serde_json::from_str(&text).ok()) {
                Some(message) => this.hear(message),
                None => this.fail(),
            });
        });
        socket.set_onmessage(Some(handler.as_ref().unchecked_ref()));
        socket.set_onclose(Some(handler.as_ref().unchecked_ref()));
        self.socket.replace(Some(Socket { socket, _handler: handler }));
        self.unless_live_after(PATIENCE, |this| this.state.link.set(Link::Lost));
        self.unless_live_after(CONNECT_TIMEOUT, Self::fail);
    }

    fn hang_up(&self) {
        self.attempt.update(|attempt| attempt.wrapping_add(1));
        self.socket.take();
    }

    fn fail(self: &Rc<Self>) {
        self.hang_up();
        self.state.link.set(Link::Lost);
        let failures = self.failures.replace(self.failures.get() + 1);
        let wait = RETRY_MS[failures.min(RETRY_MS.len() - 1)];
        self.unless_live_after(Duration::from_millis(wait), Self::connect);

        // A socket never says why it failed. Retrying won't cure a sign-out or another protocol.
        let build = self.state.build.get_value();
        spawn_local(async move {
            match call::<String>("build", &fields(&[])).await {
                Ok(running) if running != build => reload(),
                Err(refusal) if refusal.code == Code::Unauthorized => reload(),
                _ => {}
            }
        });
    }

    fn unless_live_after(self: &Rc<Self>, wait: Duration, then: fn(&Rc<Self>)) {
        let (this, attempt) = (self.clone(), self.attempt.get());
        let check = move || {
            if this.attempt.get() == attempt && this.state.link.get_untracked() != Link::Live {
                untrack(|| then(&this));
            }
        };
        set_timeout(check, wait);
    }

    fn tick(self: &Rc<Self>) {
        if !document().hidden() {
            self.state.board.now.set(Timestamp(now().saturating_add_signed(self.skew.get())));
        }
        let silence = Duration::from_millis(now().saturating_sub(self.heard_at.get()));
        if self.state.link.get() == Link::Live && silence > SILENCE_LIMIT {
            self.fail();
        }
    }

    /// Tells the server whose output is on screen.
    fn view(&self) {
        let splits: Vec<_> = self.state.splits.read().iter().map(|it| it.id.clone()).collect();
        let message = match self.state.open_pane() {
            _ if document().hidden() => ClientMessage::View(None),
            None if !splits.is_empty() => ClientMessage::ViewAll(splits),
            open => ClientMessage::View(open),
        };
        if let (Link::Live, Some(open), Ok(text)) =
            (self.state.link.get(), &*self.socket.borrow(), serde_json::to_string(&message))
        {
            _ = open.socket.send_with_str(&text);
        }
    }

    fn hear(&self, message: ServerMessage) {
        let State { board, link, .. } = self.state;
        self.heard_at.set(now());
        match message {
            ServerMessage::Hello { build, .. } if build != *self.state.build.read_value() => {
                reload()
            }
            ServerMessage::Hello { board: whole, .. } => {
                self.skew.set(whole.now.0 as i64 - now() as i64);
                self.failures.set(0);
                board.replace(whole);
                link.set(Link::Live);
                self.view();
            }
            ServerMessage::Pane(pane) => {
                let is_new = board.find(&pane.id).is_none_or(|entry| entry.uid != pane.uid);
                let is_open = self.state.open_pane().as_ref() == Some(&pane.id);
                board.put(*pane);
                if is_new && is_open {
                    self.view();
                }
            }
            ServerMessage::Activity { id, at, preview } => board.record_activity(&id, at, preview),
            ServerMessage::Gone(id) => board.remove(&id),
            ServerMessage::Trouble(trouble) => board.trouble.set(trouble),
            ServerMessage::Machines(machines) => board.machines.set(machines),
            ServerMessage::Output { id, output } => {
                if let Some((scrollback, height, reading)) = self.on_screen(&id) {
                    scrollback.write().show(output, height, reading);
                }
            }
            ServerMessage::Redraw { id, lines, cursor, more } => {
                if let Some((scrollback, height, reading)) = self.on_screen(&id) {
                    scrollback.write().redraw(lines, cursor, more, height, reading);
                }
            }
            ServerMessage::Ping => {}
        }
    }

    /// If this pane is on the page: its output, its height, and whether someone is reading back.
    fn on_screen(&self, id: &PaneId) -> Option<(RwSignal<Scrollback>, usize, bool)> {
        let State { scrollback, following, splits, board, .. } = self.state;
        let open = self.state.open_pane().map(|id| Split { id, scrollback, following });
        let split = open.into_iter().chain(splits.get()).find(|split| split.id == *id)?;
        let height = board.find(id)?.pane.read().height.into();
        Some((split.scrollback, height, !split.following.try_get()? || selecting_output()))
    }
}

/// Unsent replies are in storage, so nothing is lost.
fn reload() {
    _ = window().location().reload();
}
