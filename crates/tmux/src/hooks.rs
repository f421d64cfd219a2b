//! Keeps the user's `after-*` hooks out of a sequence of commands that must be one step.
//!
//! A hook runs right behind its command. The hook can take any time, and if the hook prints, tmux
//! puts a pane in view mode, which swallows keys.

use crate::{
    client::{print, quote},
    guard::{branch, refuse},
};

/// The name of a hook that only we run. tmux 3.2 does not accept a user option as a hook, so there
/// we use `after-queue`, which tmux never fires because no such command exists.
const OWN_HOOK: &str = "@agent-monitor-step";
const UNUSED_HOOK: &str = "after-queue";

/// A format that is empty unless one of `commands` has a hook.
pub(crate) fn any_on(commands: &[&str]) -> String {
    commands.iter().map(|command| format!("#{{?after-{command}[0],1,}}")).collect()
}

/// A command that runs `commands` with no hook between them, by running the commands as a hook
/// themselves.
///
/// This sets a session option for a moment, which redraws the screen at the desk, so use it only
/// when needed.
pub(crate) fn suppressed(target: &str, nonce: &str, commands: &str) -> String {
    let name = format!("'#{{?#{{m:3.2*,#{{version}}}},{UNUSED_HOOK},{OWN_HOOK}}}'");
    let set_hook = |flag: &str| format!("set-hook {flag} -t {} {name}", quote(target));
    let hook = format!("{} ; {} ; {commands}", set_hook("-u"), print(nonce));
    // During a slow `after-set-hook`, another client of ours may have put its own commands there.
    let is_ours = format!("#{{m:*{nonce}*,#{{{UNUSED_HOOK}[0]}}#{{{OWN_HOOK}}}}}");
    let run = branch(target, &is_ours, &set_hook("-R"), &refuse());
    format!("{} {} ; {run}", set_hook(""), quote(&hook))
}
