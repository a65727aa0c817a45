//! Loading kernels: those that ship as PTX, one at a time as they are first needed, and those that NVRTC compiles.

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

/// A module's PTX with one kernel left in it. The driver would take seconds to compile them all.
fn only(ptx: &str, symbol: &str) -> String {
    const ENTRY: &str = ".visible .entry ";
    let mut parts = ptx.split(ENTRY);
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |text, part| match part.split_once('(') {
        Some((name, _)) if name == symbol => text + ENTRY + part,
        // Functions that kernels call may lie between them.
        _ => text + part.split_once("\n}\n").map_or("", |(_, rest)| rest),
    })
}

/// `ptx` has this one kernel.
fn load(ptx: &str, symbol: &str) -> Outcome<Function> {
    // It starts `.entry name(.param .align 8 .b8 name_param_0[BYTES])`.
    let bytes =
        ptx.split_once(&format!(" {symbol}_param_0[")).and_then(|(_, rest)| rest.split_once(']')?.0.parse().ok());
    let bytes = bytes.ok_or_else(|| format!("the PTX has no kernel {symbol}"))?;
    // SAFETY: the driver reads up to the zero byte, and keeps no pointer.
    let module = unsafe { result::module::load_data(c_string(ptx).as_ptr().cast()) }.during("to compile a kernel")?;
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
        let symbol = dtype.map_or_else(|| kernel.to_owned(), |dtype| format!("{kernel}_{dtype}"));
        let function = load(&only(ptx, &symbol), &symbol)?;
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
            load(&ptx, &symbol).ok()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_comes_out_of_its_module_whole_and_alone() {
        for (_, ptx) in shapegrad_cuda_kernels::MODULES {
            for (symbol, _) in ptx.split(".entry ").skip(1).filter_map(|entry| entry.split_once('(')) {
                let part = only(ptx, symbol);
                assert_eq!(part.matches(".entry ").count(), 1, "{symbol}");
                assert_eq!(part.matches(".func").count(), ptx.matches(".func").count(), "{symbol}");
                assert_eq!(part.matches('{').count(), part.matches('}').count(), "{symbol}");
            }
        }
    }
}
