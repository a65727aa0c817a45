//! The ops that draw random numbers.

use super::Tensor;
use super::create::or_fail;
use crate::device::{Float, Integer, Noise, Scale};
use crate::error::ensure;
use crate::graph::{replay, trace};
use crate::random::DRAWS;
use crate::shape::{Axis, Shape, Sizes, check};
use crate::{Result, Rng, rules};
use shapegrad_macros::primitive;

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Uniform random numbers from 0 up to, but not including, 1.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![1000]>::rand(&mut Rng::new(0));
    /// assert!(x.min().item() >= 0.0 && x.max().item() < 1.0);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[doc(alias = "uniform")]
    #[track_caller]
    pub fn rand(rng: &mut Rng) -> Self {
        const { check::enforce(check::fixed("rand", S::AXES)) };
        or_fail("rand", Self::rand_with((), rng))
    }

    /// [`rand`](Self::rand) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![Dyn]>::rand_with(Dyn(1000), &mut Rng::new(0))?;
    /// assert!((x.mean().item() - 0.5).abs() < 0.05);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    #[track_caller]
    pub fn rand_with(sizes: impl Sizes, rng: &mut Rng) -> Result<Self> {
        trace::refuse("rand", DRAWS);
        Self::generate(&sizes.list(), |_| uniform(rng))
    }

    /// Random numbers from the standard normal distribution.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![1000]>::randn(&mut Rng::new(0));
    /// assert!(x.mean().item().abs() < 0.15 && (x.std(1.0).item() - 1.0).abs() < 0.15);
    /// ```
    ///
    /// # Panics
    /// If the tensor is too large to allocate.
    #[doc(alias = "normal")]
    #[track_caller]
    pub fn randn(rng: &mut Rng) -> Self {
        const { check::enforce(check::fixed("randn", S::AXES)) };
        or_fail("randn", Self::randn_with((), rng))
    }

    /// [`randn`](Self::randn) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let x = Tensor::<shape![Dyn]>::randn_with(Dyn(1000), &mut Rng::new(0))?;
    /// assert!((x.std(1.0).item() - 1.0).abs() < 0.15);
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `sizes` lacks an axis, or the tensor is too large to allocate.
    #[track_caller]
    pub fn randn_with(sizes: impl Sizes, rng: &mut Rng) -> Result<Self> {
        trace::refuse("randn", DRAWS);
        Self::generate(&sizes.list(), |_| E::from_float(rng.normal()))
    }

    /// Uniform random numbers from 0 up to, but not including, 1, with this tensor's sizes.
    ///
    /// They are made on its device from one draw of `rng`, and are the same on every device.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let noise = Tensor::<shape![1000]>::zeros().rand_like(&mut Rng::new(0));
    /// assert!((noise.mean().item() - 0.5).abs() < 0.05);
    /// ```
    #[primitive]
    pub fn rand_like(&self, #[constant] rng: &mut Rng) -> Self {
        rules::noise("rand_like", &self.raw, Noise::Uniform, rng)
    }

    /// Random numbers from the standard normal distribution, made as those of [`rand_like`](Self::rand_like) are.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let noise = Tensor::<shape![1000]>::zeros().randn_like(&mut Rng::new(0));
    /// assert!((noise.std(1.0).item() - 1.0).abs() < 0.15);
    /// ```
    #[primitive]
    pub fn randn_like(&self, #[constant] rng: &mut Rng) -> Self {
        rules::noise("randn_like", &self.raw, Noise::Normal, rng)
    }
}

impl<S: Shape, E: Integer> Tensor<S, E> {
    /// Random integers from 0 up to, but not including, `bound`, each as likely as any other.
    ///
    /// Shape: `S`, every axis of which must be fixed.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let dice = Tensor::<shape![100], u8>::randint(6, &mut Rng::new(0)) + 1;
    /// assert_eq!((dice.min().item(), dice.max().item()), (1, 6));
    /// ```
    ///
    /// # Panics
    /// If `bound` is 0 or lets in a number that `E` cannot hold, or the tensor is too large to allocate.
    #[track_caller]
    pub fn randint(bound: usize, rng: &mut Rng) -> Self {
        const { check::enforce(check::fixed("randint", S::AXES)) };
        or_fail("randint", Self::randint_with((), bound, rng))
    }

