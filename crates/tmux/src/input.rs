//! Types into one pane.

use rustix::{
    io::Errno,
    process::{Pid, test_kill_process},
};

use crate::{
    Error, Outcome, PaneState, TIMEOUT, Tmux,
    client::{Client, nonce},
    guard::Guard,
};

/// Starts the name of each paste buffer of ours. The pid of its maker follows.
const BUFFER_PREFIX: &str = "agent-monitor-";

/// One thing to type. It has no `Debug`, so that text can't slip into a log.
///
/// Text goes through a paste buffer: `send-keys` would mangle it and log it in `show-messages`.
#[derive(Clone, PartialEq)]
pub enum Input {
    /// Text as a terminal pastes it: in brackets, if the program asked for them.
    Paste(String),
    /// Printable characters, as if typed.
    Typed(String),
    /// A key whose bytes depend on the pane's modes.
    Key(model::NamedKey),
    /// The bytes of a key with modifiers.
    Chord(Vec<u8>),
}

impl Tmux {
    /// Types `input` into the pane, unless it is no longer the one that `pane` describes.
    pub async fn input(&self, pane: &PaneState, input: &Input) -> Outcome {
        let outcome = match input {
            Input::Paste(text) => self.paste(pane, text, "-p").await,
            Input::Typed(text) => self.paste(pane, text, "-r").await,
            // With extended keys on, tmux would send `C-[` as a sequence that is not Escape.
            Input::Key(model::NamedKey::Escape) => self.press(pane, "Escape").await,
            Input::Key(key) => self.press(pane, key.name()).await,
            Input::Chord(bytes) => {
                let hex: String = bytes.iter().map(|byte| format!(" {byte:x}")).collect();
                self.press(pane, &format!("-H{hex}")).await
            }
        };
        outcome.unwrap_or_else(Outcome::Failed)
    }

    async fn paste(&self, pane: &PaneState, text: &str, flag: &str) -> Result<Outcome, Error> {
        if text.is_empty() {
            return Ok(Outcome::Done);
        }
        let _in_use = self.pasting.read().await;
        // Named, or it would take the place of what the user last copied.
        let buffer = format!("{BUFFER_PREFIX}{}-{}", std::process::id(), nonce()?);
        // Connecting is most of a client's time, so the two do that side by side.
        let loading = Client::start(self.command().args(["load-buffer", "-b", &buffer, "-"]))?;
        let pasting = self.script_client()?;
        let loaded = loading.finish_within(TIMEOUT, text.as_bytes()).await?;
        if !loaded.success {
            return Err(loaded.error());
        }
        let target = format!("-t %{}", pane.number);
        // Copy mode would swallow keys and drop the brackets.
        let paste = format!("copy-mode -q {target} ; paste-buffer {flag} -b {buffer} {target}");
        Ok(pasting
            .guarded(&Guard::input(pane), &paste, &format!("delete-buffer -b {buffer}"))
            .await)
    }

    async fn press(&self, pane: &PaneState, keys: &str) -> Result<Outcome, Error> {
        let target = format!("-t %{}", pane.number);
        let mut commands = format!("copy-mode -q {target} ; send-keys {target} {keys}");
        if pane.synchronized {
            // Or the keys would reach every pane of the window.
            let own =
                self.script(&format!("show-options -p -v {target} synchronize-panes")).await?;
            let set = format!("set-option -p {target}");
            let restore =
                if own.is_empty() { "-u synchronize-panes" } else { "synchronize-panes on" };
            commands = format!("{set} synchronize-panes off ; {commands} ; {set} {restore}");
        }
        Ok(self.guarded(&Guard::input(pane), &commands).await)
    }

    /// Deletes the paste buffers that a kill or a hang left behind.
    pub async fn delete_stray_buffers(&self) -> Result<(), Error> {
        let _no_paste = self.pasting.write().await;
        let names = self.script("list-buffers -F '#{buffer_name}'").await?;
        let stray = names.lines().filter(|name| is_stray(name));
        let script: String = stray.map(|name| format!("delete-buffer -b {name}\n")).collect();
        if !script.is_empty() {
            self.script(&script).await?;
        }
        Ok(())
    }
}

fn is_stray(buffer: &str) -> bool {
    let maker = buffer
        .strip_prefix(BUFFER_PREFIX)
        .and_then(|rest| rest.split_once('-'))
        .filter(|(_, nonce)| nonce.chars().all(|c| c.is_ascii_alphanumeric()))
        .and_then(|(pid, _)| Pid::from_raw(pid.parse::<i32>().ok()?));
    maker.is_some_and(|pid| {
        pid == rustix::process::getpid() || test_kill_process(pid) == Err(Errno::SRCH)
    })
}
