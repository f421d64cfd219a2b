//! Finds the calls of tools in the JavaScript that Codex's model writes.
//!
//! Nothing is run. An argument is known as far as it is written out, in place or in a variable.

use std::{collections::HashMap, iter::Peekable, str::Chars};

use serde_json::{Map, Value};

/// Longer than any script that a model writes in one go. A longer script is not read.
const SCRIPT_BYTES: usize = 512 * 1024;
/// The most calls that are read from one script.
const CALLS: usize = 32;
/// How deeply an argument's lists and objects are read.
const DEPTH: usize = 8;
/// The most bytes that are copied out of variables, so that a short script stays small.
const COPIED_BYTES: usize = 2 * SCRIPT_BYTES;

pub struct ToolUse {
    pub tool: String,
    /// Null stands for each part that the script works out as it runs.
    pub argument: Value,
    /// How many `await`s come before the call. Calls with the same number run at the same time.
    pub round: usize,
    /// Whether the call comes after a condition, so that the script may skip the call.
    pub is_optional: bool,
    /// Whether the call comes after the start of a loop or a function, so that it may be repeated.
    pub may_repeat: bool,
}

#[derive(PartialEq)]
enum Token {
    Word(String),
    Text(String),
    /// A template that has expressions in it, or a regular expression.
    Computed,
    Sign(char),
}

/// The calls in the order in which they are written.
pub fn tool_uses(script: &str) -> Vec<ToolUse> {
    use Token::{Sign, Word};

    let tokens = if script.len() <= SCRIPT_BYTES { tokens(script) } else { Vec::new() };
    let mut reader = Reader { variables: HashMap::new(), allowance: COPIED_BYTES };
    let (mut uses, mut round, mut is_optional, mut may_repeat) = (Vec::new(), 0, false, false);
    for at in 0..tokens.len() {
        match &tokens[at..] {
            _ if uses.len() == CALLS => break,
            [Word(tools), Sign('.'), Word(tool), Sign('('), rest @ ..] if tools == "tools" => {
                let argument = reader.value(&mut &*rest, DEPTH);
                uses.push(ToolUse { tool: tool.clone(), argument, round, is_optional, may_repeat });
            }
            [Word(keyword), Word(name), Sign('='), rest @ ..] if keyword == "const" => {
                let value = reader.literal(&mut &*rest, DEPTH);
                reader.variables.insert(name, value);
            }
            [Sign('&' | '|' | '?'), Word(word), ..] if word == "await" => is_optional = true,
            [Sign('='), Sign('>'), ..] => may_repeat = true,
            [Word(word), ..] => match word.as_str() {
                "await" => round += 1,
                "if" | "switch" | "catch" => is_optional = true,
                "for" | "while" | "function" => may_repeat = true,
                _ => {}
            },
            _ => {}
        }
    }
    uses
}

struct Reader<'a> {
    variables: HashMap<&'a str, Value>,
    /// How much more may be read and copied. Each token costs one.
    allowance: usize,
}

impl Reader<'_> {
    /// Reads a value, and goes on to the comma or the closing bracket after it.
    fn value(&mut self, tokens: &mut &[Token], depth: usize) -> Value {
        let (value, mut open) = (self.literal(tokens, depth), 0);
        while let [token, rest @ ..] = *tokens {
            match token {
                Token::Sign(',' | ')' | ']' | '}') if open == 0 => break,
                Token::Sign('(' | '[' | '{') => open += 1,
                Token::Sign(')' | ']' | '}') => open -= 1,
                _ => {}
            }
            *tokens = if self.spend(1) { rest } else { &[] };
        }
        value
    }

    /// Reads a value that is written out. The value is null if an operator or a method follows.
    fn literal(&mut self, tokens: &mut &[Token], depth: usize) -> Value {
        use Token::{Sign, Text, Word};

        let (value, rest) = match *tokens {
            _ if depth == 0 || !self.spend(1) => return Value::Null,
            [Text(text), rest @ ..] => (text.as_str().into(), rest),
            [Word(word), rest @ ..] => (self.named(word), rest),
            [Sign(bracket @ ('[' | '{')), rest @ ..] => {
                let mut rest = rest;
                (self.parts(*bracket == '[', &mut rest, depth - 1), rest)
            }
            _ => return Value::Null,
        };
        *tokens = rest;
        match rest.first() {
            None | Some(Word(_) | Sign(',' | ';' | ')' | ']' | '}')) => value,
            _ => Value::Null,
        }
    }

    /// Reads the items of a list or the fields of an object, and the closing bracket.
    fn parts(&mut self, is_list: bool, tokens: &mut &[Token], depth: usize) -> Value {
        use Token::{Sign, Text, Word};

        let (mut items, mut fields) = (Vec::new(), Map::new());
        loop {
            match *tokens {
                [] | [Sign(']' | '}'), ..] => {}
                _ if is_list => items.push(self.value(tokens, depth)),
                [Word(key) | Text(key), Sign(':'), rest @ ..] => {
                    *tokens = rest;
                    fields.insert(key.clone(), self.value(tokens, depth));
                }
                [Word(key), ..] => _ = fields.insert(key.clone(), self.value(tokens, depth)),
                _ => _ = self.value(tokens, depth),
            }
            if tokens.split_off_first() != Some(&Sign(',')) {
                return if is_list { items.into() } else { fields.into() };
            }
        }
    }

    /// The value of a variable, a number, `true` or `false`.
    fn named(&mut self, word: &str) -> Value {
        match self.variables.get(word).filter(|_| self.allowance > 0).cloned() {
            Some(value) if self.spend(value.to_string().len()) => value,
            _ => serde_json::from_str(word).unwrap_or_default(),
        }
    }

    fn spend(&mut self, cost: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(cost);
        self.allowance > 0
    }
}

