//! Makes every control that acts ignore a tap for a moment after it has appeared, moved or been
//! uncovered. That tap was aimed at whatever stood there before.
//!
//! One guard watches the whole document, so a new control needs to do nothing to be covered.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use web_sys::{
    AddEventListenerOptions, Element, Event, KeyboardEvent, MutationObserver, MutationObserverInit,
    js_sys::{Object, Reflect},
};

use super::{after, before_paint, closest, now, script::call_method};

/// How long a control ignores taps. It is longer than a finger takes to land and than a double tap,
/// and shorter than reading a question.
pub const GUARD_TIME: Duration = Duration::from_millis(500);

/// The buttons that submit an action. Any other control that acts says so with `data-acts`.
const CONTROLS: &str = "form[method=post] button:not([type=button]), [data-acts]";

/// What is drawn over the page, and may hide a control from the eye.
const OVERLAYS: &str = "dialog[open], :popover-open, [data-overlay]:not(:empty)";

/// The events after which the layout may differ although the DOM does not. A popover's `toggle`
/// may come some frames after it has opened, so its `beforetoggle` counts too.
const LAYOUT_EVENTS: [&str; 6] = ["resize", "scroll", "beforetoggle", "toggle", "focusin", "input"];

/// A shift of this many pixels leaves the same control under a finger.
const TOLERANCE: f64 = 4.0;

/// Where a control stands, in the viewport's pixels.
#[derive(Clone, Copy, Default)]
struct Position {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
    /// How far the elements around the control are scrolled down, and how far they can be.
    scrolled: f64,
    scroll_limit: f64,
    /// How far the elements around the control are scrolled sideways.
    panned: f64,
    covered: bool,
}

impl Position {
    /// `None` if the element is not shown.
    fn of(element: &Element) -> Option<Self> {
        let options = Object::new();
        _ = Reflect::set(&options, &"visibilityProperty".into(), &JsValue::TRUE);
        if call_method(element, "checkVisibility", &options) == Some(JsValue::FALSE) {
            return None;
        }
        let rect = Some(element.get_bounding_client_rect()).filter(|rect| rect.width() > 0.0)?;
        let (left, top, right, bottom) = (rect.left(), rect.top(), rect.right(), rect.bottom());
        let mut position = Self { left, top, right, bottom, ..Self::default() };
        for parent in
            std::iter::successors(element.parent_element(), |child| child.parent_element())
        {
            position.scrolled += f64::from(parent.scroll_top());
            position.scroll_limit += f64::from(parent.scroll_height() - parent.client_height());
            position.panned += f64::from(parent.scroll_left());
        }
        Some(position)
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.left < other.right && other.left < self.right)
            && (self.top < other.bottom && other.top < self.bottom)
    }

    /// Whether the control has moved or been uncovered by anything but the person's own scrolling.
    fn has_jumped_from(&self, before: &Self) -> bool {
        let is_shifted = |across: f64, down: f64| {
            let sideways = [self.left - before.left, self.right - before.right];
            let upright = [self.top - before.top, self.bottom - before.bottom];
            sideways.iter().any(|shift| (shift + across).abs() > TOLERANCE)
                || upright.iter().any(|shift| (shift + down).abs() > TOLERANCE)
        };
        // When content shrinks, the browser scrolls back by itself. That part of the scrolling
        // counts as a jump.
        let scrolled = self.scrolled - before.scrolled.min(self.scroll_limit);
        let moved = is_shifted(0.0, 0.0) && is_shifted(self.panned - before.panned, scrolled);
        moved || (before.covered && !self.covered)
    }
}

/// A control that is shown.
struct Control {
    element: Element,
    position: Position,
    /// When the control starts to take taps, by the browser's clock.
    ready_at: u64,
}

#[derive(Default)]
struct TapGuard {
    controls: RefCell<Vec<Control>>,
    /// When the current press of a finger or a key began.
    pressed_at: Cell<Option<u64>>,
    measurement_due: Cell<bool>,
}

/// Starts the guard, which runs for as long as the document is open.
pub fn start() {
    let guard = Rc::new(TapGuard::default());
    // The controls that the server rendered are ready at once. They have been on screen already,
    // under the style sheet's own guard.
    guard.measure(Duration::ZERO);
    if let Some(root) = document().document_element() {
        after(GUARD_TIME, move || _ = root.set_attribute("data-tap-guard", ""));
    }

    let on = |name: &str, handler: fn(&Rc<TapGuard>, &Event)| {
        let guard = guard.clone();
        let handler = Closure::<dyn Fn(Event)>::new(move |event| handler(&guard, &event));
        let options = AddEventListenerOptions::new();
        options.set_capture(true);
        _ = window().add_event_listener_with_callback_and_add_event_listener_options(
            name,
            handler.into_js_value().unchecked_ref(),
            &options,
        );
    };
    for name in LAYOUT_EVENTS {
        on(name, |guard, _| guard.measure_before_paint());
    }
    on("pointerdown", |guard, _| guard.pressed_at.set(Some(now())));
    on("pointercancel", |guard, _| guard.pressed_at.set(None));
    on("keydown", |guard, event| {
        if !event.dyn_ref().is_some_and(KeyboardEvent::repeat) {
            guard.pressed_at.set(Some(now()));
        }
    });
    on("click", TapGuard::check_click);

    let on_change = Closure::<dyn Fn()>::new(move || guard.measure_before_paint());
    if let Ok(observer) = MutationObserver::new(on_change.into_js_value().unchecked_ref()) {
        let options = MutationObserverInit::new();
        options.set_subtree(true);
        options.set_child_list(true);
        options.set_attributes(true);
        options.set_character_data(true);
        _ = observer.observe_with_options(&document(), &options);
    }
}

