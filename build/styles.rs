//! Makes one style sheet of `style/`.

use std::fs;

use anyhow::{Context, Result};

pub fn build() -> Result<String> {
    let mut sheet =
        icons(&fs::read_to_string("style/icons.svg")?).context("icons.svg is broken")?;
    for (_, css) in crate::read_folder("style")?.iter().filter(|(name, _)| name.ends_with(".css")) {
        let parts = str::from_utf8(css)?.split("/*");
        sheet.extend(parts.map(|part| part.split_once("*/").map_or(part, |(_, rules)| rules)));
    }
    Ok(sheet)
}

/// Makes a picture of each icon, which is a `<g id>` on one line of the file. The icons can't share
/// one picture: WebKit would draw parts of the neighbours too.
fn icons(svg: &str) -> Option<String> {
    let lines: Vec<&str> = svg.lines().map(str::trim).collect();
    let [opening, icons @ .., closing] = &lines[..] else { return None };
    let (mut pictures, mut rules) = (String::new(), String::new());
    for icon in icons {
        let (name, rest) = icon.strip_prefix("<g id=\"")?.split_once('"')?;
        pictures += &format!("--icon-{name}:url('data:image/svg+xml,{opening}<g{rest}{closing}');");
        rules += &format!("[data-icon={name}]{{--icon:var(--icon-{name})}}");
    }
    Some(format!(":root{{{pictures}}}{rules}\n"))
}
