//! What the programs call, for either type of number.

macro_rules! program {
    ($name:ident, $chosen:ident, $source:literal) => {
        Program { source: $source, check: |rng| check(rng, |at| &mut at.$chosen, $name, $name::gradcheck, $name::grad) }
    };
}

macro_rules! support {
    ($file:literal) => {
        use crate::Program;
        use crate::pinned::{first_run, pinned};
        pub use generated::PROGRAMS;
        use shapegrad::prelude::*;

        #[allow(unused, clippy::all)]
        mod generated {
            use super::*;
            include!(concat!(env!("OUT_DIR"), $file));
        }

        #[allow(dead_code)] // Some seeds make no program that reads it.
        const DAMPING: f64 = 0.9;

        fn lift(value: f64) -> N {
            from_elements(|_| value)
        }

        fn level(number: &N) -> f64 {
            pinned(elements(number)[0])
        }

        fn third(level: f64) -> usize {
            (level.abs() * 100.0) as usize % 3
        }

        /// A constant to differences. To any other mode it is `number`, unless `constant!` holds it.
        fn held(number: &N) -> N {
            let now = elements(number);
            number + from_elements(|index| pinned(now[index]) - now[index])
        }

        #[derive(Clone, Differentiable)]
        struct Point {
            x: N,
            ys: [N; 3],
        }

        #[differentiable]
        trait Blend: Differentiable {
            fn blend(&self) -> N;
        }

        #[differentiable]
        impl Blend for Point {
            fn blend(&self) -> N {
                (&self.x + digest(&self.ys)).sin()
            }
        }

        #[differentiable]
        impl Blend for (N, N) {
            fn blend(&self) -> N {
                &self.0 * 0.6 - &self.1 * 0.4
            }
        }

        #[differentiable]
        fn blended<B: Blend>(parts: &B, weight: N) -> N {
            parts.blend() * weight.cos()
        }

        #[differentiable]
        fn twice(function: impl Fn(N, &N) -> N, start: N, setting: &N) -> N {
            function(function(start, setting), setting)
        }

        #[differentiable]
        fn ends(items: &[N]) -> N {
            &items[0] * &items[items.len() - 1]
        }

        /// Depends on each item in another way.
        #[differentiable]
        fn digest(items: &[N]) -> N {
            items.iter().fold(lift(0.1), |sum, item| sum * -0.9 + item).sin()
        }

        #[derive(Clone)]
        struct Arguments {
            a: N,
            b: N,
            xs: [N; 3],
            vs: Vec<N>,
            p: Point,
            o: Option<N>,
            gain: f64,
        }

        type Signature<R> = fn(N, N, [N; 3], Vec<N>, &Point, Option<N>, f64) -> R;

        impl Arguments {
            fn random(rng: &mut Rng) -> Arguments {
                let (is_some, gain) = (rng.below(4) > 0, rng.uniform());
                let mut number = || from_elements(|_| 1.8 * rng.uniform() - 0.9);
                let (xs, ys) = (std::array::from_fn(|_| number()), std::array::from_fn(|_| number()));
                let (vs, p) = ((0..4).map(|_| number()).collect(), Point { x: number(), ys });
                Arguments { a: number(), b: number(), xs, vs, p, o: is_some.then(number), gain }
            }

            fn apply<R>(&self, function: Signature<R>) -> R {
                let Arguments { a, b, xs, vs, p, o, gain } = self.clone();
                function(a, b, xs, vs, &p, o, gain)
            }
        }

        /// `gradcheck` asks for every gradient. `grad` asks for one, and so leaves out what it takes to be needless.
        fn check(
            rng: &mut Rng,
            chosen: fn(&mut Arguments) -> &mut N,
            plain: Signature<Loss>,
            gradcheck: Signature<shapegrad::Result<()>>,
            grad: Signature<N>,
        ) -> f64 {
            const STEP: f64 = 1e-6;
            let at = Arguments::random(rng);
            first_run(|| at.apply(plain));
            at.apply(gradcheck).unwrap();
            let moved = |step: f64| {
                let mut at = at.clone();
                *chosen(&mut at) += step;
                elements(&at.apply(plain))[0]
            };
            let slope: f64 = elements(&at.apply(grad)).iter().sum();
            let difference = (moved(STEP) - moved(-STEP)) / (2.0 * STEP);
            assert!((slope - difference).abs() < 1e-6 * slope.abs().max(1.0), "`grad` gives {slope}, not {difference}");
            slope
        }
    };
}
