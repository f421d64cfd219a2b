//! The one way to touch a user's files, which may be on a network disk that has stopped answering.
//!
//! The work runs on a thread of its own, and the wait for it has a limit. A thread that is stuck in
//! the kernel can't be ended, so while a thread is overdue, more work on the same place is refused
//! at once. A stalled folder thus holds few threads, and delays the work that is queued behind it
//! only once.

pub mod grants;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use model::{Code, Refusal};
use parking_lot::Mutex;
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout_at},
};

const LOOK_TIME: Duration = Duration::from_secs(2);

/// Shorter than the 10 s that a request has.
const READ_TIME: Duration = Duration::from_secs(8);

/// An eighth of tokio's threads for blocking work.
const JOBS_PER_PLACE: usize = 64;

struct Job {
    place: PathBuf,
    deadline: Instant,
}

/// The jobs that are running. Each job's thread holds a strong reference until the work has ended.
static JOBS: Mutex<Vec<Weak<Job>>> = Mutex::new(Vec::new());

/// Runs work that needs only a few system calls. `place` is a path, or words that describe the
/// files to a person in an error.
pub async fn look<T: Send + 'static>(
    place: impl AsRef<Path>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    run(place.as_ref(), LOOK_TIME, work).await
}

/// Like [`look`], for work that may take seconds.
pub async fn read<T: Send + 'static>(
    place: impl AsRef<Path>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    run(place.as_ref(), READ_TIME, work).await
}

/// Like [`look`], for work that needs only the path.
pub async fn look_at<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce(&Path) -> T + Send + 'static,
) -> Result<T, Refusal> {
    let own = path.to_owned();
    look(path, move || work(&own)).await
}

async fn run<T: Send + 'static>(
    place: &Path,
    time: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Refusal> {
    let stalled = || {
        let advice = grants::dialog_advice(place).unwrap_or_default();
        unreadable(place, &format!("the disk does not answer{advice}"))
    };
    let deadline = Instant::now() + time;
    let job = register(Job { place: place.to_owned(), deadline }).ok_or_else(stalled)?;
    let thread = spawn_blocking(move || {
        let _running = job;
        work()
    });
    let ended = timeout_at(deadline, thread).await.map_err(|_| stalled())?;
    ended.map_err(|panic| unreadable(place, &panic.to_string()))
}

/// The refusal that says why `place` can't be read.
pub fn unreadable(place: &Path, why: &str) -> Refusal {
    Code::Storage.because(format!("can't read {}: {why}", place.display()))
}

/// Records a running job. Returns `None` if the job's place is stalled or has too many jobs.
fn register(job: Job) -> Option<Arc<Job>> {
    let mut jobs = JOBS.lock();
    jobs.retain(|other| other.strong_count() > 0);
    let rivals: Vec<_> =
        jobs.iter().filter_map(Weak::upgrade).filter(|other| other.place == job.place).collect();
    if rivals.len() >= JOBS_PER_PLACE || rivals.iter().any(|rival| rival.deadline <= Instant::now())
    {
        return None;
    }
    let job = Arc::new(job);
    jobs.push(Arc::downgrade(&job));
    Some(job)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_stalled_place_gets_no_more_threads_until_it_answers() {
        let (answer, stalled) = std::sync::mpsc::channel::<()>();
        let late = run("nas".as_ref(), Duration::from_millis(1), move || stalled.recv()).await;
        assert_eq!(late.unwrap_err().error, "can't read nas: the disk does not answer");
        assert!(look("nas", || ()).await.is_err());
        assert_eq!(look("elsewhere", || 1).await, Ok(1));
        drop(answer);
        while look("nas", || ()).await.is_err() {
            tokio::task::yield_now().await;
        }
    }

    #[tokio::test]
    async fn a_panic_fails_only_its_own_work() {
        assert!(look("odd", || panic!("bad line")).await.unwrap_err().error.contains("bad line"));
        assert_eq!(look("odd", || 1).await, Ok(1));
    }
}
