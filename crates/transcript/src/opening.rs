//! Shortens a text to what fits in a dashboard row.

/// The most characters of a request, an answer or a title that a dashboard row gets.
const OPENING_CHARS: usize = 240;

/// The start of `text`, on one line.
pub fn opening(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut opening = String::new();
    for word in words {
        // The text is cut between two words where possible, so that no part of a secret escapes
        // masking.
        if opening.chars().count() + word.chars().take(OPENING_CHARS).count() >= OPENING_CHARS {
            if opening.len() < OPENING_CHARS / 2 {
                opening.extend(word.chars().take(OPENING_CHARS / 2));
            }
            return opening.trim_end().to_owned() + "…";
        }
        opening.extend([word, " "]);
    }
    opening.trim_end().to_owned()
}
