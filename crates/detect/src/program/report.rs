//! What the shell integration says about the last command.

use std::time::Duration;

/// The first word of a report in the format that this version reads.
const FORMAT: &str = "1";

/// A report, parsed from `1 SHELL PID STATUS MILLISECONDS COMMAND.`. The full stop protects a `;`
/// at the end of the command.
pub(crate) struct Report<'a> {
    pub shell: &'a str,
    pub pid: u32,
    pub status: i32,
    pub took: Duration,
    /// Empty if the shell keeps the command out of its history.
    pub command: &'a str,
}

impl<'a> Report<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.strip_suffix('.')?.splitn(6, ' ');
        fields.next().filter(|format| *format == FORMAT)?;
        Some(Self {
            shell: fields.next()?,
            pid: fields.next()?.parse().ok()?,
            status: fields.next()?.parse().ok()?,
            took: Duration::from_millis(fields.next()?.parse().ok()?),
            command: fields.next()?.trim(),
        })
    }
}

/// The exit status in a report of the shell integration.
pub fn reported_status(text: &str) -> Option<i32> {
    Report::parse(text).map(|report| report.status)
}
