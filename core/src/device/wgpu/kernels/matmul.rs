//! Matrix products, by tiles.

use super::parts;
use crate::Result;
use crate::device::gpu::matmul::{Multiplies, batch_of, last_two, lined_up};
use crate::device::kernels::cast;
use crate::device::wgpu::Wgpu;
use crate::device::wgpu::catalogue::Kernel;
use crate::device::{Array, Backend};

impl Multiplies for Wgpu {
    fn multiply(&self, out: &Array, left: &Array, right: &Array, bias: Option<&Array>) -> Result<()> {
        let (dims, wide) = (*out.dims(), out.dtype().computed_as());
        if out.dtype() != wide {
            let (product, bias) = (out.fresh(wide, dims)?, bias.map(|bias| cast(bias, wide)).transpose()?);
            self.multiply(&product, &cast(left, wide)?, &cast(right, wide)?, bias.as_ref())?;
            self.write(out, &product);
            return Ok(());
        }
        let ([rows, depth, columns], [left, right]) = lined_up(out, left, right);
        let bias = bias.cloned().unwrap_or_else(|| Array::constant(out.device(), wide, -0.0)).expanded(dims);
        let (inputs, batch) = ([&left, &right, &bias], batch_of(out.layout()).dims);
        let [left_steps, [along_depth, along_columns], bias_steps] =
            inputs.map(|input| last_two(&input.layout().strides));
        let tile = 4 * self.abilities.dialect.side;
        parts(depth).try_for_each(|depths| {
            let launch = self
                .launch_for(out, Kernel::Multiply)
                .strided(batch, &inputs.map(|input| (input, batch_of(input.layout()))));
            let launch = launch.sizes(left_steps).sizes([along_columns, along_depth]).sizes(bias_steps);
            let launch = launch.sizes([out.layout().offset, rows, columns]).sizes(depths);
            let launch = launch.read_view(&left).read_view(&right).read_view(&bias).write(out);
            launch.by_teams(batch.count() * rows.div_ceil(tile) * columns.div_ceil(tile), self.threads())
        })
    }
}
