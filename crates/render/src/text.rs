//! Two ways to put outside text in a template. Both add to the escaping that `maud` does.

use maud::{Markup, PreEscaped, html};

/// Text that the page's script must read back unchanged, such as a path in an attribute. A browser
/// turns a bare carriage return into a line feed, so each is written as a character reference.
pub fn exact(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('\r').enumerate() {
            @if index > 0 { (PreEscaped("&#13;")) }
            (part)
        }
    }
}

/// Text for a person to read. A character that would hide or reorder others is shown by its number.
pub fn readable(text: &str) -> Markup {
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
    use super::*;

    #[test]
    fn a_character_that_reorders_text_is_made_visible() {
        let html = readable("a\u{202e}sj.<b>\x1b\n").into_string();
        assert_eq!(html, "a⟨U+202E⟩sj.&lt;b&gt;⟨U+001B⟩\n");
    }

    #[test]
    fn an_attribute_keeps_its_quotes_and_carriage_returns() {
        let html = html! { p title=(exact("\"a\"\r\n")) {} }.into_string();
        assert_eq!(html, "<p title=\"&quot;a&quot;&#13;\n\"></p>");
    }
}
