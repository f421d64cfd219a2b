//! Fits the app to what the on-screen keyboard leaves, which Safari tells only to `visualViewport`.

use leptos::prelude::window;

use super::{find, listen};

pub fn start() {
    if let Some(viewport) = window().visual_viewport() {
        listen(&viewport, "resize", |_| _ = fit());
        listen(&viewport, "scroll", |_| _ = fit());
        fit();
    }
}

fn fit() -> Option<()> {
    let (viewport, app) = (window().visual_viewport()?, find("#app")?);
    // A pinch shrinks the visual viewport too, and must not lay the page out again.
    if viewport.scale() > 1.01 {
        return app.remove_attribute("style").ok();
    }
    let (top, height) = (viewport.offset_top() as i32, viewport.height().round() as i32);
    app.set_attribute("style", &format!("top:{top}px;height:{height}px")).ok()
}
