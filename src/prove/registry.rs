//! Every model that `prove` knows. A new one needs a line here, and a table in `pins`.

use super::lifecycle;
use crate::models::constants::find_named;
use crate::models::entry::{Instance, ModelEntry};
use crate::models::{
    ballot, ballot_arithmetic, distributed_cbf, ftra_boundary, governance, heartbeat,
    langgraph_harness, topology,
};

pub const MODELS: &[&ModelEntry] = &[
    &governance::ENTRY,
    &distributed_cbf::ENTRY,
    &ftra_boundary::ENTRY,
    &langgraph_harness::ENTRY,
    &heartbeat::ENTRY,
    &ballot::ENTRY,
    &topology::ENTRY,
    &ballot_arithmetic::ENTRY,
    &lifecycle::ENTRY,
];

/// The error says what is wrong, and what would be right.
pub fn instance_of(
    model: &str,
    config: Option<&str>,
    set: &[(&str, &str)],
) -> Result<Instance, String> {
    find_named(MODELS, |model| model.name, model, "model")?.instance(config, set)
}
