//! Types into one pane.

use std::time::Duration;

use model::NamedKey;
use rustix::{
    io::Errno,
    process::{Pid, test_kill_process},
};
use tokio::time::{Instant, sleep};

use crate::{
    Error, GuardedResult, PaneState, Tmux,
    client::{nonce, print, quote},
    guard::{Guard, branch, refuse},
    hooks,
};

/// The start of the name of each paste buffer of ours. The pid of the process that made the buffer
/// follows.
const BUFFER_PREFIX: &str = "agent-monitor-";

/// True on tmux 3.2 and 3.3, if the latest client has had a key in this second or the last, or has
/// its prefix pending. With no client, `client_activity` crashes tmux 3.2, and only a `?` condition
/// keeps tmux from evaluating that variable.
const SHARES_BUFFERS_WITH_BUSY_DESK: &str = "#{?#{&&:#{m:3.[23]*,#{version}},#{!=:#{client_session},}},\
     #{||:#{client_prefix},#{e|<=:#{T;l:%s},#{e|+:#{client_activity},1}}},0}";
const DESK_BUSY: &str = "agent-monitor-desk-busy";
const QUIET_DESK_TIMEOUT: Duration = Duration::from_millis(2500);

/// One thing to type. The type has no `Debug`, so that text can't slip into a log.
///
/// Text goes through a paste buffer: `send-keys` would mangle the text and log it in
/// `show-messages`.
#[derive(Clone, PartialEq)]
pub enum Input {
    /// Text as a terminal pastes it: in brackets, if the program asked for them.
    Paste(String),
    /// Printable characters, as if typed. From 3.7, tmux would spell out a control character.
    Typed(String),
    /// A key whose bytes depend on the pane's modes.
    Key(NamedKey),
    /// The same key many times at once, as when it is held down.
    Repeated(NamedKey, usize),
    /// The bytes of a key with modifiers.
    Chord(Vec<u8>),
}

/// The commands that deliver one input.
#[derive(Default)]
struct Delivery {
    /// Runs before the guard, and ends in `;`.
    before: String,
    /// Runs if the guard holds.
    input: String,
    /// Runs in any case, and starts with `;`.
    after: String,
    /// Whether `input` is several commands, which no hook may come between.
    is_compound: bool,
}

impl Delivery {
    /// Builds the script, which leaves the pane's mode first: copy mode swallows keys, and drops a
    /// paste's brackets.
    fn script(&self, pane: &PaneState) -> Result<String, Error> {
        let Self { before, input, after, is_compound } = self;
        let target = format!("%{}", pane.number);
        let leave_mode = format!("copy-mode -q -t {target}");
        let guarded =
            |guard: Guard, commands: &str| format!("{before} {} {after}", guard.around(commands));
        let direct = guarded(Guard::input(pane).and("pane_in_mode", 0), input);
        let isolated = guarded(Guard::input(pane), &format!("{leave_mode} ; {input}"));
        let isolated = hooks::suppressed(&target, &nonce()?, &isolated);
        // The pane is still in a mode here only if a hook has put it back into one.
        let hooked = hooks::any_on(&["load-buffer", "set-buffer", "paste-buffer", "send-keys"]);
        let needs_isolation =
            if *is_compound { "1".to_owned() } else { format!("{hooked}#{{?pane_in_mode,1,}}") };
        let deliver = branch(&target, &needs_isolation, &isolated, &direct);
        let exists = format!("#{{==:#{{pane_id}},{target}}}");
        let script = format!(
            "if-shell -F -t {target} '#{{pane_in_mode}}' {{ {leave_mode} }} ; {}",
            branch(&target, &exists, &deliver, &refuse())
        );
        // No format names the program behind a wrapper, so tmux runs a check of that program first.
        Ok(match &pane.inner {
            Some(inner) => {
                format!("if-shell {} {{ {script} }} {{ {} }}", quote(&inner.check), refuse())
            }
            None => script,
        })
    }
}

impl Tmux {
    /// Types `input` into the pane, unless the pane is no longer what `pane` describes.
    pub async fn input(&self, pane: &PaneState, input: &Input) -> GuardedResult {
        self.deliver(pane, input, false).await
    }

    /// Like [`Self::input`], for a password, which must never be in tmux's log of messages.
    pub async fn secret_input(&self, pane: &PaneState, input: &Input) -> GuardedResult {
        self.deliver(pane, input, true).await
    }

