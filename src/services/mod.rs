//! The verbs of agents and of the owner. They decide, and reach the outside world only through `platform`.

pub mod decisions;
pub mod gate;
pub mod history;
pub mod inspect;
pub mod owner;
pub mod tools;
pub mod undo;
