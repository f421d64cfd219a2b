//! Writes a command so that a shell reads back exactly its words.

/// The shells differ only in how a control character is written. A control character that was typed
/// unescaped would act as a key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    /// bash, zsh and ksh, which have `$'\x09'`.
    Bash,
    Fish,
    Posix,
}

impl Shell {
    pub fn named(program: &str) -> Self {
        match program {
            "bash" | "zsh" | "ksh" | "mksh" => Self::Bash,
            "fish" => Self::Fish,
            _ => Self::Posix,
        }
    }

    /// The line to type, without its Enter.
    pub fn line(self, words: &[String]) -> String {
        words.iter().map(|word| self.quote(word)).collect::<Vec<_>>().join(" ")
    }

    fn quote(self, word: &str) -> String {
        // A bare word keeps the user's alias for `claude` working. zsh expands a leading `=`.
        let bare = |c: char| c.is_ascii_alphanumeric() || "_-./:,+@=".contains(c);
        if word.chars().all(bare) && !word.starts_with('=') {
            return if word.is_empty() { "''" } else { word }.to_owned();
        }
        let (mut line, mut open) = (String::new(), false);
        for c in word.chars() {
            let escape = self.escape(c);
            if open == escape.is_some() {
                line.push('\'');
                open = !open;
            }
            line += &escape.unwrap_or_else(|| c.to_string());
        }
        line + if open { "'" } else { "" }
    }

    /// How `c` is written outside quotes, if it is not safe inside quotes.
    fn escape(self, c: char) -> Option<String> {
        let code = u32::from(c);
        match (self, c) {
            // Inside quotes, fish still interprets a backslash, and csh an exclamation mark.
            (_, '\'' | '\\' | '!') => Some(format!("\\{c}")),
            _ if !c.is_ascii_control() => None,
            (Self::Bash, _) => Some(format!("$'\\x{code:02x}'")),
            (Self::Fish, _) => Some(format!("\\x{code:02x}")),
            // A command substitution would drop a line break, so the line break stays inside the
            // quotes.
            (Self::Posix, '\n') => None,
            (Self::Posix, _) => Some(format!("\"$(printf '\\{code:03o}')\"")),
        }
    }
}
