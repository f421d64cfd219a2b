//! Reads the quota of a Codex account from whichever of its rollouts was written last.
//!
//! The quota belongs to the account, so the rollout need not be a pane's own. With Codex's shared
//! daemon, a pane's own rollout is often not known.

use std::{cmp::Reverse, path::Path};

use model::{QuotaReading, QuotaWindow, Timestamp};
use serde_json::Value;

use crate::{
    Transcript, backward::Backward, find::modified, history::rollouts, json, source::Source,
};

/// How many of the newest rollouts are tried. A rollout has no quota before its first answer.
const ROLLOUTS: usize = 8;

/// How much of a rollout's end is searched. Codex writes the quota after each answer.
const TAIL_BYTES: u64 = 512 * 1024;

/// The newest reading in the data folder `folder`, if one was written after `since`.
pub fn codex(folder: &Path, since: Timestamp) -> Option<QuotaReading> {
    // A resumed conversation grows in the folder of its first day, so every day is listed.
    let mut files: Vec<_> = rollouts(folder)
        .filter_map(|file| Some((Timestamp::from(modified(&file)?), file)))
        .filter(|(written, _)| *written >= since)
        .collect();
    files.sort_by_key(|(written, _)| Reverse(*written));
    let readings = files.into_iter().take(ROLLOUTS);
    let readings = readings.filter_map(|(_, file)| last_reading(&Transcript::Codex(file)));
    readings.filter(|reading| reading.at > since).max_by_key(|reading| reading.at)
}

fn last_reading(rollout: &Transcript) -> Option<QuotaReading> {
    let source = Source::open(rollout).ok()?;
    let mut lines = Backward::new(&source, source.len().saturating_sub(TAIL_BYTES), source.len());
    let has_numbers =
        |line: &Vec<u8>| str::from_utf8(line).is_ok_and(|line| line.contains("used_percent"));
    let lines = std::iter::from_fn(|| Some(lines.next().ok()??.1));
    lines.filter(has_numbers).find_map(|line| reading(&json::parse(&line)))
}

fn reading(line: &Value) -> Option<QuotaReading> {
    let limits = &line["payload"]["rate_limits"];
    let window = |name: &str| {
        let window = &limits[name];
        let (minutes, used) =
            (window["window_minutes"].as_u64()?, window["used_percent"].as_f64()?);
        QuotaWindow::new(minutes, used, window["resets_at"].as_u64()?)
    };
    let windows: Vec<_> = ["primary", "secondary"].into_iter().filter_map(window).collect();
    let at = line["timestamp"].as_str()?.to_owned().try_into().ok()?;
    // Some models have a limit of their own, under another id.
    let is_the_accounts = limits["limit_id"].as_str().is_none_or(|id| id == "codex");
    (is_the_accounts && !windows.is_empty()).then_some(QuotaReading { windows, at })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;

    fn token_count(minute: u8, id: &str, used: f64) -> String {
        let primary =
            json!({"used_percent": used, "window_minutes": 10080, "resets_at": 1799232351});
        let limits = json!({"limit_id": id, "primary": primary, "secondary": null});
        let payload = json!({"type": "token_count", "rate_limits": limits});
        let timestamp = format!("2025-01-02T10:{minute}:01.083Z");
        format!("{}\n", json!({"timestamp": timestamp, "type": "event_msg", "payload": payload}))
    }

    #[test]
    fn the_newest_reading_counts_in_any_days_folder_unless_it_is_one_models_own() {
        let folder = tempfile::tempdir().unwrap();
        for (day, lines) in [
            ("2024/11/30", token_count(20, "codex", 61.0) + &token_count(30, "codex_other", 2.0)),
            ("2025/01/01", token_count(10, "codex", 50.0)),
            ("2025/01/02", "{\"type\": \"session_meta\"}\n{\"used_percent".to_owned()),
        ] {
            let day = folder.path().join("sessions").join(day);
            fs::create_dir_all(&day).unwrap();
            fs::write(day.join("rollout.jsonl"), lines).unwrap();
        }
        let found = codex(folder.path(), Timestamp(0)).unwrap();
        let resets_at = Timestamp(1_799_232_351_000);
        let weekly = QuotaWindow { name: "weekly".into(), used_percent: 61, resets_at };
        assert_eq!(found.windows, [weekly]);
        assert_eq!(codex(folder.path(), found.at), None);
    }
}
