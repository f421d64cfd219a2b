//! The live socket.

use std::{
    net::TcpListener,
    time::{Duration, Instant},
};

use clap::{Args, FromArgMatches};
use model::{ClientMessage, Line, ServerMessage, limits::PING_SECONDS};
use tokio::task::spawn_blocking;

use crate::harness::{ENGINES, Live, TOKEN, World, allow_many_sockets, until};

#[test]
fn a_page_hears_of_new_changed_and_closed_panes() {
    for engine in ENGINES {
        let world = World::new();
        world.session("old", "sleep 600");
        let server = world.serve(&[("WATCH", engine)]);
        let mut live = server.live();
        let Some(ServerMessage::Hello { board, .. }) = live.next() else { panic!("no hello") };
        assert_eq!(board.panes[0].session, "old");

        let id = world.session("new", "exec sleep 600");
        let pane = live.find(|message| match message {
            ServerMessage::Pane(pane) if pane.session == "new" && pane.command == "sleep" => {
                Some(pane)
            }
            _ => None,
        });
        std::fs::write(world.format(&id, "#{pane_tty}"), "fresh line\n").unwrap();
        live.find(|message| match message {
            ServerMessage::Activity { preview, .. } => {
                (preview.insert == ["fresh line"]).then_some(())
            }
            ServerMessage::Pane(pane) => (pane.preview == ["fresh line"]).then_some(()),
            _ => None,
        });
        world.tmux(&["kill-pane", "-t", &id]);
        live.find(|message| (message == ServerMessage::Gone(pane.id.clone())).then_some(()));
    }
}

#[test]
fn a_busy_card_gets_a_preview_a_second_and_always_the_last() {
    let world = World::new();
    let id = world.session("busy", "exec cat");
    let (tty, server) = (world.format(&id, "#{pane_tty}"), world.serve(&[]));
    let mut live = server.live();
    let Some(ServerMessage::Hello { mut board, .. }) = live.next() else { panic!("no hello") };
    let started = Instant::now();
    for number in 0..12 {
        std::fs::write(&tty, format!("line {number}\n")).unwrap();
        server.see(&id, &format!("line {number}"));
    }
    let (mut shown, mut previews) = (board.panes.remove(0).preview, 0);
    live.find(|message| {
        match message {
            ServerMessage::Pane(pane) => shown = pane.preview,
            ServerMessage::Activity { preview, .. } => {
                previews += 1;
                preview.apply(&mut shown);
            }
            _ => {}
        }
        (shown == ["line 8", "line 9", "line 10", "line 11"]).then_some(())
    });
    assert!(previews <= started.elapsed().as_secs() + 1, "{previews} in {:?}", started.elapsed());
}

#[test]
fn a_viewed_pane_is_sent_whole_once_and_then_only_its_new_lines() {
    for engine in ENGINES {
        let world = World::new();
        let id =
            world.session("work", r"seq 400; read go; printf '\033[31mred\033[0m\n'; sleep 600");
        world.see(&id, "400");
        let server = world.serve(&[("WATCH", engine)]);
        let mut live = server.live();
        live.say(&ClientMessage::View(id.parse().ok()));
        let mut output = live.find(|message| match message {
            ServerMessage::Output { output, .. } => Some(output),
            _ => None,
        });
        assert!(output.more && output.lines[0].text() == "101");
        assert_eq!(output.cursor, Some(model::Cursor { line: 300, column: 0 }));

        world.type_line(&id, "go");
        while !Line::join(&output.lines).ends_with("red") {
            let splice = live.find(|message| match message {
                ServerMessage::Redraw { lines, .. } => Some(lines),
                _ => None,
            });
            assert!(splice.insert.len() <= 3, "{splice:?}");
            splice.apply(&mut output.lines);
        }
        assert_eq!(server.see(&id, "red")["tail"], Line::join(&output.lines));
        assert_eq!(output.lines[299].0[0].style.fg, Some(model::Color::Indexed(1)));
    }
}

#[test]
fn the_257th_socket_is_refused_until_one_closes() {
    let world = World::new();
    let server = world.serve(&[]);
    allow_many_sockets();
    // None of these sockets ever reads.
    let mut sockets: Vec<_> = (0..256).map(|_| server.live()).collect();
    let connect = || server.try_live(&[("authorization", &format!("Bearer {TOKEN}"))]);
    assert_eq!(connect().unwrap_err(), 429);
    server.get("/api/snapshot").ok();
    sockets.pop();
    until(connect, Result::is_ok).unwrap();
}

#[test]
fn a_flooding_pane_shows_its_screen_and_then_its_whole_tail_once_it_stops() {
    for engine in ENGINES {
        let world = World::new();
        let id = world.session("flood", "trap : INT; seq 1000000000; echo stopped; sleep 600");
        let server = world.serve(&[("WATCH", engine)]);
        let (mut live, mut lines) = (server.live(), Vec::new());
        live.say(&ClientMessage::View(id.parse().ok()));
        let mut follow_until = |reached: &dyn Fn(&[Line]) -> bool| {
            live.find(|message| {
                match message {
                    ServerMessage::Output { output, .. } => lines = output.lines,
                    ServerMessage::Redraw { lines: splice, .. } => _ = splice.apply(&mut lines),
                    _ => {}
                }
                reached(&lines).then_some(())
            });
        };
        follow_until(&|lines| lines.len() == 24);
        server.key(&id, "C-c").ok();
        follow_until(&|lines| lines.len() >= 300 && Line::join(lines).ends_with("stopped"));
    }
}

/// Runs a server on the test's own runtime, and so on its clock. Returns the server's address.
async fn serve_in_process(world: &World) -> String {
    let (home, listener) = (world.home(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap().to_string();
    let monitor = monitor::Monitor::start(world.monitor_config()).await;
    let lock_after = Duration::from_secs(600);
    let access = access::Access::open_for_server(&home, Some(TOKEN.into()), lock_after).unwrap();
    let no_flags =
        notifications::Config::augment_args(clap::Command::new("test")).get_matches_from(["test"]);
    let settings = notifications::Config::from_arg_matches(&no_flags).unwrap();
    let router = server::router(server::Config {
        fleet: fleet::Fleet::start(fleet::Roster::open(&home), None, monitor.clone()),
        notifier: notifications::Notifier::start(settings, monitor.clone(), access.clone(), &home),
        monitor,
        access,
        assets: server::Assets { build: "test", files: &[] },
        addresses: Default::default(),
        public_url: None,
        tls: false,
        read_only: true,
    });
    tokio::spawn(server::serve(listener, None, router, std::future::pending()));
    address
}

/// A paused clock stands still while a blocking task runs, so only `advance` moves it here.
#[tokio::test(start_paused = true)]
async fn a_quiet_socket_is_pinged() {
    let world = World::new();
    let address = serve_in_process(&world).await;
    let greeted = spawn_blocking(move || {
        let mut live =
            Live::open(&address, &[("authorization", &format!("Bearer {TOKEN}"))]).unwrap();
        assert!(matches!(live.next(), Some(ServerMessage::Hello { .. })));
        live
    });
    let mut live = greeted.await.unwrap();
    tokio::time::advance(Duration::from_secs(PING_SECONDS)).await;
    assert_eq!(spawn_blocking(move || live.next()).await.unwrap(), Some(ServerMessage::Ping));
}
