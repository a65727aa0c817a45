use shapegrad::io::{self, TensorFile};
use shapegrad::prelude::*;
use shapegrad::{AnyTensor, Error, f16};
use shapegrad_files::{Net, Scratch, Tied, assert_refused, bits, sample};

fn net() -> Net {
    let mut net = Net::init(&mut Rng::new(0));
    net.eval();
    net
}

fn open(name: &str) -> TensorFile<'static> {
    TensorFile::open(sample(name)).unwrap()
}

/// How far the network's output is from PyTorch's.
fn distance(net: &Net) -> f32 {
    let reference = open("net_io.safetensors");
    let x: Tensor<shape![Dyn, 2, 4, 3]> = reference.get("x").unwrap();
    let y: Tensor<shape![Dyn, 5]> = reference.get("y").unwrap();
    (net.head.forward(&net.flatten.forward(&net.features.forward(&x))) - y).abs().max().item()
}

#[test]
fn pytorchs_weights_give_pytorchs_output() {
    assert!(distance(&net()) > 0.1);
    for (name, prefix, limit) in [
        ("net.safetensors", "", 1e-5),
        ("net_metadata.safetensors", "", 1e-5),
        ("net_data_parallel.safetensors", "module.", 1e-5),
        ("net_compiled.safetensors", "_orig_mod.", 1e-5),
        ("net_both_prefixes.safetensors", "_orig_mod.module.", 1e-5),
        ("sharded/model.safetensors.index.json", "", 1e-5),
        ("sharded", "", 1e-5),
        ("net_f16.safetensors", "", 5e-3),
        ("net_bf16.safetensors", "", 5e-2),
    ] {
        let mut net = net();
        open(name).strip_prefix(prefix).load_into(&mut net).unwrap();
        assert!(distance(&net) < limit, "{name}: {}", distance(&net));
    }
}

#[test]
fn shards_load_from_memory() {
    let shards =
        [1, 2, 3].map(|n| std::fs::read(sample(&format!("sharded/model-0000{n}-of-00003.safetensors"))).unwrap());
    let mut net = net();
    let files = shards.iter().map(|bytes| TensorFile::from_bytes(bytes).unwrap());
    files.reduce(TensorFile::merge).unwrap().load_into(&mut net).unwrap();
    assert!(distance(&net) < 1e-5);
}

#[test]
fn one_error_lists_every_fault_and_nothing_changes() {
    let mut net = net();
    let before = bits(&net);
    let mut file = open("net.safetensors").rename(|name| name.replace("1.running_", "1.moving_"));
    file.insert("features.0.bias", Tensor::new([1_i32, 2, 3])).unwrap();
    file.insert("features.1.weight", Tensor::new([1e300_f64, 0.0, 0.0])).unwrap();
    file.insert("features.1.num_batches_tracked", Scalar::<f32>::full(0.5)).unwrap();
    let error = file.transpose(|name| name.starts_with("head.")).load_into(&mut net).unwrap_err();
    let Error::Weights { missing, unexpected, misfits, .. } = &error else { panic!("{error}") };
    assert_eq!(missing, &["features.1.running_mean", "features.1.running_var"]);
    assert_eq!(unexpected, &["features.1.moving_mean", "features.1.moving_var"]);
    let expected = [
        "`features.0.bias`: the file has i32, but a parameter needs floats",
        "`features.1.weight`: the value 1e300 does not fit in f32",
        "`head.weight`: the file has shape [12, 5], but the model has [5, 12]; see `transpose`",
        "`head.bias`: shape [5] cannot take the order of axes [1, 0]",
        "`features.1.num_batches_tracked`: the value 0.5 does not fit in i64",
    ];
    assert_eq!(misfits, &expected);
    assert_eq!(error.to_string().lines().count(), 10);
    assert_eq!(bits(&net), before);
}

#[test]
fn a_prefix_is_suggested_and_a_clash_of_names_is_refused() {
    let result = open("net_both_prefixes.safetensors").load_into(&mut net());
    assert_refused(result, &["try `strip_prefix(\"_orig_mod.module.\")`"]);
    let clashing = open("net.safetensors").rename(|name| name.replace("running_var", "running_mean"));
    assert_refused(clashing.load_into(&mut net()), &["`features.1.running_mean`: two tensors have this name"]);
}

