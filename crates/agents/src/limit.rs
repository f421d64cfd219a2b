//! Reads a usage limit, and when the limit ends, from an agent's error message. The only I/O is
//! looking up time zones.

use jiff::{
    SignedDuration, ToSpan, Zoned,
    civil::{Date, Time},
    tz::TimeZone,
};
use model::{Timestamp, Usage, UsageLimit};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// The usage limit that `error` reports, if any. `said_at` is when the agent printed the error.
pub fn reached(error: &str, said_at: Timestamp) -> Option<UsageLimit> {
    let lower = error.to_lowercase();
    let phrases =
        ["usage limit", "limit reached", "hit your", "out of extra usage", "paused until"];
    let is_limit =
        phrases.iter().any(|phrase| lower.contains(phrase)) && !lower.contains("context limit");
    is_limit.then(|| UsageLimit {
        reached: true,
        used_percent: None,
        resets_at: resets_at(error, said_at, TimeZone::system()),
    })
}

/// If the transcript has a limit that is used up, takes the end time from there, because that time
/// depends on no time zone.
pub fn with_exact_end(limit: UsageLimit, usage: &Usage, said_at: Timestamp) -> UsageLimit {
    let used_up = usage.limit.as_ref().filter(|known| known.used_percent >= Some(100));
    let exact = used_up.and_then(|known| known.resets_at).filter(|end| *end > said_at);
    UsageLimit { resets_at: exact.or(limit.resets_at), ..limit }
}

fn resets_at(error: &str, said_at: Timestamp, local: TimeZone) -> Option<Timestamp> {
    let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
    let lower = error.to_ascii_lowercase();
    let (at, phrase) = ["try again", "reset", "until"]
        .iter()
        .find_map(|phrase| Some((lower.rfind(phrase)?, phrase)))?;
    let named = error[at..].split(['(', ')']).nth(1).and_then(|name| TimeZone::get(name).ok());
    let now = jiff::Timestamp::from_millisecond(said_at.0.try_into().ok()?).ok()?;
    let when = lower[at + phrase.len()..].trim_start_matches('s').split('(').next()?;
    let then = match when.strip_prefix(" in ") {
        Some(span) => now.checked_add(duration(span)?).ok()?,
        None => next(when, &now.to_zoned(named.unwrap_or(local)))?.timestamp(),
    };
    Some(Timestamp(then.as_millisecond().try_into().ok()?))
}

/// Parses a duration such as `2 hours 5 minutes` or `3h 20m`.
fn duration(text: &str) -> Option<SignedDuration> {
    let parts = numbers(text).filter_map(|(count, unit)| {
        let seconds = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];
        Some(i64::from(count) * seconds.iter().find(|(letter, _)| unit.starts_with(*letter))?.1)
    });
    parts.reduce(|a, b| a + b).map(SignedDuration::from_secs)
}

/// The first moment from about `now` on that fits words such as `3pm`, `Mon 10:46` or
/// `Dec 27th, 2026 3:05 PM`.
fn next(words: &str, now: &Zoned) -> Option<Zoned> {
    let numbers: Vec<_> = numbers(words).collect();
    let starts_time =
        |(_, after): &(i16, &str)| [":", "am", "pm"].iter().any(|suffix| after.starts_with(suffix));
    let at = numbers.iter().position(starts_time)?;
    let (hour, after) = numbers[at];
    let (minute, after) = if after.starts_with(':') { *numbers.get(at + 1)? } else { (0, after) };
    let hour = match after.get(..2) {
        Some("am") => hour % 12,
        Some("pm") => hour % 12 + 12,
        _ => hour,
    };
    let time = Time::new(hour.try_into().ok()?, minute.try_into().ok()?, 0, 0).ok()?;
    let month = MONTHS.iter().position(|name| words.contains(name)).filter(|_| at > 0);
    let before = words.split(|c: char| c.is_ascii_digit()).next()?;
    let weekday = WEEKDAYS.iter().position(|name| before.contains(name));
    let is_that_day =
        |date: &Date| weekday.is_none_or(|day| date.weekday().to_monday_zero_offset() == day as i8);
    let dates: Vec<Date> = match month {
        Some(month) => {
            let day = numbers[0].0.try_into().ok()?;
            (0..2).flat_map(|years| Date::new(now.year() + years, month as i8 + 1, day)).collect()
        }
        None => now.date().series(1.day()).take(8).filter(is_that_day).collect(),
    };
    let moment = |date: Date| date.to_datetime(time).to_zoned(now.time_zone().clone()).ok();
    // The agent shows the time without seconds, so a time up to a minute ago still counts.
    let is_ahead = |then: &Zoned| then.duration_since(now).as_secs() > -60;
    dates.into_iter().filter_map(moment).find(is_ahead)
}

/// Each number in `text`, with the text that follows the number.
fn numbers(text: &str) -> impl Iterator<Item = (i16, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts =
        text.match_indices(is_digit).filter(move |(at, _)| !text[..*at].ends_with(is_digit));
    starts.filter_map(move |(at, _)| {
        let after = text[at..].trim_start_matches(is_digit);
        Some((text[at..text.len() - after.len()].parse().ok()?, after.trim_start()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transcripts_own_end_counts_only_for_a_limit_that_is_used_up() {
        let said_at = Timestamp(5000);
        for (percent, end, expected) in [(100, 9000, Some(9000)), (80, 9000, None), (100, 10, None)]
        {
            let (used_percent, resets_at) = (Some(percent), Some(Timestamp(end)));
            let limit = Some(UsageLimit { reached: false, used_percent, resets_at });
            let said = reached("You've hit your usage limit. Try again later.", said_at).unwrap();
            let found = with_exact_end(said, &Usage { limit, ..Usage::default() }, said_at);
            assert_eq!(found.resets_at, expected.map(Timestamp));
        }
    }

    #[test]
    fn the_end_of_a_limit_is_read_as_each_agent_words_it() {
        let said_at = Timestamp::try_from("2026-12-26T16:14:30Z".to_owned()).unwrap();
        for (error, expected) in [
            ("You’ve hit your usage limit. Try again at 6:14 PM.", Some("2026-12-26T18:14")),
            ("usage limit, or try\nagain at 10:46.", Some("2026-12-27T10:46")),
            ("try again at 4:14 PM.", Some("2026-12-26T16:14")),
            ("try again at Jan 2nd, 2027 12:05 AM.", Some("2027-01-02T00:05")),
            ("try again in 2 hours 5 minutes.", Some("2026-12-26T18:19")),
            ("You've hit your limit · resets 3pm (America/New_York)", Some("2026-12-26T20:00")),
            ("Weekly limit reached ∙ resets Dec 29, 10am", Some("2026-12-29T10:00")),
            ("You've hit your weekly limit · resets Mon 12:00am", Some("2026-12-28T00:00")),
            ("You've hit your weekly limit · resets Saturday at 9am", Some("2027-01-02T09:00")),
            ("paused until Dec 29, 10:40am", Some("2026-12-29T10:40")),
            ("You've hit your usage limit. Try again later.", None),
        ] {
            let found = resets_at(error, said_at, TimeZone::UTC).map(String::from);
            assert_eq!(found.as_ref().map(|time| &time[..16]), expected, "{error}");
        }
        assert_eq!(reached("API Error: 500", said_at), None);
    }
}
