//! The detector against recorded screens, and variations of them.

mod fixtures;
mod score;
