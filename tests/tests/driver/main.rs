//! What the library asks of the driver, and says of one that will not do. These need the stand-in, whose folder is in
//! `CUDA_STAND_IN`. Each test runs itself again in a process with a driver of its choosing.

use shapegrad::prelude::*;
use std::ffi::{CStr, c_char};

/// Runs `body` in a process that has these of the stand-in's folders on its library path, and these settings.
fn with_driver(folders: &[&str], settings: &[(&str, &str)], body: impl FnOnce()) {
    let root =
        std::path::PathBuf::from(std::env::var_os("CUDA_STAND_IN").expect("CUDA_STAND_IN names the stand-in's folder"));
    let path = std::env::join_paths(folders.iter().map(|folder| root.join(folder))).unwrap();
    let settings = settings.iter().map(|(name, value)| (format!("CUDA_STAND_IN_{name}"), value.into()));
    shapegrad_tests::in_own_process(settings.chain([("LD_LIBRARY_PATH".to_owned(), path)]), body);
}

/// The stand-in's own count of something that this thread has asked of it.
#[allow(unsafe_code)]
fn count(name: &CStr) -> u64 {
    // SAFETY: the library is the stand-in, which is loaded already, and this is its function's signature.
    unsafe {
        let library = libloading::Library::new("libcuda.so").unwrap();
        library.get::<unsafe extern "C" fn(*const c_char) -> u64>(b"cuStandInCount").unwrap()(name.as_ptr())
    }
}

fn counted<const N: usize>(names: [&CStr; N], body: impl FnOnce()) -> [u64; N] {
    let before = names.map(count);
    body();
    std::array::from_fn(|i| count(names[i]) - before[i])
}

macro_rules! refusals {
    ($($name:ident: $folders:expr, $settings:expr, $device:literal => $message:literal;)*) => {$(
        #[test]
        fn $name() {
            with_driver(&$folders, &$settings, || {
                let message = $device.parse::<Device>().unwrap_err().to_string();
                assert!(message.contains($message), "{message}");
            });
        }
    )*};
}
refusals! {
    no_driver: [], [], "cuda" => "cuda:0: no NVIDIA driver is installed";
    an_old_driver: [""], [("DRIVER_VERSION", "11080")], "cuda" => "cuda:0: the driver is too old: it has CUDA 11.8";
    no_gpu: [""], [("INIT_RESULT", "100")], "cuda" => "cuda:0: there is no such device: the driver sees no GPU";
    too_few_gpus: [""], [], "cuda:2" => "cuda:2: there is no such device: the driver sees 2";
    an_old_gpu: [""], [("CAPABILITY", "70")], "cuda" => "compute capability 7.0, and 7.5 is needed";
    a_driver_that_fails: [""], [("INIT_RESULT", "803")], "cuda" => "cuda:0: the driver failed to start";
    a_full_gpu: [""], [("MEMORY", "1000")], "cuda" => "cuda:0: the driver failed to allocate";
}

fn gpu() -> Device {
    let device = Device::cuda(0).unwrap();
    device.set_default();
    device
}

fn stepper() -> impl FnMut() {
    let rng = &mut Rng::new(0);
    let (mut model, mut adam, x) = (Linear::<8, 3>::init(rng), Adam::new(0.1), Tensor::<shape![4, 8]>::randn(rng));
    let labels = Tensor::new([0_u32, 1, 2, 1]);
    move || {
        model.forward(&x).tanh().cross_entropy(&labels).backward();
        let grads = model.take_grads();
        adam.step(&mut model, &grads);
    }
}

#[test]
fn a_steady_step_neither_allocates_nor_copies_nor_waits() {
    with_driver(&["", "cublas"], &[], || {
        let (device, mut step) = (gpu(), stepper());
        (0..2).for_each(|_| step());
        let names =
            [c"allocations", c"host_allocations", c"uploads", c"downloads", c"synchronizations", c"cublas_calls"];
        assert_eq!(counted(names, &mut step), [0, 0, 0, 0, 0, 2]);
        (0..2).for_each(|_| device.capture(&mut step));
        let names = [c"launches", c"cublas_calls", c"graph_launches", c"uploads", c"synchronizations"];
        assert_eq!(counted(names, || device.capture(step)), [0, 0, 1, 1, 0]);
        device.synchronize().unwrap();
    });
}

#[differentiable(pointwise)]
fn wave(x: f32) -> f32 {
    (2.0 * x).sin() * x + 1.0
}

fn launches_and_compiles() -> [u64; 2] {
    let (device, x) = (gpu(), Tensor::new([0.0_f32, 1.0]));
    let run = || shapegrad_tests::assert_near(&x.map::<wave>(), &[1.0, 2_f64.sin() + 1.0]);
    assert_eq!(
        format!("{device:?}").contains("with NVRTC"),
        std::env::var("LD_LIBRARY_PATH").unwrap().contains("nvrtc")
    );
    counted([c"launches", c"nvrtc_compiles"], || (0..3).for_each(|_| run()))
}

#[test]
fn a_users_function_is_compiled_once_with_nvrtc() {
    // Each check also converts the result.
    with_driver(&["", "nvrtc"], &[], || assert_eq!(launches_and_compiles(), [6, 1]));
}

#[test]
fn a_users_function_is_one_kernel_without_nvrtc() {
    with_driver(&[""], &[], || assert_eq!(launches_and_compiles(), [6, 0]));
}

#[test]
fn the_cache_gives_way_before_memory_runs_out() {
    with_driver(&[""], &[("MEMORY", "8000000")], || {
        let device = gpu();
        for millions in [3, 4, 5, 6] {
            assert_eq!(Tensor::<shape![Dyn], i64>::ones_with(Dyn(millions * 125_000)).unwrap().at([7]), 1);
        }
        assert!(device.usage().bytes_cached < 7_000_000);
        let mut model =
            on_cpu(|| (Linear::<10, 10>::init(&mut Rng::new(0)), Linear::<2_000, 1_000>::init(&mut Rng::new(0))));
        assert!(model.to_device(&device).unwrap_err().to_string().contains("out of memory"));
        assert_eq!(model.0.weight.device(), Device::CPU);
    });
}

fn on_cpu<R>(body: impl FnOnce() -> R) -> R {
    Device::CPU.set_default();
    body()
}

#[test]
fn two_gpus_are_two_devices() {
    with_driver(&["", "cublas"], &[], || {
        let [first, second] = [0, 1].map(|index| Device::cuda(index).unwrap());
        let here = Tensor::<shape![2, 2]>::arange().to_device(&first).unwrap();
        let there = here.to_device(&second).unwrap();
        assert_eq!((there.matmul(&there).to_vec(), here.exp().device()), (vec![2.0, 3.0, 6.0, 11.0], first));
        assert!(shapegrad_tests::panic_message(|| &here + &there).contains("on cuda:0 and on cuda:1"));
    });
}
