//! The two collections that the standard library lacks, and that a large audit needs.

mod numbers;
mod table;

#[cfg(test)]
mod tests;

pub use numbers::NumberSet;
pub use table::Table;
