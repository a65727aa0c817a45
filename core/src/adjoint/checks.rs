//! Functions that do nothing, and through which generated code has the compiler prove something.

/// Runs code that may read values with gradients. `Fn` rules out storing one where no gradient would follow.
#[inline(always)]
pub fn only_reading<R>(code: impl Fn() -> R) -> R {
    code()
}

pub fn is_differentiable<T: super::Differentiable + ?Sized>() {}

/// Ends some borrows, during which the borrowed values could not change.
#[inline(always)]
pub fn unchanged<T>(_borrows: T) {}

/// An index that is saved for the other sweeps.
#[inline(always)]
pub fn position(index: usize) -> usize {
    index
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate a loop over `map` on `{Self}`",
    label = "this runs before the loop, unlike `map` on an iterator",
    note = "give the result a name with `let`, and loop over that"
)]
pub trait Lazy {}

#[diagnostic::do_not_recommend]
impl<I: Iterator> Lazy for I {}

/// Something whose `map` may move into the loop that uses it.
#[inline(always)]
pub fn lazy<I: Lazy>(items: I) -> I {
    items
}

#[diagnostic::on_unimplemented(
    message = "cannot differentiate this update of a `{Self}`, as one side may change what the other reads",
    label = "Rust works out this index last for a plain number, but first for other types",
    note = "give the index a name with `let`, on the line before"
)]
pub trait UpdatedRightFirst {}

macro_rules! updated_right_first {
    ($($number:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl UpdatedRightFirst for $number {}
    )*};
}
updated_right_first!(f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[inline(always)]
pub fn updated_right_first(_: &impl UpdatedRightFirst) {}

/// The value of a jump.
pub fn never() -> ! {
    unreachable!("a jump comes before this")
}

#[diagnostic::on_unimplemented(
    message = "an inherent method of the same name hides this one",
    label = "a call would run that method, and use this one's derivative",
    note = "rename one of them, or annotate the inherent method and have this one call it"
)]
pub trait SameFunction<F> {}

#[diagnostic::do_not_recommend]
impl<F> SameFunction<F> for F {}

// With a lone impl, the compiler would report a bare type mismatch.
#[diagnostic::do_not_recommend]
impl<F> SameFunction<(F,)> for F {}

#[inline(always)]
pub fn is_not_shadowed<F: SameFunction<G>, G>(_: &F, _: &G) {}

/// Keeps a companion quiet when the function as written does not compile. The macro's `probe` explains how.
pub mod gate {
    use std::marker::PhantomData;

    pub struct Probe<Body>(PhantomData<Body>);

    #[inline(always)]
    pub fn probe<Body>(_: impl FnOnce() -> Body) -> Probe<Body> {
        Probe(PhantomData)
    }

    /// An argument for a call that never runs.
    pub fn any<T>() -> T {
        super::never()
    }

    pub struct Sound;
    pub struct Broken;

    impl Sound {
        #[inline(always)]
        pub fn pass<T>(&self, argument: T) -> T {
            argument
        }
    }

    impl Broken {
        pub fn pass<T, Unknown>(&self, _: T) -> Unknown {
            super::never()
        }
    }

    /// Method lookup tries this first, as it takes the probe by value.
    pub trait IfBroken: Sized {
        fn __open(self) -> Broken {
            Broken
        }
    }
    impl<Body: Unpin> IfBroken for Probe<Body> {}

    pub trait IfSound: Sized {
        #[inline(always)]
        fn __open(self) -> Sound {
            Sound
        }
    }
    impl<Body> IfSound for &Probe<Body> {}
}
