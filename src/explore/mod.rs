//! An exact model checker that knows no model.
