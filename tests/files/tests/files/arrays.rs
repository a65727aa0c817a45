//! Element types, IDX, and files that are not what they seem.

use shapegrad::io::{self, TensorFile};
use shapegrad::prelude::*;
use shapegrad::{Element, Result, f16};
use shapegrad_files::bytes::{gzipped, idx, one_tensor, read_all, safetensors};
use shapegrad_files::{Scratch, assert_refused, sample};

fn converted<E: Element>(dtype: &str, data: &[u8]) -> Result<E> {
    Ok(TensorFile::from_bytes(&one_tensor(dtype, "[]", data))?.get::<(), E>("x")?.item())
}

#[test]
fn a_value_is_converted_only_if_it_fits() {
    assert_eq!(converted::<u8>("I64", &255_i64.to_le_bytes()).ok(), Some(255));
    assert_eq!(converted::<i64>("U64", &i64::MAX.to_le_bytes()).ok(), Some(i64::MAX));
    assert_eq!(converted::<f32>("I16", &(-300_i16).to_le_bytes()).ok(), Some(-300.0));
    assert_eq!(converted::<u32>("U16", &[0xff, 0xff]).ok(), Some(65535));
    assert_eq!(converted::<i32>("I8", &[0x80]).ok(), Some(-128));
    assert_eq!(converted::<u32>("F64", &7.0_f64.to_le_bytes()).ok(), Some(7));
    assert_eq!(converted::<f32>("F64", &0.1_f64.to_le_bytes()).ok(), Some(0.1));
    assert_eq!(converted::<f16>("F32", &f32::NEG_INFINITY.to_le_bytes()).ok(), Some(f16::NEG_INFINITY));
    assert_eq!(converted::<u8>("BOOL", &[9]).ok(), Some(1));

    assert_refused(converted::<u32>("I64", &(-1_i64).to_le_bytes()), &["`x`: the value -1 does not fit in u32"]);
    assert_refused(converted::<i32>("U32", &(1_u32 << 31).to_le_bytes()), &["2147483648 does not fit in i32"]);
    assert_refused(converted::<i64>("U64", &[0xff; 8]), &["18446744073709551615 does not fit in i64"]);
    assert_refused(converted::<f32>("I32", &16_777_217_i32.to_le_bytes()), &["16777217 does not fit in f32"]);
    assert_refused(converted::<f64>("I64", &((1_i64 << 53) + 1).to_le_bytes()), &["9007199254740993 does not fit"]);
    assert_refused(converted::<f64>("I64", &i64::MAX.to_le_bytes()), &["does not fit in f64"]);
    assert_refused(converted::<i64>("F64", &2_f64.powi(63).to_le_bytes()), &["does not fit in i64"]);
    assert_refused(converted::<i64>("F32", &f32::NAN.to_le_bytes()), &["NaN does not fit"]);
    assert_refused(converted::<f16>("F32", &7e4_f32.to_le_bytes()), &["7e4 does not fit in f16"]);
    assert_refused(converted::<bool>("U8", &[2]), &["2 does not fit in bool"]);
    assert_refused(converted::<f32>("F8_E4M3", &[0]), &["no tensor can hold the type F8_E4M3"]);
}

#[test]
fn a_wrong_name_or_shape_is_named() {
    let file = TensorFile::open(sample("net_io.safetensors")).unwrap();
    assert_refused(file.get_any("z"), &[r#"no tensor named "z"; the file has ["x", "y"]"#]);
    assert_refused(file.get::<shape![Dyn, 6], f32>("y"), &["net_io.safetensors: `y`: ", "[1, 5]", "6"]);
    assert_refused(io::read_array::<shape![1, 5], f32>(sample("net_io.safetensors")), &["it has 2 tensors"]);
}

#[test]
fn other_files_are_told_for_what_they_are() {
    let overlapping =
        r#"{"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]},"b":{"dtype":"U8","shape":[2],"data_offsets":[1,3]}}"#;
    for (bytes, cause) in [
        (vec![], "empty"),
        (b"\n<!DOCTYPE html><html>".to_vec(), "web page"),
        (b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19.".to_vec(), "`torch.save`"),
        (b"width,length\n1,2\n".to_vec(), "not a safetensors"),
        (gzipped(b"width,length\n1,2\n"), "gzipped, but is not an IDX file"),
        (safetensors(overlapping, &[0; 3]), "invalid offset for tensor `b`"),
        (one_tensor("F32", "[3]", &[0; 8]), "header is damaged"),
        (one_tensor("U8", "[1,1,1,1,1,1,1,1,1]", &[0]), "9 axes, but the limit is 8"),
        ([one_tensor("U8", "[1]", &[0]), vec![0]].concat(), "extra bytes"),
    ] {
        assert_refused(read_all(&bytes), &[cause]);
    }
    assert_refused(TensorFile::open(sample("absent.npy")), &["absent.npy: "]);
}

#[test]
fn idx_files_are_read_plain_or_gzipped() {
    let folder = Scratch::new("idx");
    for (code, data) in [
        (0x08, vec![1, 200]),
        (0x0b, [1_i16, 200].map(i16::to_be_bytes).concat()),
        (0x0c, [1_i32, 200].map(i32::to_be_bytes).concat()),
        (0x0d, [1.0_f32, 200.0].map(f32::to_be_bytes).concat()),
        (0x0e, [1.0_f64, 200.0].map(f64::to_be_bytes).concat()),
    ] {
        let plain = idx(code, &[2, 1], &data);
        for bytes in [gzipped(&plain), [gzipped(&plain[..7]), gzipped(&plain[7..])].concat(), plain] {
            std::fs::write(folder.join("images"), bytes).unwrap();
            assert_eq!(io::read_array(folder.join("images")).ok(), Some(Tensor::new([[1.0_f32], [200.0]])));
        }
    }
    assert_eq!(read_all(&idx(0x09, &[], &[0xff])).unwrap()[0].to_vec::<i32>(), [-1]);
    let blank = read_all(&gzipped(&idx(0x08, &[100_000], &[0; 100_000]))).unwrap();
    assert_eq!(blank[0].sizes(), [100_000]);
}

#[test]
fn damage_to_an_idx_file_is_named() {
    let plain = idx(0x08, &[2, 3], &[1, 2, 3, 4, 5, 6]);
    for file in [gzipped(&plain), plain.clone()] {
        (1..file.len()).for_each(|len| assert_refused(read_all(&file[..len]), &["cut short"]));
    }
    let longer = [&plain[..], &[7]].concat();
    assert_refused(read_all(&longer), &["extra bytes"]);
    assert_refused(read_all(&gzipped(&longer)), &["extra bytes"]);
    assert_refused(read_all(&idx(0x0a, &[1], &[0])), &["no element type 0x0a"]);
    let mut packed = gzipped(&plain);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refused(read_all(&packed), &["damaged"]);
}
