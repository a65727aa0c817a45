//! The tuple lengths that the library's traits cover.

/// Calls a macro once for each length from 1 to 12, with a type name and an index for each element.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each [] T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11);
    };
    ($each:ident [$($done:tt)*]) => {};
    ($each:ident [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        $each!($($done)* $name $index);
        for_each_tuple!($each [$($done)* $name $index] $($rest)*);
    };
}
