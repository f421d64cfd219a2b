//! Fits the app to what the on-screen keyboard leaves, which Safari tells only to `visualViewport`.

use leptos::prelude::window;
use web_sys::{Element, VisualViewport};

use super::listen;

/// Below this height in pixels, the pane's page leaves out its details.
const SHORT: i32 = 560;

/// `app` is the element that fills the screen.
pub fn start(app: &Element) {
    let Some(viewport) = window().visual_viewport() else { return };
    fit(app, &viewport);
    for name in ["resize", "scroll"] {
        let (app, visible) = (app.clone(), viewport.clone());
        listen(&viewport, name, move |_| fit(&app, &visible));
    }
}

fn fit(app: &Element, viewport: &VisualViewport) {
    let (top, height) = (viewport.offset_top() as i32, viewport.height().round() as i32);
    // A pinch shrinks the visual viewport too, and must not lay the page out again.
    let is_pinched = viewport.scale() > 1.01;
    _ = app.toggle_attribute_with_force("data-short", !is_pinched && height < SHORT);
    _ = match is_pinched {
        true => app.remove_attribute("style"),
        false => app.set_attribute("style", &format!("top:{top}px;height:{height}px")),
    };
}
