//! Runs an action to its end whatever becomes of its request, and only once per `requestId`.

use std::{
    collections::{HashMap, VecDeque},
    hash::{BuildHasher, RandomState},
    sync::{Mutex, PoisonError},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use model::{Action, Caller, Code, PaneId, Refusal};

/// How many answers are kept. A retry comes within seconds, and no one taps this often in that time.
const REMEMBERED: usize = 4096;

type Answer = Shared<BoxFuture<'static, Result<Option<PaneId>, Refusal>>>;

/// The device, and its request's id.
type Key = (Option<String>, String);

#[derive(Default)]
pub struct Idempotency {
    /// An action is remembered only by a salted hash, since it may hold a password.
    salt: RandomState,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    answers: HashMap<Key, (u64, Answer)>,
    oldest_first: VecDeque<Key>,
}

impl Idempotency {
    pub async fn run(
        &self,
        caller: &Caller,
        action: &Action,
        work: impl Future<Output = Result<Option<PaneId>, Refusal>> + Send + 'static,
    ) -> Result<Option<PaneId>, Refusal> {
        // A task of its own: a phone that loses its link must not leave text pasted but unsent.
        let start = || {
            let crashed =
                |_| Err(Code::Unconfirmed.because("the action broke off; look at the pane"));
            tokio::spawn(work).map(move |ended| ended.unwrap_or_else(crashed)).boxed().shared()
        };
        let Some(id) = &action.request_id else { return start().await };
        let hash = self.salt.hash_one((&action.kind, &action.preconditions.machine));
        let (first_hash, answer) =
            self.recall((caller.device.clone(), id.clone()), || (hash, start()));
        if first_hash != hash {
            return Err(Code::BadRequest
                .because("that requestId was used for another action; make a new one"));
        }
        answer.await
    }

    fn recall(&self, key: Key, start: impl FnOnce() -> (u64, Answer)) -> (u64, Answer) {
        let mut memory = self.memory.lock().unwrap_or_else(PoisonError::into_inner);
        let Memory { answers, oldest_first } = &mut *memory;
        let found = answers.entry(key).or_insert_with_key(|key| {
            oldest_first.push_back(key.clone());
            start()
        });
        let found = found.clone();
        if oldest_first.len() > REMEMBERED {
            oldest_first.pop_front().and_then(|oldest| answers.remove(&oldest));
        }
        found
    }
}
