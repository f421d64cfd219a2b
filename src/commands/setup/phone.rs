//! Guides the person until the phone is paired, has notifications on, and has received a test.

use std::{
    io::{IsTerminal, stdout},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use model::Rights;
use notifications::{Attempt, Audience, Report};
use server::bodies::OnChannel;
use tokio::time::{sleep, timeout};

use super::{
    console::{Console, say},
    route::{NTFY_KEY, Route, ntfy_topic},
};
use crate::{
    control::{self, Control},
    invitation,
    settings::Settings,
};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// How long the server may take to start. It first asks tmux, which may be slow to answer.
const START_TIMEOUT: Duration = Duration::from_secs(30);

const TURN_ON: &str = "\
Now turn notifications on, on the phone:
  iPhone:  in Safari tap Share, then Add to Home Screen, and open the app from there. If it asks
           for a code, `agent-monitor pair` in another terminal prints one.
  Android: in Chrome's menu choose Install app.
  Then tap Turn on in the app, and allow notifications.";

pub struct Guide<'a> {
    pub settings: &'a Settings,
    pub route: &'a Route,
    pub console: Console,
    /// How long each step may take.
    pub wait: Duration,
    /// Whether the settings have just changed. Devices that were paired earlier then use an old
    /// address.
    pub changed: bool,
}

impl Guide<'_> {
    /// `invite` says whether to print a QR code. A server that is starting in this process prints
    /// its own.
    pub async fn follow(&self, invite: bool) -> Result<()> {
        let connect = async || Control::connect(&self.settings.folders.state);
        let control = poll(START_TIMEOUT, "the server has not started", connect).await?;
        // The person is at the Mac now, and can answer any consent dialog that this raises. A server
        // of an older version has no such route.
        let guarded = control.guarded_folders().await.unwrap_or_default();
        for problem in guarded.into_iter().filter_map(|folder| folder.problem) {
            say!("\nThe server {problem}.");
        }
        let access = control::access(self.settings).await?;
        let mut earlier = access.devices()?;
        // A device that is paired already may be the browser at the desk, and not the phone.
        if !self.changed && !self.wait.is_zero() && !earlier.is_empty() {
            let names: Vec<&str> = earlier.iter().map(|device| device.name.as_str()).collect();
            say!("\nPaired already: {}", names.join(", "));
            if self.console.ask("Is the phone among them?").await? {
                earlier.clear();
            }
        }
        if invite {
            let mut addresses = control.describe().await?.addresses;
            // One QR code is enough, and leaves no doubt about which to scan.
            if let Some(ours) = addresses.iter().find(|address| address.url == self.route.address) {
                addresses = vec![ours.clone()];
            }
            invitation::print(&addresses, &access.new_code(Rights::Full)?)?;
        }
        if self.wait.is_zero() {
            return self.show_topic();
        }

        say!("\nWaiting for the phone to scan the QR code…");
        // A phone that is signed in at this address stays the same device when it scans again.
        let is_new = |id: &String| {
            let Some(old) = earlier.iter().find(|old| old.id == *id) else { return true };
            let now = access.devices().unwrap_or_default();
            now.iter().any(|device| device.id == *id && device.paired_at != old.paired_at)
        };
        let paired = async || Ok(access.devices()?.into_iter().rfind(|device| is_new(&device.id)));
        let missing = format!(
            "no phone was paired; check that it can open {}, which `agent-monitor doctor` helps with",
            self.route.address
        );
        say!("Paired: {}", poll(self.wait, &missing, paired).await?.name);

        // The topic's QR code comes only now, so that there is no doubt about which code to scan.
        self.show_topic()?;
        let audience = if self.route.uses_ntfy {
            let subscribed = self.console.ask("Has the phone subscribed to the topic?").await?;
            ensure!(subscribed, "subscribe to it in the ntfy app, and run this again");
            Audience::Service("ntfy".to_owned())
        } else {
            self.wait_for_push(&control, is_new).await?
        };
        self.test(&control, &audience).await
    }

    fn show_topic(&self) -> Result<()> {
        let is_wanted = self.route.uses_ntfy || self.route.keys().any(|key| key == NTFY_KEY);
        if let Some(topic) = ntfy_topic(self.settings).filter(|_| is_wanted) {
            say!(
                "\nFor notifications, install the ntfy app on the phone, and subscribe to {topic}"
            );
            say!("\n{}", invitation::qr(topic.as_str(), stdout().is_terminal())?);
        }
        Ok(())
    }

    /// Waits until a new device has turned notifications on. Any new device counts, because an
    /// iPhone's installed app may pair as a separate device.
    async fn wait_for_push(
        &self,
        control: &Control,
        is_new: impl Fn(&String) -> bool,
    ) -> Result<Audience> {
        let subscribed = async || {
            let report: Report = control.get("/api/notifications").await?;
            let mut active = report.channels.into_iter().filter(|channel| channel.active);
            Ok(active.rfind(|channel| matches!(&channel.id, Audience::Device(id) if is_new(id))))
        };
        if subscribed().await?.is_none() {
            say!("\n{TURN_ON}");
        }
        let missing = "notifications are still off; Settings on the phone says what it needs";
        let channel = poll(self.wait, missing, subscribed).await?;
        say!("Notifications are on: {}", channel.name);
        Ok(channel.id)
    }

    async fn test(&self, control: &Control, audience: &Audience) -> Result<()> {
        let body = OnChannel { channel: audience.clone() };
        let attempt: Attempt = control.post("/api/notifications/test", &body).await?;
        if let Some(error) = attempt.error {
            bail!("the test notification could not be sent: {error}");
        }
        say!("A test notification was sent.");
        ensure!(
            self.console.ask("Did it arrive?").await?,
            "its service accepted it, so check the phone: its connection, Focus or Do Not Disturb, \
             and that the app may show notifications. Then run this again"
        );
        say!("All set. You will be notified when a pane needs you.");
        Ok(())
    }
}

/// Calls `ask` until it returns a value. `missing` is the error if `limit` passes first.
async fn poll<T>(
    limit: Duration,
    missing: &str,
    ask: impl AsyncFn() -> Result<Option<T>>,
) -> Result<T> {
    let asking = async {
        loop {
            match ask().await? {
                Some(found) => return Ok(found),
                None => sleep(POLL_INTERVAL).await,
            }
        }
    };
    timeout(limit, asking).await.ok().with_context(|| missing.to_owned())?
}
