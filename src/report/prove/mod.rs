//! Views of what `prove` found.

mod dot;
mod explain;
mod json;
mod layout;
mod list;
mod text;

pub use dot::write_dot;
pub use explain::explain_model;
pub use json::fields;
pub use list::{write_list, write_list_as_json};
pub use text::write_text;
