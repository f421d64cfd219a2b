//! Probes the panes that one round has captured.

use detect::{Evidence, Foreground, TtyMode};
use tmux::{InnerTerminal, PaneState};

#[cfg(target_os = "linux")]
use crate::linux;
use crate::{System, agent, portable, ps, wrapper::is_wrapper};

/// Without `/proc`, this holds what `ps` has listed for all the panes.
pub struct Batch(Option<ps::Table>);

/// What has been found out about one pane. What can't be found out is left empty.
#[derive(Default)]
pub struct Probed {
    /// Has only the pane's processes, its terminal's mode and its agent's files filled in.
    pub evidence: Evidence,
    /// Set if the pane's shell is wrapped. The evidence is then about this terminal.
    pub inner: Option<InnerTerminal>,
}

impl Batch {
    pub async fn read(system: System<'_>, panes: &[PaneState]) -> Self {
        Self::new(system.has_proc, panes, |name| system.rules.hosts_terminals(name)).await
    }

    async fn new(has_proc: bool, panes: &[PaneState], hosts: impl Fn(&str) -> bool) -> Self {
        match has_proc {
            true => Self(None),
            false => Self(Some(ps::Table::read(panes, hosts).await)),
        }
    }

    /// Whether `ps` need not be run again for now, for a pane whose program tmux still gives the
    /// same name. A program that starts other jobs could have handed the terminal to its namesake.
    pub fn still_describes(&self, system: System, pane: &PaneState) -> bool {
        let starts_jobs = |name| system.rules.is_shell(name) || system.rules.hosts_terminals(name);
        !starts_jobs(&pane.command) && self.0.as_ref().is_some_and(|table| table.has_job_of(pane))
    }

    /// Blocks the thread.
    pub fn probe(&self, system: System, mut pane: PaneState) -> Probed {
        let mut evidence = Evidence::default();
        // A dead pane's terminal may belong to another program by now.
        if pane.death.is_some() {
            #[cfg(target_os = "linux")]
            if self.0.is_none() {
                evidence.exit = linux::uncollected_exit(pane.pid, pane.server.pid);
            }
            return Probed { evidence, inner: None };
        }
        (evidence.foreground, pane.inner) = self.job(&pane);
        let mode = pane.canonical_and_echo();
        evidence.tty = mode.map(|(canonical, echo)| TtyMode { canonical, echo });
        if evidence.tty.is_some_and(|tty| !tty.canonical) {
            agent::read_files(system, &pane.title, &mut evidence);
        }
        let job = evidence.foreground.as_ref().map_or(&[][..], |job| &job.processes);
        evidence.agent_directory = match (&evidence.background_job, &evidence.agent_session) {
            // A background session works in its own folder, wherever it is shown from.
            (Some(_), Some(session)) => session.cwd.as_ref().map(Into::into),
            _ => agent::directory(system, job, pane.folder().as_ref()),
        };
        Probed { evidence, inner: pane.inner }
    }

    /// The job that gets the pane's input, and its terminal if that is not the pane's own.
    fn job(&self, pane: &PaneState) -> (Option<Foreground>, Option<InnerTerminal>) {
        let outer = self.foreground(pane.pid, &pane.tty);
        let mut processes = outer.iter().flat_map(|job| &job.processes);
        let wrapper = processes.find(|own| own.argv.first().is_some_and(|name| is_wrapper(name)));
        let Some(wrapper) = wrapper else { return (outer, None) };
        // A wrapper that has no shell yet counts as a failed probe, and so is looked at again.
        self.job_under(wrapper.pid, pane).unzip()
    }

    fn job_under(&self, wrapper: u32, pane: &PaneState) -> Option<(Foreground, InnerTerminal)> {
        let (shell, tty) = match &self.0 {
            #[cfg(target_os = "linux")]
            None => linux::shell_under(wrapper),
            table => table.as_ref()?.shell_under(wrapper),
        }?;
        let job = self.foreground(shell, &tty)?;
        let (check, folder_of): (_, fn(_) -> _) = match &self.0 {
            #[cfg(target_os = "linux")]
            None => (linux::foreground_check(shell, job.group), linux::working_folder),
            _ => (ps::foreground_check(shell, job.group), portable::working_folder),
        };
        // The name and the folder are chosen as tmux chooses them for a pane's own terminal.
        let folder = folder_of(job.group).or_else(|| folder_of(shell));
        let path = folder.map_or_else(|| pane.path.clone(), |folder| folder.display().to_string());
        let [command, path] = [job.program().unwrap_or(&pane.command), &path]
            .map(|text| text.replace(char::is_control, " "));
        Some((job, InnerTerminal { tty, command, path, check }))
    }

    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn foreground(&self, root: u32, tty: &str) -> Option<Foreground> {
        match &self.0 {
            #[cfg(target_os = "linux")]
            None => linux::foreground(root, tty),
            table => table.as_ref()?.foreground(root),
        }
    }
}

/// The terminal of the pane's shell, if that shell is wrapped.
pub async fn inner_terminal(pane: &PaneState) -> Option<InnerTerminal> {
    let batch = Batch::new(cfg!(target_os = "linux"), std::slice::from_ref(pane), |_| false).await;
    let own = pane.clone();
    disk::look(&pane.tty, move || batch.job(&own).1).await.ok()?
}
