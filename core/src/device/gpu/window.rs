//! Pooling and interpolation. The host lists which inputs make each output, so the kernels know no geometry.

use super::tables::{Table, Tables};
use crate::Result;
use crate::device::{Array, DType, Dims, Resampling, Windows};

/// Contiguous images. For each axis there is a [`table`], and the numbers of sources and of results.
pub(in crate::device) struct Planes<'a> {
    pub from: &'a Array,
    pub to: &'a Array,
    pub terms: [(Array, [usize; 2]); 2],
}

/// What a kernel does with the sources of a result. The arrays are the winners.
#[derive(Clone, Copy)]
pub(in crate::device) enum Visit<'a> {
    Resample,
    MaxPool(&'a Array),
    AddAtWinners(&'a Array),
}

pub(in crate::device) trait Pools {
    /// The device's tables, and the type that the weights have for images of this one.
    fn tables(&self, images: DType) -> (&Tables, DType);
    fn visit(&self, planes: &Planes<'_>, visit: Visit<'_>) -> Result<()>;
}

/// Where each result's terms start, where the last ones end, and then each term's source and the bits of its weight.
fn table(axis: Resampling, transposed: bool, weights: DType) -> Vec<u64> {
    let mut terms = Vec::new();
    for output in 0..axis.sizes()[1] {
        axis.terms(output, |cells, weight| {
            let bits = if weights == DType::F64 { weight.to_bits() } else { (weight as f32).to_bits().into() };
            terms.extend(
                cells.iter().map(|input| if transposed { (input, output, bits) } else { (output, input, bits) }),
            );
        });
    }
    terms.sort_by_key(|&(result, ..)| result);
    let starts =
        (0..=axis.sizes()[usize::from(!transposed)]).map(|result| terms.partition_point(|term| term.0 < result) as u64);
    starts.chain(terms.iter().flat_map(|&(_, source, bits)| [source as u64, bits])).collect()
}

/// Returns images of sizes `dims`.
fn by_terms(
    gpu: &impl Pools,
    visit: Visit<'_>,
    from: &Array,
    axes: [Resampling; 2],
    transposed: bool,
    dims: Dims,
) -> Result<Array> {
    let (from, to) = (from.contiguous()?, from.fresh(from.dtype(), dims)?);
    if dims.count() == 0 {
        return Ok(to);
    }
    let (tables, weights) = gpu.tables(from.dtype());
    let [down, across] = axes.map(|axis| {
        let [input, output] = axis.sizes();
        let table =
            tables.get(from.device(), Table::Terms { axis, transposed, weights }, || table(axis, transposed, weights));
        table.map(|table| (table, if transposed { [output, input] } else { [input, output] }))
    });
    gpu.visit(&Planes { from: &from, to: &to, terms: [down?, across?] }, visit).map(|()| to)
}

fn covering(windows: [Windows; 2]) -> [Resampling; 2] {
    windows.map(|windows| Resampling::Average { windows, count_padding: false })
}

pub(in crate::device) fn resample(
    gpu: &impl Pools,
    array: &Array,
    axes: [Resampling; 2],
    transposed: bool,
    dims: Dims,
) -> Result<Array> {
    by_terms(gpu, Visit::Resample, array, axes, transposed, dims)
}

pub(in crate::device) fn max_pool(
    gpu: &impl Pools,
    array: &Array,
    windows: [Windows; 2],
    dims: Dims,
) -> Result<(Array, Array)> {
    let winners = array.fresh(DType::U32, dims)?;
    Ok((by_terms(gpu, Visit::MaxPool(&winners), array, covering(windows), false, dims)?, winners))
}

pub(in crate::device) fn add_at_winners(
    gpu: &impl Pools,
    array: &Array,
    winners: &Array,
    windows: [Windows; 2],
    dims: Dims,
) -> Result<Array> {
    by_terms(gpu, Visit::AddAtWinners(winners), array, covering(windows), true, dims)
}
