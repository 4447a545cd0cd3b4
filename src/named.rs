//! Enums whose values have names in a log, a result or `SPEC.md`.

/// Declares an enum with the list of its values, and the name of each.
///
/// The enum is `Copy` and `Debug`, and is ordered as it is written. Comments, attributes and
/// visibility pass through. A value's documentation starts with its name.
///
/// ```text
/// named! {
///     /// What one tier said.
///     pub enum TierResult {
///         /// It has not answered.
///         Pending = "PENDING",
///         Pass = "PASS",
///     }
/// }
/// ```
macro_rules! named {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $type:ident {
            $($(#[$value_attribute:meta])* $value:ident = $name:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $type {
            $(#[doc = concat!("`", $name, "`.")] $(#[$value_attribute])* $value,)+
        }

        #[allow(dead_code, reason = "few enums need all of these")]
        impl $type {
            /// Every value, in order.
            $visibility const ALL: &[Self; Self::NAMES.len()] = &[$(Self::$value),+];

            /// The name of each of `ALL`.
            pub(crate) const NAMES: &[&str] = &[$($name),+];

            /// The name that logs, results and `SPEC.md` use.
            $visibility const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            /// The value with exactly this name.
            #[inline]
            $visibility fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$value),)+
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use named;
