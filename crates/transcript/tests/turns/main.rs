//! What is read of an agent's turns.

mod inside;
mod last_turn;
mod lines;
mod messages;
mod outcome;
mod previous_turns;