impl TapGuard {
    /// Cancels a click unless its control was ready when the press began, and has stayed put since.
    /// Enter in a text field clicks its form's button, and so comes here too.
    fn check_click(self: &Rc<Self>, click: &Event) {
        let Some(target) = closest(click, CONTROLS) else { return };
        let pressed_at = self.pressed_at.get().filter(|_| click.is_trusted()).unwrap_or_else(now);
        self.measure(GUARD_TIME);
        let is_ready =
            |control: &Control| control.element == *target && control.ready_at <= pressed_at;
        if !self.controls.borrow().iter().any(is_ready) {
            click.prevent_default();
            click.stop_propagation();
        }
    }

    fn measure_before_paint(self: &Rc<Self>) {
        if !self.measurement_due.replace(true) {
            let guard = self.clone();
            before_paint(move || {
                guard.measurement_due.set(false);
                guard.measure(GUARD_TIME);
            });
        }
    }

    /// Finds where each control is now. A control that has appeared or moved is dimmed, and becomes
    /// ready after `wait`.
    fn measure(self: &Rc<Self>, wait: Duration) {
        let (overlays, earlier, now) = (shown(OVERLAYS), self.controls.take(), now());
        let track = |(element, mut position): (Element, Position)| {
            position.covered = overlays.iter().any(|(overlay, area)| {
                area.overlaps(&position) && !overlay.contains(Some(&element))
            });
            let before = earlier.iter().find(|before| before.element == element);
            let ready_at = match before.filter(|before| !position.has_jumped_from(&before.position))
            {
                Some(before) => before.ready_at,
                None if wait.is_zero() => 0,
                None => now + wait.as_millis() as u64,
            };
            Control { element, position, ready_at }
        };
        let controls: Vec<Control> = shown(CONTROLS).into_iter().map(track).collect();
        for gone in earlier.iter().filter(|control| control.element.has_attribute("aria-disabled"))
        {
            if !controls.iter().any(|control| control.element == gone.element) {
                dim(&gone.element, false);
            }
        }
        for control in &controls {
            dim(&control.element, control.ready_at > now);
        }
        let next_ready =
            controls.iter().map(|control| control.ready_at).filter(|at| *at > now).min();
        self.controls.replace(controls);
        if let Some(ready_at) = next_ready {
            let guard = self.clone();
            after(Duration::from_millis(ready_at - now), move || guard.measure_before_paint());
        }
    }
}

/// The elements that match `selector` and are shown.
fn shown(selector: &str) -> Vec<(Element, Position)> {
    let Ok(all) = document().query_selector_all(selector) else { return Vec::new() };
    let elements = (0..all.length()).filter_map(|index| all.get(index));
    let measure = |element: Element| Position::of(&element).map(|position| (element, position));
    elements.map(JsCast::unchecked_into).filter_map(measure).collect()
}

/// Dims a control or restores it. Only an attribute that differs is written, since every change to
/// the DOM leads to another measurement.
fn dim(control: &Element, dimmed: bool) {
    _ = match (dimmed, control.has_attribute("aria-disabled")) {
        (true, false) => control.set_attribute("aria-disabled", "true"),
        (false, true) => control.remove_attribute("aria-disabled"),
        _ => Ok(()),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(top: f64, scrolled: f64, scroll_limit: f64) -> Position {
        let (right, bottom) = (100.0, top + 44.0);
        Position { top, right, bottom, scrolled, scroll_limit, ..Position::default() }
    }

    #[test]
    fn only_a_move_that_the_person_did_not_make_is_a_jump() {
        let before = at(300.0, 200.0, 200.0);
        let has_jumped = |now: Position| now.has_jumped_from(&before);
        assert!(!has_jumped(at(302.0, 200.0, 200.0)), "it barely moved");
        assert!(!has_jumped(at(400.0, 100.0, 200.0)), "the person scrolled");
        assert!(!has_jumped(at(300.0, 100.0, 200.0)), "it sticks to the viewport");
        assert!(has_jumped(at(348.0, 200.0, 200.0)), "something pushed it");
        assert!(has_jumped(at(400.0, 100.0, 100.0)), "the list shrank below it");
        assert!(before.has_jumped_from(&Position { covered: true, ..before }), "it was uncovered");
    }
}
