//! Terminal styles as CSS. Output is dark in both themes, since programs pick their colours for one
//! background; any colour that would be hard to read on its own background is moved until it isn't.

use model::{Color, Style};

type Rgb = [u8; 3];

/// The default colours, which are `--terminal` and `--terminal-text` in the style sheet.
const BACKGROUND: Rgb = [0x0c, 0x0e, 0x12];
const FOREGROUND: Rgb = [0xd9, 0xdd, 0xe5];

const FIRST_SIXTEEN: [u32; 16] = [
    0x22262e, 0xf4777f, 0x6fd08c, 0xe9c46a, 0x74aef8, 0xc89bf5, 0x62cfd9, 0xc6cbd4, //
    0x7f8796, 0xff959b, 0x8fe3a7, 0xf6d98b, 0x97c3ff, 0xdab7ff, 0x8ae3eb, 0xffffff,
];

/// The least contrast that text may have. WCAG asks for 4.5, and the rest covers the error of
/// [`luminance`].
const CONTRAST: f32 = 5.0;

/// The declarations that draw `style`, each ending in a semicolon.
pub fn css(style: Style) -> String {
    let mut css = String::new();
    if style == Style::default() {
        return css;
    }
    let (text, ground) = colours(style);
    for (property, [r, g, b], default) in
        [("color", text, FOREGROUND), ("background", ground, BACKGROUND)]
    {
        if [r, g, b] != default {
            css += &format!("{property}:#{r:02x}{g:02x}{b:02x};");
        }
    }
    let attributes = [
        (Style::BOLD, "font-weight:700;"),
        (Style::ITALIC, "font-style:italic;"),
        (Style::UNDERLINE, "text-decoration:underline;"),
        (Style::STRIKE, "text-decoration:line-through;"),
        (Style::HIDDEN, "visibility:hidden;"),
    ];
    css.extend(attributes.iter().filter(|(flag, _)| style.has(*flag)).map(|(_, rule)| *rule));
    css
}

/// The colours of the text and of its ground.
fn colours(style: Style) -> (Rgb, Rgb) {
    let (mut text, mut ground) =
        (style.fg.map_or(FOREGROUND, rgb), style.bg.map_or(BACKGROUND, rgb));
    if style.has(Style::REVERSE) {
        (text, ground) = (ground, text);
    }
    if style.has(Style::DIM) {
        text = mix(text, ground, 4);
    }
    let (black, white) = ([0; 3], [255; 3]);
    let pole = if contrast(white, ground) > contrast(black, ground) { white } else { black };
    let mut steps = (0..10).map(|tenths| mix(text, pole, tenths));
    (steps.find(|text| contrast(*text, ground) >= CONTRAST).unwrap_or(pole), ground)
}

fn rgb(color: Color) -> Rgb {
    match color {
        Color::Rgb(rgb) => rgb,
        Color::Indexed(index @ ..16) => {
            let [_, r, g, b] = FIRST_SIXTEEN[usize::from(index)].to_be_bytes();
            [r, g, b]
        }
        Color::Indexed(index @ ..232) => [36, 6, 1]
            .map(|step| (index - 16) / step % 6)
            .map(|n| if n == 0 { 0 } else { 55 + 40 * n }),
        Color::Indexed(grey) => [8 + 10 * (grey - 232); 3],
    }
}

fn mix(from: Rgb, to: Rgb, tenths: u16) -> Rgb {
    [0, 1, 2].map(|i| ((u16::from(from[i]) * (10 - tenths) + u16::from(to[i]) * tenths) / 10) as u8)
}

fn contrast(a: Rgb, b: Rgb) -> f32 {
    let (a, b) = (luminance(a) + 0.05, luminance(b) + 0.05);
    a.max(b) / a.min(b)
}

/// A cubic stands in for sRGB's curve. The cubic is quick, and gives the same result on the server
/// and in the wasm.
fn luminance(rgb: Rgb) -> f32 {
    let [r, g, b] =
        rgb.map(|c| f32::from(c) / 255.0).map(|c| c * (c * (c * 0.305 + 0.682) + 0.013));
    0.2126 * r + 0.7152 * g + 0.0722 * b
}

#[cfg(test)]
mod tests {
    use super::*;

    /// WCAG's own formula.
    fn exact_luminance(rgb: Rgb) -> f64 {
        let linear =
            |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        let [r, g, b] = rgb.map(|c| linear(f64::from(c) / 255.0));
        0.2126 * r + 0.7152 * g + 0.0722 * b
    }

    #[test]
    fn every_pair_of_the_palette_is_legible() {
        let palette = || (0..=255).map(|index| Some(Color::Indexed(index))).chain([None]);
        for (fg, bg) in palette().flat_map(|fg| palette().map(move |bg| (fg, bg))) {
            let (text, ground) = colours(Style { fg, bg, attributes: Style::DIM });
            let (a, b) = (exact_luminance(text) + 0.05, exact_luminance(ground) + 0.05);
            assert!(a.max(b) / a.min(b) >= 4.5, "{fg:?} on {bg:?}");
        }
    }

    #[test]
    fn a_legible_colour_is_left_alone() {
        let style = Style { fg: Some(Color::Indexed(153)), bg: None, attributes: Style::BOLD };
        assert_eq!(css(style), "color:#afd7ff;font-weight:700;");
    }
}
