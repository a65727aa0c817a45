//! The shapes of attention.

use super::diagnostic::{Decoy, Same, report_whole};
use super::formula::Formula;
use super::text::Text;
use super::tuple::Sealed;
use super::{Dim, Expand, One, Shape};

/// Shapes of queries `(.., T, F)` that can attend to keys `K = (.., S, F)` and values `V = (.., S, G)`.
///
/// The leading axes are none, a batch, or a batch and heads. Keys and values may have fewer heads than the queries.
#[diagnostic::on_unimplemented(
    message = "queries `{Self}` cannot attend to keys `{K}` and values `{V}`",
    label = "expected `(.., T, F)`, `(.., S, F)` and `(.., S, G)`",
    note = "the leading axes are none, `batch` or `batch, heads`; keys and values may have fewer heads than queries"
)]
pub trait Attends<K, V>: Sealed {
    /// The shape of the result, `(.., T, G)`.
    type Out: Shape;
    /// The shape of the scores, `(.., T, S)`.
    type Scores: Shape;
    #[doc(hidden)]
    type Heads: Dim;
    #[doc(hidden)]
    type KeyHeads: Dim;
}

report_whole!([K, V] Attends<K, V> { type Scores = (); type Heads = One; type KeyHeads = One; });

// From a lone impl the compiler would infer parts of `K` and `V`, and then report a bare type mismatch. Two that hold
// for any keys make it wait until it knows the values.
macro_rules! decoys {
    ($($decoy:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<S: Sealed, K> Attends<K, $decoy> for S {
            type Out = ();
            type Scores = ();
            type Heads = One;
            type KeyHeads = One;
        }
    )*};
}
decoys!(Decoy, Decoy<Decoy>);

#[diagnostic::do_not_recommend]
impl<T: Dim, F: Same<KeyF>, S: Dim + Same<ValueS>, G: Dim, KeyF, ValueS> Attends<(S, KeyF), (ValueS, G)> for (T, F) {
    type Out = (T, G);
    type Scores = (T, S);
    type Heads = One;
    type KeyHeads = One;
}

#[diagnostic::do_not_recommend]
impl<B, T: Dim, F: Same<KeyF>, S: Dim + Same<ValueS>, G: Dim, KeyB, KeyF, ValueB, ValueS>
    Attends<(KeyB, S, KeyF), (ValueB, ValueS, G)> for (B, T, F)
where
    B: Dim + Same<KeyB> + Same<ValueB>,
{
    type Out = (B, T, G);
    type Scores = (B, T, S);
    type Heads = One;
    type KeyHeads = One;
}

#[diagnostic::do_not_recommend]
impl<B, H: Dim, T: Dim, F: Same<KeyF>, S: Dim + Same<ValueS>, G: Dim, KeyB, KeyH, KeyF, ValueB, ValueH, ValueS>
    Attends<(KeyB, KeyH, S, KeyF), (ValueB, ValueH, ValueS, G)> for (B, H, T, F)
where
    B: Dim + Same<KeyB> + Same<ValueB>,
    KeyH: Dim + Same<ValueH>,
{
    type Out = (B, H, T, G);
    type Scores = (B, H, T, S);
    type Heads = H;
    type KeyHeads = KeyH;
}

/// Shapes of masks that broadcast to the attention scores `Scores`.
#[diagnostic::on_unimplemented(
    message = "a mask of shape `{Self}` does not fit attention scores of shape `{Scores}`",
    label = "the mask must broadcast to `(.., queries, keys)`",
    note = "a mask for padded keys has shape `(batch, 1, 1, keys)`"
)]
pub trait Masks<Scores>: Shape {}

#[diagnostic::do_not_recommend]
impl<M: Shape + Expand<Scores>, Scores> Masks<Scores> for M {}

/// A build-time check that a cache of this shape can grow along its last axis but one.
pub(crate) const fn grows(shape: &[Formula]) -> Option<Text> {
    if let [.., Formula::Named { .. }, _] = shape {
        return None;
    }
    Some(
        Text::new("a cache of shape ").shape(shape).text(" cannot grow: its last axis but one must be a name or `Dyn`"),
    )
}
