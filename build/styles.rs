//! Makes one style sheet of `style/`.

use std::fs;

use anyhow::{Context, Result};

/// The width and height of each icon in `icons.svg`.
const SIZE: usize = 20;

pub fn build() -> Result<String> {
    let mut sheet =
        icons(&fs::read_to_string("style/icons.svg")?).context("icons.svg is broken")?;
    for (_, css) in crate::read_folder("style")?.iter().filter(|(name, _)| name.ends_with(".css")) {
        let parts = str::from_utf8(css)?.split("/*");
        sheet.extend(parts.map(|part| part.split_once("*/").map_or(part, |(_, rules)| rules)));
    }
    Ok(sheet)
}

/// Stacks the icons, each a `<g id>` on a line, into one picture: a browser builds a whole document
/// for every SVG before it draws the page.
fn icons(svg: &str) -> Option<String> {
    let lines: Vec<&str> = svg.lines().map(str::trim).collect();
    let [opening, icons @ .., closing] = &lines[..] else { return None };
    let height = SIZE * icons.len();
    let mut picture = opening.replace(&format!("{SIZE} {SIZE}"), &format!("{SIZE} {height}"));
    let (mut places, mut rules) = (String::new(), String::new());
    for (index, icon) in icons.iter().enumerate() {
        let (name, rest) = icon.strip_prefix("<g id=\"")?.split_once('"')?;
        picture += &format!("<g transform=\"translate(0 {})\"{rest}", SIZE * index);
        places += &format!("--icon-{name}:calc({index}00%/{});", icons.len() - 1);
        rules += &format!("[data-icon={name}]{{--icon:var(--icon-{name})}}");
    }
    Some(format!(":root{{{places}--icons:url('data:image/svg+xml,{picture}{closing}')}}{rules}\n"))
}
