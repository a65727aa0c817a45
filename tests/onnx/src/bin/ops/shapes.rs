//! Views, indices, and sizes that follow dynamic axes.

use super::*;

#[rustfmt::skip]
pub fn write(folder: &Path) -> Result<()> {
    case!(folder / views, |x: normal[Batch, Seq, 6], y: normal[Batch, 1]|
        x.clone(), x.contiguous(), x.reshape::<shape![Batch, Seq, 2, 3]>(), x.flatten::<0>(), x.flatten::<1>(),
        x.transpose::<0, 1>(), x.permute::<2, 0, 1>(), y.t(), y.squeeze::<1>(), x.unsqueeze::<1>(),
        y.expand::<shape![3, Batch, 4]>(), x.narrow::<1, 1, 3>(), x.slice::<2, 1, 6, 2>(), x.select::<0>(0),
        x.chunk::<2, 3>()[1].clone(), x.split::<2, 2, 4>().1, x.unbind::<2>().remove(4), x.detach(),
    );
    case!(folder / rearranged, |x: normal[Batch, Seq, 3], m: normal[Batch, 3, 3], v: normal[Seq]|
        (x, x).concat::<1>(), (x, m).concat::<1>(), [x, x].stack::<1>(), x.pad::<1, 1, 2>(1.5),
        x.pad_reflect::<1, 2, 1>(), x.pad_replicate::<0, 2, 1>(), x.pad_circular::<1, 3, 1>(), x.flip::<1>(),
        x.roll::<1>(-2), x.roll::<0>(40), x.repeat::<1, 2>(), x.repeat_interleave::<0, 3>(), m.diagonal(),
        x.diag_embed(), v.outer(v), x.slice_scatter::<1>(1, m), x.select_scatter::<1>(2, &m.select::<1>(0)),
    );
    case!(folder / indices, |x: normal[Batch, 4], table: normal[4, 3], i: label[Batch, 2], j: label[Seq]|
        x.gather::<1>(i), x.scatter_add::<1>(i, &x.narrow::<1, 0, 2>()), x.index_select::<1>(j), table.embedding(i),
        table.embedding_padded(j, 0), i.one_hot::<4>(),
    );
    case!(folder / made_beside, |x: normal[Batch, Seq], i: label[Batch]|
        x.zeros_like(), x.full_like(2.5) * x, i.ones_like(), x.new_zeros::<shape![Seq, 2, Batch]>(), x.ones_like().tril(0),
        Tensor::new([1.0_f32, 2.0]),
    );
    case!(folder / axes_that_are_formulas, |x: normal[Batch, Seq], y: normal[Batch, Seq + 1], z: normal[2 * Seq]|
        (x, y).concat::<1>(), z.chunk::<0, 2>()[1].clone(),
    );
    let ranges = Export::new().range(Batch(1)..=Batch(16)).range(Seq(2)..=Seq(40));
    case!(folder / sizes_as_numbers (ranges), |x: normal[Batch, Seq]|
        x.sum() * (1.0 / x.size::<0>() as f32), x / x.numel() as f32, x * (0.3 / (x.size::<1>() as f32).sqrt()),
        x * (1.0 / (x.size::<1>() - 1) as f32), x.select::<1>(x.size::<1>() - 1),
        x.narrow_with::<1, Dyn>(1, Dyn(x.size::<1>() - 1)), x.tril(x.size::<1>() as isize - 3),
        Tensor::<shape![Seq], u32>::arange_with(x.dim::<1>()).unwrap(),
        Tensor::<shape![Batch, Seq]>::arange_with((x.dim::<0>(), x.dim::<1>())).unwrap(),
        Tensor::<shape![Batch, Seq]>::eye_with((x.dim::<0>(), x.dim::<1>())).unwrap(),
        x.full_like(x.size::<0>() as f32), x.argmax::<1>().one_hot_with(x.dim::<1>()),
    );

    let x = normal::<shape![Batch, Seq]>(SIZES[0], &mut Rng::new(0));
    let case = Case::new(folder.join("outside_range"), &Export::new().range(Seq(2)..=Seq(8)), &x, |x| vec![x.relu().into()]);
    let mut case = case?;
    case.note("refuses.txt", "Seq must be from 2 to 8");
    for size in [1, 9] {
        case.expect(vec![x.new_zeros_with::<shape![Batch, Seq]>(Seq(size)).into()], vec![])?;
    }
    Ok(())
}
