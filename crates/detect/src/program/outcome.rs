//! Decides from a command's output how the command ended.

use model::Status;

use crate::{
    Rules, Verdict,
    rules::{Region, Rule},
};

pub(super) struct CommandResult<'r> {
    pub rule: &'r Rule,
    /// A count of tests such as `2 of 40`, or the error.
    pub summary: String,
}

/// Finds the rule that decides on `output`. `quoting` is set for a command that shows the output of
/// other commands, such as `cat`.
pub(super) fn read<'r>(rules: &'r Rules, output: &str, quoting: bool) -> Option<CommandResult<'r>> {
    let last_line = output.rfind('\n').map_or(0, |at| at + 1);
    let matched = rules.shell.rules.iter().filter_map(|rule| {
        let from = match rule.region {
            Region::Complaint => last_line,
            _ if quoting && rule.status != Status::Idle => return None,
            _ => 0,
        };
        Some((rule, &output[from..], from + rule.pattern.find_last(&output[from..])?.end()))
    });
    let matched: Vec<_> = matched.collect();
    // If several matches end at the same place, the first rule in the file wins.
    let status = matched.iter().rev().max_by_key(|(_, _, end)| *end)?.0.status;
    let (rule, text, _) = matched.into_iter().find(|(rule, ..)| rule.status == status)?;

    let count = |name: &str| -> u64 {
        let numbers = rule.pattern.all_captures(text);
        let number = |found: crate::rules::Captures| found.name(name)?.as_str().parse::<u32>().ok();
        numbers.filter_map(number).map(u64::from).sum()
    };
    let (passed, failed) = (count("passed"), count("failed"));
    let summary = match (failed, passed) {
        (0, 0) => Verdict::by_rule(rule, text)?.reason,
        (0, 1) => "1 test".to_owned(),
        (0, _) => format!("{passed} tests"),
        _ => format!("{failed} of {}", count("total").max(passed + failed)),
    };
    Some(CommandResult { rule, summary })
}
