/// A guard that is held while someone is looking at a pane's output or at the board. Meanwhile,
/// that output or board is updated more often.
pub struct View(Option<Box<dyn FnOnce() + Send + Sync>>);

impl View {
    /// A view that calls `end` when it is dropped.
    pub fn until(end: impl FnOnce() + Send + Sync + 'static) -> Self {
        Self(Some(Box::new(end)))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        if let Some(end) = self.0.take() {
            end();
        }
    }
}
