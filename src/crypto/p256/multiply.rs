//! The sum u G + v Q that ECDSA needs: bit by bit, or from tables once a key has earned one.

use super::curve::{Affine, Jacobian, U256, to_affine};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

/// A table costs about as much time as it saves in this many uses.
pub const USES_BEFORE_TABLE: usize = 64;
/// A table takes half a MiB, so only about this many keys hold one at a time.
const MAX_TABLES: usize = 64;

/// The definition: double and add, from the highest bit down.
pub fn bit_by_bit(u: &U256, v: &U256, q: &Affine) -> Jacobian {
    let terms = [(u, &Affine::generator()), (v, q)];
    let mut sum = Jacobian::INFINITY;
    for bit in (0..256).rev() {
        sum = sum.double();
        for (scalar, point) in terms {
            if scalar[bit / 64] >> (bit % 64) & 1 == 1 {
                sum = sum.add(point);
            }
        }
    }
    sum
}

/// A point Q that may be multiplied many times. Its table changes the time, never the result.
pub struct Base {
    point: Affine,
    uses: AtomicUsize,
    table: OnceLock<Option<(Table, Permit)>>,
}

impl Base {
    pub fn new(point: Affine) -> Self {
        Self { point, uses: AtomicUsize::new(0), table: OnceLock::new() }
    }

    /// u G + v Q.
    pub fn combine(&self, u: &U256, v: &U256) -> Jacobian {
        static GENERATOR: LazyLock<Table> = LazyLock::new(|| Table::new(Affine::generator()));
        match self.table() {
            Some(table) => table.add_multiple(GENERATOR.add_multiple(Jacobian::INFINITY, u), v),
            None => bit_by_bit(u, v, &self.point),
        }
    }

    fn table(&self) -> Option<&Table> {
        if self.table.get().is_none() && self.uses.fetch_add(1, Relaxed) < USES_BEFORE_TABLE {
            return None;
        }
        let build = || Permit::take().map(|permit| (Table::new(self.point), permit));
        self.table.get_or_init(build).as_ref().map(|(table, _)| table)
    }
}

/// The multiples of one point: `rows[i][b - 1]` is b 256^i times it.
struct Table {
    rows: [Vec<Affine>; 32],
}

impl Table {
    fn new(mut point: Affine) -> Self {
        let rows = std::array::from_fn(|_| {
            // None of these is infinity, because the order is a prime above 256.
            let mut sum = Jacobian::INFINITY;
            let row = to_affine(&[(); 256].map(|()| {
                sum = sum.add(&point);
                sum
            }));
            point = row[255];
            row
        });
        Self { rows }
    }

    /// Adds `scalar` times the point to `sum`, in one addition a byte.
    fn add_multiple(&self, mut sum: Jacobian, scalar: &U256) -> Jacobian {
        for (row, &byte) in self.rows.iter().zip(scalar.map(u64::to_le_bytes).as_flattened()) {
            if byte != 0 {
                sum = sum.add(&row[usize::from(byte) - 1]);
            }
        }
        sum
    }
}

/// The right to hold a table. Permits are counted by the references to one shared value.
struct Permit {
    _counted: Arc<()>,
}

impl Permit {
    fn take() -> Option<Self> {
        static ISSUER: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
        (Arc::strong_count(&ISSUER) <= MAX_TABLES).then(|| Self { _counted: Arc::clone(&ISSUER) })
    }
}
