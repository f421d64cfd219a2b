//! What is read of an agent's turns.

mod answers;
mod inside;
mod last_turn;
mod lines;
mod messages;
mod other_agents;
mod outcome;
mod previous_turns;
mod recorded;
mod scripts;
