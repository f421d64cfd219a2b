/// While this is held, a pane's output is kept live: it is captured at once when it changes, and
/// with its history.
pub struct View(Option<Box<dyn FnOnce() + Send + Sync>>);

impl View {
    /// A view that calls `end` when it is dropped.
    pub(crate) fn until(end: impl FnOnce() + Send + Sync + 'static) -> Self {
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