#[test]
fn partial_loading_is_explicit() {
    let (mut net, is_head) = (net(), |name: &str| name.starts_with("head."));
    let head = bits(&net.head);
    assert_refused(open("net.safetensors").ignore(is_head).load_into(&mut net), &["`head.bias`: missing"]);
    open("net.safetensors").ignore(is_head).allow_missing(is_head).load_into(&mut net).unwrap();
    assert_eq!(bits(&net.head), head);
    open("net.safetensors").ignore(|name| !is_head(name)).strip_prefix("head.").load_into(&mut net.head).unwrap();
    assert!(distance(&net) < 1e-5);
}

#[test]
fn axes_are_reordered_across_pieces() {
    let stored = Tensor::<shape![70, 50, 41]>::randn(&mut Rng::new(0));
    let mut file = open("tied.safetensors").ignore(|_| true);
    file.insert("0", stored.clone()).unwrap();
    let mut model = (Param::new(Tensor::<shape![41, 70, 50], f64>::zeros()),);
    file.permute(|_| true, &[1, 0, 2]).permute(|_| true, &[2, 1, 0]).load_into(&mut model).unwrap();
    assert_eq!(*model.0, stored.permute::<2, 0, 1>().cast());
}

#[test]
fn a_kernel_is_reordered_in_every_way_when_a_piece_ends_within_a_row() {
    let stored = Tensor::<shape![2, 1, 190, 181]>::randn(&mut Rng::new(0));
    let read = |order: &[usize]| {
        let mut file = open("tied.safetensors");
        file.insert("0", stored.clone()).unwrap();
        file.permute(|_| true, order).get_any("0").unwrap().to_vec::<f32>()
    };
    assert!(read(&[3, 2, 0, 1]) == stored.permute::<3, 2, 0, 1>().to_vec());
    assert!(read(&[2, 1, 0, 3]) == stored.permute::<2, 1, 0, 3>().to_vec());
    assert!(read(&[1, 0, 2, 3]) == stored.to_vec());
}

#[test]
fn a_tie_is_compared_when_one_name_is_transposed() {
    let table: Tensor<shape![7, 5]> = open("tied.safetensors").get("embed.weight").unwrap();
    let load = |head: Tensor<shape![5, 7]>| {
        let mut file = open("tied.safetensors");
        file.insert("head.weight", head).unwrap();
        file.transpose(|name| name == "head.weight").load_into(&mut Tied::new(0))
    };
    load(table.t()).unwrap();
    assert_refused(load(table.t() + 1.0), &["the two differ"]);
    // The same values, in other places.
    assert_refused(load(Tensor::from_vec(table.to_vec()).unwrap()), &["the two differ"]);
}

#[test]
fn a_file_written_in_place_after_opening_is_refused_and_nothing_changes() {
    let folder = Scratch::new("in-place");
    let (path, mut model) = (folder.join("tied.safetensors"), Tied::new(0));
    let before = bits(&model);
    for lost_bytes in [0, 4] {
        io::save_weights(&path, &Tied::new(1)).unwrap();
        let (file, disk) =
            (TensorFile::open(&path).unwrap(), std::fs::File::options().write(true).open(&path).unwrap());
        // The time alone, and then the length alone.
        let facts = disk.metadata().unwrap();
        disk.set_len(facts.len() - lost_bytes).unwrap();
        disk.set_modified(if lost_bytes == 0 { std::time::UNIX_EPOCH } else { facts.modified().unwrap() }).unwrap();
        assert_refused(file.load_into(&mut model), &["has changed since it was opened"]);
        assert_refused(file.get_any("embed.weight"), &[if lost_bytes == 0 { "has changed" } else { "cut short" }]);
        assert_eq!(bits(&model), before);
    }
    io::save_weights(&path, &Tied::new(1)).unwrap();
    let file = TensorFile::open(&path).unwrap();
    io::save_weights(&path, &Tied::new(2)).unwrap();
    file.load_into(&mut model).unwrap();
    assert_eq!(bits(&model), bits(&Tied::new(1)), "a file that is replaced is still read whole");
}

