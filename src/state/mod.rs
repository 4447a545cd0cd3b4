//! What a checker remembers from one entry to the next, and how a checkpoint holds it.

mod id;
mod saved;
mod table;

#[cfg(test)]
mod tests;

pub use id::Id;
pub(crate) use saved::saved_as_array;
pub use saved::{Parts, Saved};
pub use table::Table;
