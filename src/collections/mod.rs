//! What a large audit needs of collections, and the standard library lacks.

mod numbers;
mod repeat;
mod table;

#[cfg(test)]
mod tests;

pub use numbers::NumberSet;
pub use repeat::first_repeat;
pub use table::Table;
