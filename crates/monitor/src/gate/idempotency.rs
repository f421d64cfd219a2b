//! Runs an action to its end whatever becomes of its request, and only once per `requestId`.

use std::{
    collections::{HashMap, VecDeque},
    hash::{Hash, Hasher},
    path::Path,
    sync::Arc,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use model::{Action, Caller, Code};
use parking_lot::Mutex;
use siphasher::sip::SipHasher13;
use tokio::task::block_in_place;

use super::request_log::{Answer, Key, REMEMBERED, RequestLog, other_action};

type Pending = Shared<BoxFuture<'static, Answer>>;

#[derive(Default)]
pub struct Idempotency {
    memory: Mutex<Memory>,
    log: Arc<RequestLog>,
}

#[derive(Default)]
struct Memory {
    /// An action is remembered only by a hash, since it may hold a password.
    answers: HashMap<Key, (u64, Pending)>,
    oldest_first: VecDeque<Key>,
}

impl Idempotency {
    pub fn new(state_folder: &Path) -> Self {
        Self { memory: Mutex::default(), log: Arc::new(RequestLog::new(state_folder)) }
    }

    pub async fn run(
        &self,
        caller: &Caller,
        action: &Action,
        work: impl Future<Output = Answer> + Send + 'static,
    ) -> Answer {
        let Some(id) = &action.request_id else { return start(work).await };
        let (key, mut hasher) = ((caller.device.clone(), id.clone()), SipHasher13::new());
        (id, &action.kind, &action.preconditions.machine).hash(&mut hasher);
        let (hash, log, own_key) = (hasher.finish(), self.log.clone(), key.clone());
        let once = async move {
            if let Some(earlier) = block_in_place(|| log.claim(&own_key, hash as u16)) {
                return earlier;
            }
            let answer = work.await;
            block_in_place(|| log.record(&own_key, hash as u16, &answer));
            answer
        };
        let (first_hash, answer) = self.recall(key, || (hash, start(once)));
        if first_hash == hash { answer.await } else { Err(other_action()) }
    }

    fn recall(&self, key: Key, start: impl FnOnce() -> (u64, Pending)) -> (u64, Pending) {
        let mut memory = self.memory.lock();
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

/// Runs the action in a task of its own, because a phone that loses its connection must not leave
/// text pasted but unsent.
fn start(work: impl Future<Output = Answer> + Send + 'static) -> Pending {
    let crashed = |_| Err(Code::Unconfirmed.because("the action broke off; look at the pane"));
    tokio::spawn(work).map(move |ended| ended.unwrap_or_else(crashed)).boxed().shared()
}
