//! Turns recordings and plain text into evidence.

use std::{fs, path::Path, sync::LazyLock, time::Duration};

use detect::{
    Evidence, Foreground, Process, Rules, Screen, Tracker, TtyMode, Verdict, recording::Recording,
};

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::builtin);

pub static ALL: LazyLock<Vec<(String, Recording)>> = LazyLock::new(|| load("tests/screens"));

/// Agents that have no profile, and prompt libraries.
pub static GENERAL: LazyLock<Vec<(String, Recording)>> = LazyLock::new(|| load("tests/general"));

fn load(folder: &str) -> Vec<(String, Recording)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut all: Vec<_> = (fs::read_dir(folder).unwrap())
        .map(|entry| {
            let path = entry.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            (name, serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap())
        })
        .collect();
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

pub const RAW: Option<TtyMode> = Some(TtyMode { canonical: false, echo: false });
pub const COOKED: Option<TtyMode> = Some(TtyMode { canonical: true, echo: true });

pub fn job(command: &str, reading_tty: Option<bool>) -> Option<Foreground> {
    let argv = command.split(' ').map(str::to_owned).collect();
    let group = command.bytes().map(u32::from).sum();
    let processes = vec![Process { pid: group, argv }];
    Some(Foreground { group, is_root: false, processes, reading_tty, nested: Vec::new() })
}

pub fn evidence(recording: &Recording) -> Evidence {
    let mut rows = tmux::ansi::parse(&recording.screen_ansi);
    let carets = rows.iter().map(model::Line::trailing_caret).collect();
    rows.iter_mut().for_each(model::Line::trim_end);
    Evidence {
        screen: Screen {
            rows,
            carets,
            width: recording.width,
            cursor: recording.cursor,
            cursor_visible: recording.cursor_visible,
            alternate: recording.alternate_on,
            scrolled: 0,
        },
        title: recording.title.clone(),
        command: recording.command.clone(),
        foreground: job(&recording.command, recording.reading_tty),
        tty: recording.tty.or(RAW),
        quiet_for: Duration::from_secs(4),
        ..Evidence::default()
    }
}

pub fn recorded(name: &str) -> Evidence {
    evidence(&ALL.iter().chain(GENERAL.iter()).find(|(found, _)| found == name).expect(name).1)
}

/// An 80-column pane that `command` has printed `text` in.
pub fn printed(command: &str, tty: Option<TtyMode>, reading: Option<bool>, text: &str) -> Evidence {
    let rows: Vec<_> = text.split('\n').collect();
    let cursor = (rows.last().unwrap().chars().count() as u16, rows.len() as u16 - 1);
    let rows = rows.iter().map(|row| model::Line::plain(row.trim_end())).collect();
    Evidence {
        screen: Screen { rows, width: 80, cursor, cursor_visible: true, ..Screen::default() },
        command: command.split(' ').next().unwrap().to_owned(),
        foreground: job(command, reading),
        tty,
        quiet_for: Duration::from_secs(4),
        ..Evidence::default()
    }
}

pub fn first_sight(evidence: &Evidence) -> Verdict {
    Tracker::default().observe(&RULES, evidence)
}

pub fn behind_ssh(evidence: &mut Evidence) {
    (evidence.command, evidence.foreground) = ("ssh".into(), job("ssh devbox", None));
    evidence.title.clear();
}