    async fn deliver(&self, pane: &PaneState, input: &Input, is_secret: bool) -> GuardedResult {
        let started = Instant::now();
        let result = match input {
            Input::Paste(text) => self.paste(pane, text, "-p", is_secret).await,
            Input::Typed(text) => self.paste(pane, text, "-r", is_secret).await,
            Input::Key(key) => self.press(pane, key_name(*key)).await,
            Input::Repeated(key, times) => {
                self.press(pane, &vec![key_name(*key); *times].join(" ")).await
            }
            Input::Chord(bytes) => {
                let hex: String = bytes.iter().map(|byte| format!(" {byte:x}")).collect();
                self.press(pane, &format!("-H{hex}")).await
            }
        };
        let is_text = matches!(input, Input::Paste(_) | Input::Typed(_));
        let command = if is_text { "paste-buffer" } else { "send-keys" };
        result.unwrap_or_else(GuardedResult::Failed).logged(
            command,
            &format!("%{}", pane.number),
            started,
        )
    }

    /// Pastes `text`. One client fills, pastes and deletes the buffer without a pause.
    ///
    /// Before tmux 3.4, `prefix ]` at the desk pastes the newest buffer even if it has a name, and
    /// that key can arrive right after `load-buffer`, which waits for its file. So while someone is
    /// typing at the desk, the text goes through `set-buffer`, which lets no key in between but is
    /// logged by tmux. A password waits until the desk is quiet instead.
    async fn paste(
        &self,
        pane: &PaneState,
        text: &str,
        flag: &str,
        is_secret: bool,
    ) -> Result<GuardedResult, Error> {
        if text.is_empty() {
            return Ok(GuardedResult::Done);
        }
        let _in_use = self.pasting.read().await;
        // The buffer has a name, or it would take the place of what the user last copied.
        let buffer = format!("{BUFFER_PREFIX}{}-{}", std::process::id(), nonce()?);
        let delivery = Delivery {
            before: format!("load-buffer -b {buffer} - ;"),
            input: format!("paste-buffer {flag} -b {buffer} -t %{}", pane.number),
            after: format!("; delete-buffer -b {buffer}"),
            is_compound: false,
        };
        let deadline = Instant::now() + QUIET_DESK_TIMEOUT;
        loop {
            let (busy, load) = (print(DESK_BUSY), delivery.script(pane)?);
            let script =
                format!("if-shell -F '{SHARES_BUFFERS_WITH_BUSY_DESK}' {{ {busy} }} {{ {load} }}");
            let output = self.client_with_input(&script, text.as_bytes())?.output().await;
            if !output.as_ref().is_ok_and(|printed| printed.lines().any(|line| line == DESK_BUSY)) {
                return Ok(GuardedResult::read(output));
            }
            if !is_secret {
                break;
            }
            if Instant::now() > deadline {
                let why = "someone is typing at the desk, where this version could paste the password; try again";
                return Err(Error::Failed(why.to_owned()));
            }
            sleep(QUIET_DESK_TIMEOUT / 10).await;
        }
        let before = format!("set-buffer -b {buffer} -- {} ;", quote(text));
        Ok(GuardedResult::read(self.script(&Delivery { before, ..delivery }.script(pane)?).await))
    }

    async fn press(&self, pane: &PaneState, keys: &str) -> Result<GuardedResult, Error> {
        let target = format!("-t %{}", pane.number);
        let mut input = format!("send-keys {target} {keys}");
        if pane.synchronized {
            // Synchronizing is switched off for a moment, or the keys would reach every pane of the
            // window.
            let own = self.script(&format!("show-options -p {target} synchronize-panes")).await?;
            let restore = match own.lines().any(|line| line == "synchronize-panes on") {
                true => "synchronize-panes on",
                false => "-u synchronize-panes",
            };
            let set = format!("set-option -p {target}");
            input = format!("{set} synchronize-panes off ; {input} ; {set} {restore}");
        }
        let delivery = Delivery { input, is_compound: pane.synchronized, ..Delivery::default() };
        Ok(GuardedResult::read(self.script(&delivery.script(pane)?).await))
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

fn key_name(key: NamedKey) -> &'static str {
    // With extended keys on, tmux would send `C-[` as a sequence that is not Escape.
    if key == NamedKey::Escape { "Escape" } else { key.name() }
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
