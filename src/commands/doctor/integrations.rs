//! Checks of notifications and the fleet.

use fleet::Part;
use notifications::{ChannelStatus, Report, Services};

use super::Finding;
use crate::{control::Control, settings::Settings};

/// Judges each channel by its last delivery, and sends no notification.
pub async fn notifications(control: &Control) -> Vec<Finding> {
    let report: Report = match control.get("/api/notifications").await {
        Ok(report) => report,
        Err(error) => return vec![Finding::of(error, "restart the server")],
    };
    let trouble = report.trouble.into_iter();
    let trouble =
        trouble.map(|problem| Finding::of(anyhow::anyhow!(problem), "check the state folder"));
    let none = report.channels.is_empty().then(|| {
        Finding::note(
            "none is switched on",
            "on the phone, open Settings over HTTPS and turn them on; or set --ntfy-url",
        )
    });
    trouble.chain(none).chain(report.channels.into_iter().map(channel)).collect()
}

fn channel(ChannelStatus { id, name, last, .. }: ChannelStatus) -> Finding {
    let service = Services::default()
        .all()
        .into_iter()
        .find(|service| service.audience() == id)
        .and_then(|service| service.setting());
    let fix = match service {
        Some(setting) => format!("check {setting}, and send a test from Settings"),
        None => "on that device, turn notifications off and on again in Settings".to_owned(),
    };
    match last.map(|attempt| attempt.error) {
        None => Finding::Fine(format!("{name}: on; nothing has been sent yet")),
        Some(None) => Finding::Fine(format!("{name}: the last one was accepted")),
        Some(Some(error)) => Finding::problem(format!("{name}: {error}"), fix),
    }
}

pub async fn fleet(settings: &Settings, running: bool) -> Vec<Finding> {
    let status = match crate::commands::fleet::status(settings).await {
        Ok(status) => status,
        Err(error) => return vec![Finding::of(error, "restart the server")],
    };
    let part = match status.part {
        Part::Alone => return vec![Finding::Fine("this machine is in none".to_owned())],
        Part::Hub if settings.nats().is_none() && fleet::find_program().is_none() => {
            let what = "this machine is the hub, but has no nats-server";
            return vec![Finding::problem(what, fleet::INSTALL_ADVICE)];
        }
        Part::Hub => "the hub",
        Part::Member => "a member",
    };
    let own = match status.problem {
        Some(problem) if running => Finding::problem(
            problem,
            "check that the hub is running, and that its fleet port is free and open to members",
        ),
        _ => Finding::Fine(format!("this machine is {part}")),
    };
    let members =
        status.members.into_iter().filter(|_| running).map(|member| match member.problem {
            Some(problem) => Finding::problem(problem, "run the same version on every machine"),
            None if member.online => Finding::Fine(format!("{} is connected", member.name)),
            None => Finding::note(
                format!("{} is offline", member.name),
                format!("run `agent-monitor doctor` on {}", member.name),
            ),
        });
    [own].into_iter().chain(members).collect()
}
