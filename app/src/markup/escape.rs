/// For an attribute in double quotes, from which the browser must read back the very same text.
pub fn exact(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace('\r', "&#13;")
}

/// For a person to read. A character that would hide or reorder others is shown by its number.
pub fn text(text: &str) -> String {
    let deceives = |c: char| match c {
        '\n' | '\t' | '\r' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if deceives(c) { shown += &format!("⟨U+{:04X}⟩", u32::from(c)) } else { shown.push(c) }
    }
    exact(&shown)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_character_that_reorders_text_is_made_visible() {
        assert_eq!(super::text("a\u{202e}sj.<b>\x1b\n"), "a⟨U+202E⟩sj.&lt;b&gt;⟨U+001B⟩\n");
    }
}
