//! Why a pane has its status.

use detect::{Verdict, recording};
use model::Explanation;
use watch::PaneSnapshot;

pub fn of(snapshot: &PaneSnapshot) -> Explanation {
    // The reason is taken from the pane, because only that copy has had our credentials masked.
    let verdict = Verdict { reason: snapshot.pane.reason.clone(), ..snapshot.verdict.clone() };
    let recording::Explanation { facts, recording } =
        recording::Explanation::of(&snapshot.evidence, &verdict);
    let recording = serde_json::to_string_pretty(&recording).expect("a recording is plain data");
    Explanation { facts, recording }
}
