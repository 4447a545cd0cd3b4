//! The bundled models (SPEC.md, "Models"). A negative control is a setting of a model's constants.

pub mod ballot;
pub mod ballot_arithmetic;
mod bits;
pub mod constants;
pub mod distributed_cbf;
pub mod entry;
pub mod ftra_boundary;
pub mod governance;
pub mod heartbeat;
pub mod langgraph_harness;
pub mod topology;
pub mod values;
