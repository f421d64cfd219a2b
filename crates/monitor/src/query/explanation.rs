//! Why a pane has its status.

use detect::{Verdict, recording};
use model::Explanation;

use crate::Sight;

pub fn of(sight: &Sight) -> Explanation {
    // Only the pane's own reason has had our credentials masked.
    let verdict = Verdict { reason: sight.pane.reason.clone(), ..sight.verdict.clone() };
    let recording::Explanation { facts, recording } =
        recording::Explanation::of(&sight.evidence, &verdict);
    let recording = serde_json::to_string_pretty(&recording).expect("a recording is plain data");
    Explanation { facts, recording }
}
