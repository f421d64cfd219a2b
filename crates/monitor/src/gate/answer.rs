//! Answers a prompt.

use model::{Answer, Code, Refusal};

use super::turn::Turn;

pub async fn give(_turn: &mut Turn<'_>, _answer: &Answer) -> Result<(), Refusal> {
    Err(Code::BadRequest.because("this prompt can't be answered by choice; use the keys"))
}
