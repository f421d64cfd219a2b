//! Counts and ages, worded the same way on pages and in the output of commands.

use crate::Timestamp;

/// A count with its noun, such as `1 file` or `3 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The time since `then`, in its largest unit. Seconds are not shown, because the page would then
/// change all the time.
pub fn age(now: Timestamp, then: Timestamp) -> String {
    match now.since(then).as_secs() / 60 {
        0 => "now".into(),
        minutes @ ..60 => format!("{minutes}m"),
        minutes @ ..2880 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

/// [`age`] as a phrase, such as "5m ago".
pub fn ago(now: Timestamp, then: Timestamp) -> String {
    match age(now, then) {
        age if age == "now" => "just now".into(),
        age => format!("{age} ago"),
    }
}

/// The letters and digits of `text`, which stay the same however a screen wraps or marks the text.
pub fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

/// Outside text for a person to read. A character that would hide or reorder others is shown by its
/// number.
pub fn readable(text: &str) -> String {
    let deceives = |c: char| match c {
        '\n' | '\t' | '\r' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if deceives(c) { shown += &format!("⟨U+{:04X}⟩", u32::from(c)) } else { shown.push(c) }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_is_given_in_its_largest_unit() {
        let after = |seconds: u64| age(Timestamp(seconds * 1000), Timestamp(0));
        let ages = [59, 60, 3599, 3600, 47 * 3600, 48 * 3600].map(after);
        assert_eq!(ages, ["now", "1m", "59m", "1h", "47h", "2d"]);
        assert_eq!(age(Timestamp(0), Timestamp(90_000)), "now");
    }
}
