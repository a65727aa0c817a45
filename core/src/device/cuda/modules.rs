//! Loading kernels: those that ship as PTX, a module at a time as they are first needed, and those that NVRTC compiles.

use super::driver::Explain;
use super::{Outcome, source};
use crate::device::{DType, Expression};
use cudarc::driver::{result, sys};
use cudarc::nvrtc;
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::LazyLock;

/// A module, a kernel in it, and the type that ends the kernel's name if it has one for each.
pub(super) type Name = (&'static str, &'static str, Option<DType>);

#[derive(Clone, Copy)]
pub(super) struct Function {
    pub handle: sys::CUfunction,
    /// The size of its one parameter.
    pub bytes: usize,
}

#[derive(Default)]
pub(super) struct Modules {
    loaded: HashMap<&'static str, sys::CUmodule>,
    functions: HashMap<Name, Function>,
    /// By the address of a user's expression. It is `None` where the interpreter has to serve.
    compiled: HashMap<(usize, DType), Option<Function>>,
}

// SAFETY: the handles belong to a context and not to a thread, and are never unloaded.
unsafe impl Send for Modules {}

pub(super) fn has_nvrtc() -> bool {
    // SAFETY: this opens NVIDIA's library, whose initialisers have no preconditions.
    static IS_PRESENT: LazyLock<bool> = LazyLock::new(|| unsafe { nvrtc::sys::is_culib_present() });
    *IS_PRESENT
}

fn c_string(text: &str) -> CString {
    CString::new(text).expect("PTX has no zero byte")
}

fn load(ptx: &str) -> Outcome<sys::CUmodule> {
    // SAFETY: the driver reads up to the zero byte, and keeps no pointer.
    unsafe { result::module::load_data(c_string(ptx).as_ptr().cast()) }.during("to compile the kernels")
}

fn find(module: sys::CUmodule, ptx: &str, symbol: &str) -> Outcome<Function> {
    // The entry starts `.entry name(.param .align 8 .b8 name_param_0[BYTES])`.
    let bytes =
        ptx.split_once(&format!(" {symbol}_param_0[")).and_then(|(_, rest)| rest.split_once(']')?.0.parse().ok());
    let bytes = bytes.ok_or_else(|| format!("the PTX has no kernel {symbol}"))?;
    // SAFETY: the module is never unloaded.
    let handle = unsafe { result::module::get_function(module, c_string(symbol)) }.during("to find a kernel")?;
    Ok(Function { handle, bytes })
}

impl Modules {
    pub fn function(&mut self, name: Name) -> Outcome<Function> {
        if let Some(&function) = self.functions.get(&name) {
            return Ok(function);
        }
        let (module, kernel, dtype) = name;
        let (_, ptx) =
            shapegrad_cuda_kernels::MODULES.iter().find(|(own, _)| *own == module).expect("the module ships");
        let handle = self.loaded.get(module).copied().map_or_else(|| load(ptx), Ok)?;
        self.loaded.insert(module, handle);
        let function =
            find(handle, ptx, &dtype.map_or_else(|| kernel.to_owned(), |dtype| format!("{kernel}_{dtype}")))?;
        self.functions.insert(name, function);
        Ok(function)
    }

    /// A user's expression as a kernel of its own. There is none without NVRTC, or if that is newer than the driver.
    pub fn compiled(&mut self, expression: &'static Expression, dtype: DType) -> Option<Function> {
        *self.compiled.entry((std::ptr::from_ref(expression).addr(), dtype)).or_insert_with(|| {
            let (text, symbol) = has_nvrtc().then(|| source::kernel(expression, dtype))?;
            let options = nvrtc::CompileOptions {
                arch: Some("compute_75"),
                options: vec!["--std=c++17".to_owned()],
                ..Default::default()
            };
            let ptx = nvrtc::compile_ptx_with_opts(text, options).ok()?.to_src();
            find(load(&ptx).ok()?, &ptx, &symbol).ok()
        })
    }
}
