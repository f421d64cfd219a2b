//! Tells the selected option from the others by its style.

use model::{Color, Style};

use crate::page::{is_muted, is_red, is_vivid};

/// The index of the style that stands out. A wrong guess would choose the wrong option, so this
/// returns `None` if the signs disagree.
pub(crate) fn selected(styles: &[Style]) -> Option<usize> {
    let only = |test: &dyn Fn(Style) -> bool| {
        let mut found = (0..styles.len()).filter(|at| test(styles[*at]));
        found.next().filter(|_| found.next().is_none() && styles.len() > 1)
    };
    if let Some(reversed) = only(&|style| style.has(Style::REVERSE)) {
        return Some(reversed);
    }
    let shared = |bg: Option<Color>| styles.iter().filter(|style| style.bg == bg).count();
    let all_but_one_alike =
        styles.len() > 2 && styles.iter().any(|style| shared(style.bg) + 1 == styles.len());
    let signs = [
        only(&|style| all_but_one_alike && shared(style.bg) == 1),
        only(&|style| style.bg.is_some_and(is_vivid)),
        only(&|style| style.bg.is_some()),
        only(&|style| style.has(Style::BOLD)),
        only(&|style| style.has(Style::UNDERLINE)),
    ];
    let mut signs = signs.into_iter().flatten();
    match signs.next() {
        Some(first) => signs.all(|other| other == first).then_some(first),
        // Red may only mean that an option is dangerous.
        None => only(&|style| !is_muted(style)).or_else(|| {
            let alike =
                styles.iter().filter(|style| style.fg.is_none()).count() + 1 == styles.len();
            only(&|style| alike && style.fg.is_some() && !is_red(style))
        }),
    }
}

/// The most common style among `glyphs`. A hotkey's letter may differ from the rest of a label.
pub(super) fn usual(glyphs: impl Iterator<Item = (char, Style)>) -> Style {
    let styles: Vec<Style> = glyphs.map(|(_, style)| style).collect();
    let count = |style: &&Style| styles.iter().filter(|other| other == style).count();
    styles.iter().max_by_key(count).copied().unwrap_or_default()
}
