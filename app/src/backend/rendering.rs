//! What the rendering of a conversation and of a review have in common.

use std::hash::{DefaultHasher, Hash, Hasher};

use model::Code;

/// Runs `render` on another thread. Colouring code can take a second, which must not hold up other
/// requests.
pub async fn off_thread<T: Send + 'static>(
    render: impl FnOnce() -> T + Send + 'static,
) -> Result<T, model::Refusal> {
    let rendered = tokio::task::spawn_blocking(render).await;
    rendered.map_err(|crash| Code::Storage.because(format!("can't render it: {crash}")))
}

/// A short hash, by which a page says which version of some HTML it has already.
pub fn hash_of(value: &impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}
