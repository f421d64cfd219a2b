//! Syntax colours, as classes that the style sheet fills in.

use std::{
    cell::{Cell, OnceCell},
    ops::Range,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use maud::{Markup, html};
use parking_lot::Mutex;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::text::readable;

/// The syntaxes, and when they were last asked for. They are loaded when code is shown, and a
/// language's rules when that language is first met.
static SYNTAXES: Mutex<Option<(Arc<SyntaxSet>, Instant)>> = Mutex::new(None);

/// How long unused syntaxes are kept. A few languages' rules outweigh all else in the server.
const SYNTAXES_LIFE: Duration = Duration::from_secs(45);

fn syntaxes() -> Arc<SyntaxSet> {
    let mut kept = SYNTAXES.lock();
    let loaded = kept.take().map_or_else(|| two_face::syntax::extra_newlines().into(), |old| old.0);
    kept.insert((loaded, Instant::now())).0.clone()
}

/// Frees the rules for colouring code, if no code has been shown for a while.
pub fn free_unused_syntaxes() {
    SYNTAXES.lock().take_if(|(_, used_at)| used_at.elapsed() > SYNTAXES_LIFE);
}

/// The CSS class of each kind of syntax scope. The first kind that matches is taken.
static CLASSES: LazyLock<Vec<(Scope, &str)>> = LazyLock::new(|| {
    let kinds = [
        ("comment", "comment"),
        ("constant support.constant entity.other.attribute-name markup.raw", "constant"),
        ("string", "string"),
        ("keyword storage variable.language markup.heading", "keyword"),
        ("entity.name.function support.function variable.function", "function"),
        ("entity.name entity.other.inherited-class support.type support.class", "type"),
    ];
    let scopes = |(names, class): (&'static str, _)| {
        names.split(' ').filter_map(move |name| Some((Scope::new(name).ok()?, class)))
    };
    kinds.into_iter().flat_map(scopes).collect()
});

/// A longer line is data or minified, and could take the parser very long.
pub const LONGEST_LINE: usize = 600;

/// Loading a language slows down its first lines, so the clock starts after this many lines.
const FREE_LINES: usize = 60;
const PAGE_TIME: Duration = Duration::from_millis(1200);

/// The time that one page may spend on colours. Code after that time has no colours.
#[derive(Default)]
pub struct Budget {
    lines: Cell<usize>,
    started: OnceCell<Instant>,
}

impl Budget {
    fn allows_line(&self) -> bool {
        self.lines.set(self.lines.get() + 1);
        self.lines.get() <= FREE_LINES
            || self.started.get_or_init(Instant::now).elapsed() < PAGE_TIME
    }
}

/// Colours consecutive lines of one text.
pub struct Highlighter<'a> {
    /// The syntaxes, and the parser's state at the start of a text.
    syntax: Option<(Arc<SyntaxSet>, ParseState)>,
    state: Option<(ParseState, ScopeStack)>,
    budget: &'a Budget,
}

impl<'a> Highlighter<'a> {
    /// `name` is a file's path, or a language as a code fence names it. An empty or unknown name
    /// gives no colours.
    pub fn new(name: &str, budget: &'a Budget) -> Self {
        let file = name.rsplit('/').next().unwrap_or_default();
        let names = [file, file.rsplit('.').next().unwrap_or_default()];
        let find = |name: &str| {
            let syntaxes = syntaxes();
            let start =
                ParseState::new(syntaxes.find_syntax_by_token(&name.replace("shell", "sh"))?);
            Some((syntaxes, start))
        };
        let syntax = names.into_iter().filter(|name| !name.is_empty()).find_map(find);
        Self { syntax, state: None, budget }
    }

    /// Resets the parser, for when the next line does not follow the last one in the file.
    pub fn restart(&mut self) {
        self.state = None;
    }

    /// The next line as HTML, with the `changed` parts of it marked.
    pub fn line(&mut self, line: &str, changed: &[Range<usize>]) -> Markup {
        let classes = self.classes(line).unwrap_or_default();
        if classes.is_empty() && changed.is_empty() {
            return readable(line);
        }
        let look = |at: usize| {
            let class =
                classes.iter().rfind(|(start, _)| *start <= at).and_then(|(_, class)| *class);
            (class, changed.iter().any(|range| range.contains(&at)))
        };
        let looks: Vec<_> = line.char_indices().map(|(at, c)| (look(at), c)).collect();
        html! {
            @for run in looks.chunk_by(|a, b| a.0 == b.0) {
                @let (class, is_changed) = run[0].0;
                @let code = readable(&String::from_iter(run.iter().map(|(_, c)| c)));
                @let code = match class {
                    Some(class) => html! { span class={ "syntax-" (class) } { (code) } },
                    None => code,
                };
                @if is_changed { mark { (code) } } @else { (code) }
            }
        }
    }

    /// Where in the line each class starts.
    fn classes(&mut self, line: &str) -> Option<Vec<(usize, Option<&'static str>)>> {
        let ((syntaxes, start), state) = (self.syntax.as_ref()?, self.state.take());
        if line.len() > LONGEST_LINE || !self.budget.allows_line() {
            return None;
        }
        let (mut parser, mut stack) = state.unwrap_or_else(|| (start.clone(), ScopeStack::new()));
        let mut classes = vec![(0, class_of(&stack))];
        for (at, operation) in parser.parse_line(&format!("{line}\n"), syntaxes).ok()? {
            stack.apply(&operation).ok()?;
            classes.push((at, class_of(&stack)));
        }
        self.state = Some((parser, stack));
        Some(classes)
    }
}

fn class_of(stack: &ScopeStack) -> Option<&'static str> {
    let of_scope = |scope: &Scope| CLASSES.iter().find(|(kind, _)| kind.is_prefix_of(*scope));
    stack.as_slice().iter().rev().find_map(of_scope).map(|(_, class)| *class)
}

/// A block of code, for a `pre`.
pub fn block(name: &str, code: &str, budget: &Budget) -> Markup {
    let mut highlighter = Highlighter::new(name, budget);
    html! {
        @for (index, line) in code.split('\n').enumerate() {
            @if index > 0 { "\n" }
            (highlighter.line(line, &[]))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_keeps_its_colour_over_lines_and_an_unknown_language_has_none() {
        let (code, budget) = ("/* a\n<b> */ c", Budget::default());
        let html = block("src/cart.rs", code, &budget).into_string();
        assert!(html.ends_with("\n<span class=\"syntax-comment\">&lt;b&gt; */</span> c"), "{html}");
        assert_eq!(block("unheard-of", code, &budget).into_string(), "/* a\n&lt;b&gt; */ c");
    }
}
