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

/// [`model::readable`] text, in a template.
pub fn readable(text: &str) -> Markup {
    exact(&model::readable(text))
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
