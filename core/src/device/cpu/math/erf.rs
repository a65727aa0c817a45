//! The error function in `f32`.

use super::{Lane, at_most, polynomial};

/// `erf(x) / x - 1` in powers of `x^2`, for `|x| <= 1`.
const NEAR: [f32; 7] = [0.12837917, -0.37612626, 0.112836, -0.026854444, 0.005189534, -0.0008020826, 7.889068e-5];
/// `ln(1 - erf(1 + t))` for `t` from 0 to 3, where `erf` rounds to 1.
const FAR: [f32; 6] = [-1.8496056, -2.6389585, -0.8432269, -0.041026052, 0.009026183, -0.0011504932];

#[inline(always)]
pub(super) fn erf<const FMA: bool>(x: f32) -> f32 {
    let size = at_most(x.abs(), 4.0);
    let near = Lane::mul_add::<FMA>(size, polynomial::<_, FMA>(size * size, &NEAR), size);
    let far = 1.0 - Lane::exp::<FMA>(polynomial::<_, FMA>(size - 1.0, &FAR));
    if size < 1.0 { near } else { far }.copysign(x)
}
