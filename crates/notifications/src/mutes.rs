//! The panes and sessions that notify no one.

use model::{Caller, Code, Pane, Refusal, Rights};

use crate::{Extent, Notifier, files::Mute};

impl Notifier {
    /// Mutes or unmutes a pane or its session, for everyone.
    pub fn mute(
        &self,
        caller: &Caller,
        pane: &Pane,
        extent: Extent,
        muted: bool,
    ) -> Result<(), Refusal> {
        self.set_mute(caller, Mute::of(pane, extent), muted)
    }

    /// Unmutes a session by its name, since the session need not be running.
    pub fn unmute_session(
        &self,
        caller: &Caller,
        scope: String,
        name: String,
    ) -> Result<(), Refusal> {
        self.set_mute(caller, Mute::Session { scope, name }, false)
    }

    /// Whether the pane has a mute of exactly this extent.
    pub fn is_muted(&self, pane: &Pane, extent: Extent) -> bool {
        self.0.settings.read().is_ok_and(|settings| settings.has(&Mute::of(pane, extent)))
    }

    /// The scope and the name of each muted session, running or not. Hidden sessions are left out.
    pub fn muted_sessions(&self) -> Vec<(String, String)> {
        let settings = self.0.settings.read().unwrap_or_default();
        let shown = |mute: &Mute| match mute {
            Mute::Session { scope, name } if self.0.monitor.would_show_session(scope, name) => {
                Some((scope.clone(), name.clone()))
            }
            _ => None,
        };
        settings.mutes().iter().filter_map(shown).collect()
    }

    fn set_mute(&self, caller: &Caller, mute: Mute, muted: bool) -> Result<(), Refusal> {
        if caller.rights != Rights::Full {
            return Err(Code::ReadOnly.because("a mute is for everyone, so it needs full rights"));
        }
        self.change(|settings| settings.set_mute(mute, muted))?;
        self.mark_muted_panes();
        Ok(())
    }

    /// Brings each pane's `muted` up to date. A session's mute covers panes that open later too.
    pub(crate) fn mark_muted_panes(&self) {
        let (settings, monitor) = (self.0.settings.read().unwrap_or_default(), &self.0.monitor);
        let is_wrong = |pane: &&Pane| pane.muted != settings.is_muted(pane);
        let wrong: Vec<_> = monitor.subscribe().borrow().all().filter(is_wrong).cloned().collect();
        for pane in wrong {
            monitor.mark_muted(&pane, !pane.muted);
        }
    }
}