#[test]
fn ties_survive_and_a_tied_file_fills_an_untied_model() {
    let table: Tensor<shape![7, 5]> = open("tied.safetensors").get("embed.weight").unwrap();
    let mut tied = Tied::new(0);
    open("tied.safetensors").load_into(&mut tied).unwrap();
    assert!(tied.head.weight.is_tied_to(&tied.embed.weight));
    assert!(*tied.head.weight == table && *tied.embed.weight == table);

    let mut untied = Tied::init(&mut Rng::new(0));
    untied.head = untied.head.without_bias();
    open("tied.safetensors").load_into(&mut untied).unwrap();
    assert!(*untied.head.weight == table && !untied.head.weight.is_tied_to(&untied.embed.weight));

    let mut both = open("tied.safetensors");
    both.insert("head.weight", table.clone()).unwrap();
    both.load_into(&mut tied).unwrap();
    both.insert("head.weight", &table + 1.0).unwrap();
    assert_refused(both.load_into(&mut tied), &["ties it to `embed.weight`, but the two differ"]);
    assert_refused(both.strip_prefix("embed.").load_into(&mut tied.embed), &["tied to a parameter outside"]);
}

#[test]
fn loading_changes_no_copy_and_keeps_a_parameter_trainable_or_frozen() {
    let mut net = net();
    net.features.freeze();
    let copy = net.clone();
    let before = bits(&copy);
    io::load_weights(sample("net.safetensors"), &mut net).unwrap();
    assert_eq!(bits(&copy), before);
    assert!(net.features.0.weight.is_frozen());
    net.head.weight.sum().backward();
    assert_eq!(net.head.weight.grad().unwrap().to_vec(), [1.0; 60]);
}

#[test]
fn what_is_saved_loads_again() {
    let folder = Scratch::new("saved");
    let (path, saved) = (folder.join("tied.safetensors"), Tied::new(1));
    io::save_weights(&path, &saved).unwrap();
    let file = TensorFile::open(&*folder).unwrap();
    assert!(file.names().eq(["embed.weight"]) && file.metadata("head.weight") == Some("embed.weight"));
    let mut loaded = Tied::new(2);
    file.load_into(&mut loaded).unwrap();
    assert_eq!(bits(&loaded), bits(&saved));

    let view = Tensor::new([[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]]).cast::<f16>().t();
    let tensors: [(_, AnyTensor); 2] =
        [("mask", Tensor::new([true, false, true]).into()), ("a\"\n", view.clone().into())];
    io::write_safetensors(&path, tensors).unwrap();
    assert_eq!(TensorFile::open(&path).unwrap().get("a\"\n").ok(), Some(view.clone()));
    assert_refused(io::write_safetensors(&path, [("a", view.clone()), ("a", view)]), &["taken twice"]);
    assert_eq!(TensorFile::open(&path).unwrap().get("mask").ok(), Some(Tensor::new([true, false, true])));
    assert_eq!(folder.file_names(), ["tied.safetensors"]);
}

#[test]
fn faults_of_a_folder_or_an_index_are_named() {
    let folder = Scratch::new("shards");
    assert_refused(TensorFile::open(&*folder), &["holds no `.safetensors` file"]);
    for name in ["a.safetensors", "b.safetensors"] {
        std::fs::copy(sample("tied.safetensors"), folder.join(name)).unwrap();
    }
    assert_refused(TensorFile::open(&*folder), &["a.safetensors", "b.safetensors", "give the path of one"]);
    let with_index = |text: &str| {
        std::fs::write(folder.join("model.safetensors.index.json"), text).unwrap();
        TensorFile::open(&*folder)
    };
    let file = with_index("\u{feff}{\"weight_map\":\r\n{\"embed.weight\": \"a.safetensors\"}}").unwrap();
    assert!(file.names().eq(["embed.weight"]));
    for (text, cause) in [
        (r#"{"weight_map": {"embed.weight": "c.safetensors"}}"#, "c.safetensors: "),
        (r#"{"weight_map": {"bias": "a.safetensors"}}"#, r#"the index puts "bias" in "a.safetensors""#),
        (r#"{"weight_map": {"x": "a.safetensors"}}"#, r#"the shard puts "embed.weight""#),
        (r#"{"weight_map": {"x": "../a.safetensors"}}"#, "outside the index's folder"),
        (r#"{"weight_map": {"x": 1}}"#, "no file name"),
        (r#"{"model_type": "gpt2"}"#, "no `weight_map`"),
        (r#"{"weight_map": "#, "not valid JSON"),
    ] {
        assert_refused(with_index(text), &[cause]);
    }
}
