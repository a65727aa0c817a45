//! Convolution, pooling and interpolation.

use super::{Lowered, Op};
use crate::device::DType;
use crate::onnx::proto::{Attribute, int, ints, text};
use crate::onnx::wire::Wire;
use crate::shape::WindowSpec;

impl<'g> Op<'_, 'g> {
    /// The attributes that convolutions and pools share.
    fn sliding(&self, windows: &[WindowSpec]) -> Result<Vec<Attribute>, String> {
        if (2..self.dims().len()).any(|axis| self.dims()[axis].varies() && !self.output.dims[axis].varies()) {
            return Err(
                "gives one size in every traced run, which would pass for fixed; use a larger example".to_owned()
            );
        }
        let each = |part: fn(&WindowSpec) -> usize| windows.iter().map(part);
        Ok(vec![
            ints("kernel_shape", each(|window| window.kernel)),
            ints("strides", each(|window| window.stride)),
            ints("dilations", each(|window| window.dilation)),
            ints("pads", each(|window| window.padding).chain(each(|window| window.padding))),
        ])
    }

    pub fn conv(&self, transposed: bool, groups: usize, windows: &[WindowSpec]) -> Lowered<'g> {
        let (inputs, mut attributes) = (self.all_inputs()?, self.sliding(windows)?);
        attributes.push(int("group", groups as i64));
        attributes
            .extend(transposed.then(|| ints("output_padding", windows.iter().map(|window| window.output_padding))));
        Ok(inputs[0].with(if transposed { "ConvTranspose" } else { "Conv" }, &inputs[1..], &attributes))
    }

    /// An average says whether it counts the padding, and a maximum does not.
    pub fn pool(&self, windows: &[WindowSpec], count_padding: Option<bool>) -> Lowered<'g> {
        let mut attributes = self.sliding(windows)?;
        if windows.iter().any(|window| window.ceil_mode != windows[0].ceil_mode) {
            return Err("with ceil mode on just one axis has no ONNX form".to_owned());
        }
        attributes.extend(windows[0].ceil_mode.then(|| int("ceil_mode", 1)));
        attributes.extend(count_padding.map(|counts| int("count_include_pad", counts.into())));
        Ok(self.input(0)?.with(if count_padding.is_some() { "AveragePool" } else { "MaxPool" }, &[], &attributes))
    }

    /// How many times one size goes into the other, for each axis after the channels, if it is always the same.
    fn ratios(&self, shrinks: bool) -> Option<Vec<i64>> {
        let ratio = |axis: usize| {
            let (input, output) = (&self.dims()[axis], &self.output.dims[axis]);
            let (large, small) = if shrinks { (input, output) } else { (output, input) };
            large
                .zip(small, |large, small| if large % small == 0 { large / small } else { 0 })
                .fixed()
                .filter(|&ratio| ratio > 0)
        };
        (2..self.dims().len()).map(ratio).collect()
    }

    pub fn adaptive_pool(&self, largest: bool) -> Lowered<'g> {
        let (x, op) = (self.input(0)?, if largest { "MaxPool" } else { "AveragePool" });
        if self.output.dims[2..].iter().all(|size| size.fixed() == Some(1)) {
            return Ok(x.unary(&format!("Global{op}")));
        }
        if let Some(ratios) = self.ratios(true) {
            let sizes = || ratios.iter().map(|&ratio| ratio as usize);
            return Ok(x.with(op, &[], &[ints("kernel_shape", sizes()), ints("strides", sizes())]));
        }
        (2..self.dims().len()).try_fold(x, |x, axis| self.uneven_pool(x, axis, largest))
    }

    /// Gives each window a copy of the axis, and masks what lies outside it.
    fn uneven_pool(&self, x: Wire<'g>, axis: usize, largest: bool) -> Lowered<'g> {
        let (input, output) = (self.sizes.scalar(&self.dims()[axis])?, self.sizes.scalar(&self.output.dims[axis])?);
        let (windows, cells) = (output.positions().unsqueeze(1), input.positions());
        let (first, end) = (windows * input / output, ((windows + 1_i64) * input + output - 1_i64) / output);
        let is_inside = cells.is("GreaterOrEqual", first).binary("And", cells.is("Less", end));
        let aligned = |table: Wire<'g>| (axis + 1..self.dims().len()).fold(table, |table, _| table.unsqueeze(-1));
        let (copies, along) = (x.unsqueeze(axis as i64), [axis as i64 + 1]);
        Ok(if largest {
            copies.when(aligned(is_inside), f64::NEG_INFINITY).reduce("ReduceMax", &along, false)
        } else {
            let counts = aligned((end - first).squeeze(1).cast(x.dtype));
            copies.when(aligned(is_inside), 0.0).reduce("ReduceSum", &along, false) / counts
        })
    }

    pub fn nearest(&self) -> Lowered<'g> {
        let x = self.input(0)?;
        if let Some(ratios) = self.ratios(false) {
            let scales: Vec<f32> = [1, 1].into_iter().chain(ratios).map(|ratio| ratio as f32).collect();
            let others = [self.graph.named("", x.dtype), self.graph.literal(&[scales.len()], &scales)];
            let attributes = [text("coordinate_transformation_mode", "asymmetric"), text("nearest_mode", "floor")];
            return Ok(x.with("Resize", &others, &attributes));
        }
        // `Resize` rounds its scale another way, which now and then picks another pixel.
        (2..self.dims().len()).try_fold(x, |x, axis| {
            let (input, output) = (self.sizes.scalar(&self.dims()[axis])?, self.sizes.scalar(&self.output.dims[axis])?);
            let scaled = output.positions().cast(DType::F32) * (input.cast(DType::F32) / output.cast(DType::F32));
            let (exact, rounded) =
                (output.positions() * input / output, scaled.cast(DType::I64).binary("Min", input - 1_i64));
            Ok(x.take(axis as i64, exact.when(output.binary("Mod", input).is("Equal", 0_i64), rounded)))
        })
    }

    pub fn bilinear(&self, align_corners: bool) -> Lowered<'g> {
        let (x, mode) = (self.input(0)?, if align_corners { "align_corners" } else { "half_pixel" });
        let left_out = self.graph.named("", x.dtype);
        let attributes = [text("mode", "linear"), text("coordinate_transformation_mode", mode)];
        Ok(x.with("Resize", &[left_out, left_out, self.sizes.vector(&self.output.dims)?], &attributes))
    }
}