/// The script's tokens, without its comments.
fn tokens(script: &str) -> Vec<Token> {
    let is_in_word = |c: &char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let (mut chars, mut tokens) = (script.chars().peekable(), Vec::new());
    while let Some(first) = chars.next() {
        let expects_value = matches!(tokens.last(), Some(Token::Sign(c)) if !")]}".contains(*c));
        match (first, chars.peek()) {
            ('/', Some('/')) => _ = chars.find(|c| *c == '\n'),
            ('/', Some('*')) => {
                while chars.find(|c| *c == '*').is_some() && chars.next_if_eq(&'/').is_none() {}
            }
            ('/', _) if expects_value => {
                quoted(&mut chars, '/', true);
                tokens.push(Token::Computed);
            }
            ('"' | '\'' | '`', _) => {
                let is_raw = matches!(&tokens[..], [.., Token::Word(_), Token::Sign('.'),
                    Token::Word(tag)] if tag == "raw");
                tokens.truncate(tokens.len() - if is_raw { 3 } else { 0 });
                tokens.push(quoted(&mut chars, first, is_raw).map_or(Token::Computed, Token::Text));
            }
            _ if is_in_word(&first) => {
                let rest = std::iter::from_fn(|| chars.next_if(is_in_word));
                tokens.push(Token::Word([first].into_iter().chain(rest).collect()));
            }
            _ if first.is_whitespace() => {}
            _ => tokens.push(Token::Sign(first)),
        }
    }
    tokens
}

/// Reads up to the closing `quote`. Returns `None` for a template that has expressions in it.
fn quoted(chars: &mut Peekable<Chars>, quote: char, is_raw: bool) -> Option<String> {
    let (mut units, mut is_computed) = (Vec::new(), false);
    while let Some(next) = chars.next().filter(|next| *next != quote) {
        is_computed |= quote == '`' && next == '$' && chars.peek() == Some(&'{');
        let escaped = if next == '\\' { chars.next() } else { None };
        let meant = match escaped {
            None => next,
            Some(other) if is_raw => {
                units.push(u16::from(b'\\'));
                other
            }
            Some('\n') => continue,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(form @ ('u' | 'x')) => {
                let digits: String = match chars.next_if_eq(&'{') {
                    Some(_) => chars.take_while(|c| *c != '}').collect(),
                    None => chars.take(if form == 'u' { 4 } else { 2 }).collect(),
                };
                let code = u32::from_str_radix(&digits, 16).unwrap_or(0xFFFD);
                let Some(whole) = char::from_u32(code) else {
                    // Half of a surrogate pair is no character by itself.
                    units.push(code as u16);
                    continue;
                };
                whole
            }
            Some(other) => other,
        };
        units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
    }
    (!is_computed).then(|| String::from_utf16_lossy(&units))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(script: &str) -> Value {
        tool_uses(script).into_iter().map(|found| json!([found.tool, found.argument])).collect()
    }

    #[test]
    fn an_argument_is_known_as_far_as_it_is_written_out() {
        for (script, expected) in [
            (
                r#"await tools.a({cmd: 'it\'s\n\u00e9\ud83d\ude00', "n": 5, list: [true, "x",],})"#,
                json!([["a", {"cmd": "it's\né😀", "n": 5, "list": [true, "x"]}]]),
            ),
            (
                "const cmd = `a\nb`\nconst more = {cmd}; tools.a(more); tools.b({...more, cmd})",
                json!([["a", {"cmd": "a\nb"}], ["b", {"cmd": "a\nb"}]]),
            ),
            (r"tools.a(String.raw`\n\``)", json!([["a", r"\n\`"]])),
            (
                "tools.a({cmd: `ls ${dir}`, b: 'x' + y, c: ['x'].join(f(1, 2)), d: 'known'})",
                json!([["a", {"cmd": null, "b": null, "c": null, "d": "known"}]]),
            ),
            ("let cmd = 'a'; cmd += 'b'; tools.a(cmd)", json!([["a", null]])),
            (
                "// tools.a()\n/* tools.b() **/ text('tools.c()'.split(/\\/'/)); tools.d(1 / 2)",
                json!([["d", null]]),
            ),
            ("tools.a({cmd: 'cut off", json!([["a", {"cmd": "cut off"}]])),
        ] {
            assert_eq!(read(script), expected, "{script}");
        }
    }

    #[test]
    fn a_script_that_nests_or_doubles_without_end_is_read_in_bounded_space() {
        assert_eq!(tool_uses(&format!("tools.a({}", "[{a:".repeat(100_000))).len(), 1);
        assert_eq!(tool_uses(&"const a = [".repeat(40_000)).len(), 0);
        let doubling = format!("const a = 'x'; {} tools.a(a)", "const a = [a, a];".repeat(200));
        assert!(read(&doubling).to_string().len() < 2 * COPIED_BYTES);
    }
}