    /// [`randint`](Self::randint) for a shape with run-time axes.
    ///
    /// Shape: `S`, whose run-time axes take their sizes from `sizes`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// type Bytes = Tensor<shape![Dyn], u8>;
    /// assert_eq!(Bytes::randint_with(Dyn(5000), 256, &mut Rng::new(0))?.max().item(), 255);
    /// assert!(Bytes::randint_with(Dyn(1), 257, &mut Rng::new(0)).is_err());
    /// assert!(Bytes::randint_with(Dyn(1), 0, &mut Rng::new(0)).is_err());
    /// # Ok::<(), shapegrad::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `bound` is 0 or lets in a number that `E` cannot hold, `sizes` lacks an axis, or the tensor is too large to
    /// allocate.
    #[track_caller]
    pub fn randint_with(sizes: impl Sizes, bound: usize, rng: &mut Rng) -> Result<Self> {
        trace::refuse("randint", DRAWS);
        ensure!(bound > 0, "no integer is at least 0 and below 0");
        let fits = i64::try_from(bound - 1).is_ok_and(|largest| E::from_integer(largest).to_integer() == largest);
        ensure!(fits, "{} cannot hold every integer below {bound}", E::DTYPE);
        Self::generate(&sizes.list(), |_| E::from_integer(rng.below(bound) as i64))
    }
}

impl<S: Shape, E: Float> Tensor<S, E> {
    /// Draws a class from the softmax of each row of logits.
    ///
    /// A logit of `-inf` is never drawn. No gradient passes through the draw.
    ///
    /// Shape: `[.., Classes]` gives `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let logits = Tensor::new([[f32::NEG_INFINITY, 0.0, f32::NEG_INFINITY]]);
    /// let drawn: Tensor<shape![1], u32> = logits.categorical(&mut Rng::new(0));
    /// assert_eq!(drawn.to_array(), [1]);
    /// ```
    ///
    /// # Panics
    /// If a row holds NaN or `inf`, or nothing but `-inf`.
    #[doc(alias = "sample")]
    #[primitive]
    pub fn categorical(&self, rng: &mut Rng) -> Tensor<<S as Axis<-1>>::Rest, u32>
    where
        S: Axis<-1>,
    {
        rules::sample("categorical", &self.raw, Scale::Logarithm, rng)
    }

    /// [`categorical`](Self::categorical) for probabilities, which need not sum to 1.
    ///
    /// Shape: `[.., Classes]` gives `[..]`.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let weights = Tensor::new([[0.0, 0.0, 5.0], [1.0, 0.0, 0.0]]);
    /// let drawn: Tensor<shape![2], u32> = weights.multinomial(&mut Rng::new(0));
    /// assert_eq!(drawn.to_array(), [2, 0]);
    /// ```
    ///
    /// # Panics
    /// If a row holds a weight that is negative or not finite, or nothing but zeros.
    #[primitive]
    pub fn multinomial(&self, rng: &mut Rng) -> Tensor<<S as Axis<-1>>::Rest, u32>
    where
        S: Axis<-1>,
    {
        rules::sample("multinomial", &self.raw, Scale::Probability, rng)
    }

    /// Zeroes each element with the given probability, and divides the rest by `1 - probability`.
    ///
    /// It takes one number from `rng`, which settles the mask whatever the thread count.
    ///
    /// Shape: unchanged.
    ///
    /// ```
    /// # use shapegrad::prelude::*;
    /// let y = Tensor::<shape![100]>::ones().dropout(0.5, &mut Rng::new(0));
    /// assert_eq!((y.min().item(), y.max().item()), (0.0, 2.0));
    /// ```
    ///
    /// # Panics
    /// If the probability is not from 0 to 1.
    #[primitive]
    pub fn dropout(&self, #[constant] probability: f64, rng: &mut Rng) -> Self {
        rules::dropout(&self.raw, probability, crate::random::for_this_rank(replay::draw(|| rng.bits())))
    }
}

/// Draws again when a narrow type rounds up to 1.
fn uniform<E: Float>(rng: &mut Rng) -> E {
    loop {
        let value = E::from_float(rng.uniform());
        if value.to_float() < 1.0 {
            return value;
        }
    }
}
