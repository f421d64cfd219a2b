//! Makes buttons ignore a tap that was aimed at whatever stood there a moment before.

use std::time::Duration;

use leptos::prelude::*;

/// Longer than a finger takes to land and than a double tap, and shorter than reading a question.
pub const MOMENT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Guard {
    /// How many moments have yet to run out.
    raised: RwSignal<u32>,
    /// Whether the latest press began while it was up.
    early: RwSignal<bool>,
}

impl Guard {
    pub fn new() -> Self {
        Self { raised: RwSignal::new(0), early: RwSignal::new(false) }
    }

    /// Ignores taps for a moment from now.
    pub fn raise(self) {
        self.raised.try_update(|raised| *raised += 1);
        set_timeout(move || _ = self.raised.try_update(|raised| *raised -= 1), MOMENT);
    }

    pub fn is_up(self) -> bool {
        self.raised.get() > 0
    }

    /// Notes that a finger or a key has come down.
    pub fn press(self) {
        self.early.set(self.raised.get_untracked() > 0);
    }

    /// Whether a tap that ends now counts.
    pub fn allows(self) -> bool {
        !self.is_up() && !self.early.get()
    }
}
