//! The values of a model's variable, which have no names outside the model.

/// Declares the values of one variable as an enum. The first is the default.
macro_rules! values {
    ($name:ident: $first:ident $(, $other:ident)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            #[default]
            $first,
            $($other,)*
        }

        impl $crate::models::values::Values for $name {
            const ALL: &[Self] = &[Self::$first $(, Self::$other)*];
        }
    };
}
pub(crate) use values;

/// What `values!` gives an enum.
pub trait Values: Copy + 'static {
    const ALL: &[Self];

    fn all() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied()
    }
}
