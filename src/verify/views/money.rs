//! Sums of amounts that stay exact, however many there are and in whatever order.

/// An amount is held to this many decimal places.
const PLACES: u32 = 9;
/// A double holds any decimal of 15 digits, so one below this is read back as it was written.
const DIGITS_LIMIT: f64 = 1e15;

/// A count of debits, and the sum of their costs. A cost has no currency.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Total {
    count: u64,
    billionths: i128,
    /// The costs that are too large to have cents.
    vast: f64,
}

impl Total {
    /// How many debits there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum of the costs as the log wrote them, rounded only once. It is not finite if the log
    /// has costs whose sum no double holds.
    pub fn amount(&self) -> f64 {
        format!("{}e-{PLACES}", self.billionths).parse().unwrap_or(f64::NAN) + self.vast
    }

    /// Counts one debit. One whose cost is no number adds nothing to the sum.
    pub(super) fn add(&mut self, cost: Option<f64>) {
        self.count += 1;
        let Some(cost) = cost else { return };
        // Digits beyond the fifteenth are the double's and not the log's.
        let (mut scale, mut unit) = (10_i64.pow(PLACES) as f64, 1_i64);
        while cost.abs() * scale >= DIGITS_LIMIT && scale > 1.0 {
            (scale, unit) = (scale / 10.0, unit * 10);
        }
        if cost.abs() < DIGITS_LIMIT {
            let billionths = i128::from((cost * scale).round() as i64) * i128::from(unit);
            self.billionths = self.billionths.saturating_add(billionths);
        } else {
            self.vast += cost;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Total;
    use crate::rng::Rng;

    #[test]
    fn a_million_costs_sum_to_the_cent() {
        let (mut rng, mut total, mut cents, mut doubles) = (Rng(3), Total::default(), 0, 0.0);
        for _ in 0..1_000_000 {
            let cost = rng.below(2_000_000_000) as u64;
            total.add(Some(cost as f64 / 100.0));
            cents += cost;
            doubles += cost as f64 / 100.0;
        }
        assert_eq!((total.count(), total.amount()), (1_000_000, cents as f64 / 100.0));
        assert_ne!(doubles, total.amount());
    }

    #[test]
    fn tiny_vast_and_unknown_costs_are_counted() {
        let sum = |costs: &[Option<f64>]| {
            let mut total = Total::default();
            costs.iter().for_each(|&cost| total.add(cost));
            (total.count(), total.amount())
        };
        assert_eq!(sum(&[Some(1e-8), Some(2e-8), None]), (3, 3e-8));
        assert_eq!(sum(&[Some(0.1), Some(0.2), Some(-0.5)]), (3, -0.2));
        assert_eq!(sum(&[Some(1e300), Some(1.0)]), (2, 1e300));
        assert_eq!(sum(&[Some(f64::MAX), Some(f64::MAX)]), (2, f64::INFINITY));
    }
}
