//! `.npy`, `.npz` and `ndarray`. `check_rewritten.py` has NumPy read what we write.

use shapegrad::io::{self, TensorFile};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, bf16};
use shapegrad_files::bytes::{npy, read_all};
use shapegrad_files::{Scratch, assert_refused, bits, sample};

#[test]
fn arrays_go_out_and_come_back() {
    let folder = Scratch::new("numpy");
    let view = Tensor::new([[1_i64, 2, 3], [4, 5, i64::MIN]]).t();
    io::write_npy(folder.join("a.npy"), view.clone()).unwrap();
    assert_eq!(io::read_array(folder.join("a.npy")).ok(), Some(view.clone()));
    assert_refused(io::write_npy(folder.join("a.npy"), view.cast::<bf16>()), &["NumPy has no bf16"]);
    assert_eq!(io::read_array(folder.join("a.npy")).ok(), Some(view));

    let [saved, mut loaded] = [0, 1].map(|seed| Linear::<3, 2>::init(&mut Rng::new(seed)));
    io::write_npz(folder.join("a.npz"), saved.named_parameters()).unwrap();
    io::load_weights(folder.join("a.npz"), &mut loaded).unwrap();
    assert_eq!(bits(&loaded), bits(&saved));
    assert_refused(
        io::write_npz(folder.join("a.npz"), [("a", Scalar::<f32>::ones()), ("a", Scalar::ones())]),
        &["twice"],
    );
}

#[test]
fn an_integer_that_does_not_fit_is_an_error() {
    assert_eq!(io::read_array(sample("int64.npy")).ok(), Some(Tensor::new([3_u32, 0, 9, 1, 4])));
    assert_refused(io::read_array::<shape![5], u32>(sample("int64_wide.npy")), &["-1 does not fit in u32"]);
    assert_refused(io::read_array::<shape![5], i32>(sample("int64_wide.npy")), &["2147483648 does not fit in i32"]);
    assert_eq!(read_all(&npy(">i2", "(1,)", &[0xff, 0xfe])).unwrap()[0].to_vec::<i32>(), [-2]);
    assert_refused(read_all(&npy("<U1", "(1,)", &[0; 4])), &["no tensor can hold text"]);
    for dtype in ["<M8[D]", ">M8[ns]", "<m8[10s]", "<m8"] {
        assert_refused(read_all(&npy(dtype, "(1,)", &[0; 8])), &["no tensor can hold dates or durations"]);
    }
}

#[test]
fn a_damaged_member_is_found_before_a_model_changes_and_spoils_no_other() {
    let folder = Scratch::new("member");
    let (path, mut model) = (folder.join("a.npz"), Linear::<1, 1>::init(&mut Rng::new(0)));
    let tensors: [(_, AnyTensor); 2] =
        [("weight", Tensor::new([[1.0_f32]]).into()), ("bias", Tensor::new([0.1_f32]).into())];
    io::write_npz(&path, tensors).unwrap();
    let (whole, before) = (std::fs::read(&path).unwrap(), bits(&model));
    for (mark, cause) in [(&0.1_f32.to_le_bytes()[..], "a checksum does not match"), (b"NUMPY", "not a NumPy array")] {
        let mut bytes = whole.clone();
        bytes[whole.windows(mark.len()).rposition(|window| window == mark).unwrap()] ^= 1;
        let file = TensorFile::from_bytes(&bytes).unwrap();
        assert_refused(file.load_into(&mut model), &[cause]);
        assert_eq!(bits(&model), before);
        assert_eq!(file.get("weight").ok(), Some(Tensor::new([[1.0_f32]])));
    }
}

#[test]
fn ndarray_converts_both_ways_in_any_layout() {
    let array = ndarray::array![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let tensor = Tensor::<shape![Dyn, 2]>::from_ndarray(&array.t()).unwrap();
    assert_eq!(tensor.to_vec(), [1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    assert_eq!(tensor.t().to_ndarray(), array);
    assert_eq!(Scalar::<u8>::full(7).to_ndarray(), ndarray::arr0(7));
    assert_refused(Tensor::<shape![3, 2]>::from_ndarray(&array.into_dyn()), &["[2, 3]"]);
}
