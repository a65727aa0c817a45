//! The peak memory of loading. The allocator counts for the whole process, so there is one test.

use cap::Cap;
use shapegrad::io::{self, TensorFile};
use shapegrad::prelude::*;
use shapegrad::{bf16, f16};
use shapegrad_files::Scratch;
use shapegrad_files::bytes::safetensors;
use std::alloc::System;
use std::io::Write;
use std::path::Path;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const ROWS: usize = 4100;
const WIDTH: usize = 1024;
const UPRIGHT: [usize; 3] = [ROWS, WIDTH, 1];

/// Nearly all of it is one tied table, so a second copy of any tensor would pass the limit. Its size is just above a
/// power of two, where the allocator rounds up most.
#[derive(Module)]
struct Model {
    embed: Param<shape![{ ROWS }, { WIDTH }, 1]>,
    head: Param<shape![{ ROWS }, { WIDTH }, 1]>,
}

/// Writes the table under each name and with its sizes, a row at a time.
fn write(path: &Path, names: &[(&str, [usize; 3])], dtype: &str, element: &[u8]) {
    let len = ROWS * WIDTH * element.len();
    let describe = |(i, (name, sizes)): (usize, &(&str, [usize; 3]))| {
        format!(r#""{name}":{{"dtype":"{dtype}","shape":{sizes:?},"data_offsets":{:?}}}"#, [i * len, (i + 1) * len])
    };
    let header: Vec<_> = names.iter().enumerate().map(describe).collect();
    let (mut file, row) = (std::fs::File::create(path).unwrap(), element.repeat(WIDTH));
    file.write_all(&safetensors(&format!("{{{}}}", header.join(",")), &[])).unwrap();
    (0..ROWS * names.len()).for_each(|_| file.write_all(&row).unwrap());
}

#[test]
fn loading_and_saving_peak_under_1_3_times_the_model() {
    let folder = Scratch::new("memory");
    let (path, before) = (folder.join("model.safetensors"), ALLOCATOR.allocated());
    let embed = Param::new(Tensor::zeros().contiguous());
    let mut model = Model { head: embed.tied(), embed };
    let check = |what: &str, model: &Model, value: f32| {
        let ratio = (ALLOCATOR.max_allocated() - before) as f64 / (ROWS * WIDTH * size_of::<f32>()) as f64;
        println!("{what}: the peak so far is {ratio:.3} times the model");
        assert!((1.0..1.3).contains(&ratio));
        assert_eq!([model.embed.at([0, 0, 0]), model.head.at([ROWS - 1, WIDTH - 1, 0])], [value; 2]);
    };

    write(&path, &[("embed", UPRIGHT)], "F32", &1_f32.to_le_bytes());
    io::load_weights(&path, &mut model).unwrap();
    check("f32", &model, 1.0);

    io::save_checkpoint(folder.join("checkpoint"), &model, &[]).unwrap();
    check("saving", &model, 1.0);

    write(&path, &[("embed", UPRIGHT), ("head", UPRIGHT)], "F16", &f16::from_f32(2.0).to_bits().to_le_bytes());
    io::load_weights(&path, &mut model).unwrap();
    check("f16 under both names", &model, 2.0);

    write(&path, &[("head", [WIDTH, ROWS, 1])], "BF16", &bf16::from_f32(3.0).to_bits().to_le_bytes());
    TensorFile::open(&path).unwrap().permute(|_| true, &[1, 0, 2]).load_into(&mut model).unwrap();
    check("bf16, transposed", &model, 3.0);

    // As in a kernel of 1 by 1, one entry of the first axis holds everything.
    write(&path, &[("embed", UPRIGHT), ("head", [1, WIDTH, ROWS])], "F32", &5_f32.to_le_bytes());
    let reordered = || TensorFile::open(&path).unwrap().permute(|name| name == "head", &[2, 1, 0]);
    reordered().ignore(|name| name == "embed").load_into(&mut model).unwrap();
    check("f32, reordered from a first axis of 1", &model, 5.0);
    reordered().load_into(&mut model).unwrap();
    check("f32 under both names, one reordered", &model, 5.0);

    io::load_checkpoint(folder.join("checkpoint"), &mut model, &mut []).unwrap();
    check("a checkpoint", &model, 1.0);

    write(&path, &[("embed", UPRIGHT)], "F64", &4_f64.to_le_bytes());
    io::load_weights(&path, &mut model).unwrap();
    check("f64", &model, 4.0);
}
