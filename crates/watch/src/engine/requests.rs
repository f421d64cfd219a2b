//! Keeps track of the requests that wait for captures, and answers each request once all of its
//! captures have been made.

use tokio::time::Instant;

use super::{Engine, Need, handle::Done, schedule::Cause};

pub struct PendingRequest {
    /// The priority of the request's captures. An action reads one pane, and must not wait behind a
    /// request for hundreds of panes.
    cause: Cause,
    /// The panes that have not been captured since the request arrived.
    panes: Vec<u32>,
    /// Whether the new panes that the next listing finds must still be added to `panes`.
    awaits_listing: bool,
    pub done: Done,
}

impl Engine {
    /// Plans the captures that new requests need. Returns whether the requests need a listing too.
    pub(super) fn take_requests(&mut self) -> bool {
        // Only a listing can show that trouble is over.
        let mut list =
            !self.new_requests.is_empty() && self.state.borrow().trouble.contains_key(&self.scope);
        for (need, done) in std::mem::take(&mut self.new_requests) {
            list |= matches!(need, Need::Everything | Need::Listed(_));
            let (panes, cause) = match need {
                Need::Everything => (Vec::new(), Cause::Urgent),
                Need::Listed(pane) | Need::Pane(pane) => (vec![pane], Cause::Requested),
                Need::Tails => {
                    list |= self.sweep.is_old(Instant::now());
                    self.panes.values_mut().for_each(|pane| pane.wants_tail = !pane.has_tail());
                    let wanting = self.panes.iter().filter(|(_, pane)| pane.wants_tail);
                    (wanting.map(|(&number, _)| number).collect(), Cause::Urgent)
                }
            };
            let awaits_listing = need == Need::Everything;
            self.add_request(PendingRequest { cause, panes, awaits_listing, done });
        }
        list
    }

    /// Answers `done` once `panes` have been captured.
    pub(super) fn answer_after(&mut self, panes: Vec<u32>, done: Done) {
        self.add_request(PendingRequest {
            cause: Cause::Urgent,
            panes,
            awaits_listing: false,
            done,
        });
    }

    fn add_request(&mut self, request: PendingRequest) {
        self.plan(request.panes.iter().copied(), request.cause);
        self.pending_requests.push(request);
    }

    /// Answers the requests whose panes are all gone or among those just `captured`.
    pub(super) fn answer_requests(&mut self, captured: &[u32]) {
        for mut request in std::mem::take(&mut self.pending_requests) {
            request.panes.retain(|pane| self.panes.contains_key(pane) && !captured.contains(pane));
            if std::mem::take(&mut request.awaits_listing) {
                let unseen = self.panes.iter().filter(|(_, pane)| pane.snapshot.is_none());
                request.panes.extend(unseen.map(|(&number, _)| number));
            }
            if request.panes.is_empty() {
                _ = request.done.send(Ok(()));
            } else {
                // Planning again covers any pane that the listing has only just found.
                self.add_request(request);
            }
        }
    }
}
