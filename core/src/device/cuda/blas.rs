//! Matrix products by cuBLAS, where it is installed.

use super::Outcome;
use super::driver;
use crate::device::DType;
use cudarc::cublas::sys::{self, cublasComputeType_t as Compute, cublasOperation_t as Operation, cudaDataType};
use cudarc::driver::sys::CUstream;
use std::ffi::c_void;
use std::ptr::{from_ref, without_provenance_mut};

/// With room of its own, cuBLAS allocates nothing inside a captured graph. NVIDIA advises this much for an H100.
const WORKSPACE: usize = 32 << 20;

/// A stack of matrices as cuBLAS reads them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Matrices {
    pub address: u64,
    /// Whether each column lies side by side, rather than each row.
    pub by_columns: bool,
    /// The elements from one such line to the next, and from one matrix to the next.
    pub leading: i32,
    pub stride: i64,
}

/// `out = left @ right`, or `out += left @ right`, where `out` is row-major.
#[derive(PartialEq)]
pub(super) struct Gemm {
    pub dtype: DType,
    pub allows_tf32: bool,
    pub adds: bool,
    /// The batch, the rows, the depth and the columns.
    pub sizes: [i32; 4],
    pub left: Matrices,
    pub right: Matrices,
    pub out: u64,
}

pub(super) struct Blas(sys::cublasHandle_t);

impl Blas {
    /// There is none if the library is missing, older than 11, or unable to start on this driver.
    pub fn open(stream: CUstream) -> Option<Blas> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: opening NVIDIA's library has no preconditions. The symbol, which is the newest that is used, is only
        // looked up. The stream and the workspace live as long as the process, and a context is current.
        unsafe {
            if !sys::is_culib_present() || sys::culib().get::<*const c_void>(b"cublasSetWorkspace_v2\0").is_err() {
                return None;
            }
            sys::cublasCreate_v2(&raw mut handle).result().ok()?;
            // Setting the stream resets the workspace, so it comes first.
            sys::cublasSetStream_v2(handle, stream.cast()).result().ok()?;
            sys::cublasSetWorkspace_v2(handle, pointer(driver::allocate(WORKSPACE).ok()?), WORKSPACE).result().ok()?;
            // Without this, the partial sums of a long product of half floats may be added as half floats.
            sys::cublasSetMathMode(handle, sys::cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
                .result()
                .ok()?;
        }
        Some(Blas(handle))
    }

    /// cuBLAS is column-major, and a row-major matrix is its own transpose there. So it is asked for `right' @ left'`.
    pub fn run(&self, gemm: &Gemm) -> Outcome {
        let Gemm { dtype, allows_tf32, adds, sizes: [batch, rows, depth, columns], left, right, out } = *gemm;
        let (data, compute) = match dtype {
            DType::F16 => (cudaDataType::CUDA_R_16F, Compute::CUBLAS_COMPUTE_32F),
            DType::BF16 => (cudaDataType::CUDA_R_16BF, Compute::CUBLAS_COMPUTE_32F),
            DType::F64 => (cudaDataType::CUDA_R_64F, Compute::CUBLAS_COMPUTE_64F),
            _ if allows_tf32 => (cudaDataType::CUDA_R_32F, Compute::CUBLAS_COMPUTE_32F_FAST_TF32),
            _ => (cudaDataType::CUDA_R_32F, Compute::CUBLAS_COMPUTE_32F),
        };
        // The two factors have the type of the computation.
        let (singles, doubles) = ([1.0, f32::from(adds)], [1.0, f64::from(adds)]);
        let [alpha, beta]: [*const c_void; 2] = match dtype {
            DType::F64 => doubles.each_ref().map(|factor| from_ref(factor).cast()),
            _ => singles.each_ref().map(|factor| from_ref(factor).cast()),
        };
        let operation = |of: Matrices| if of.by_columns { Operation::CUBLAS_OP_T } else { Operation::CUBLAS_OP_N };
        let (a, b, c, algorithm) =
            (pointer(right.address), pointer(left.address), pointer(out), sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT);
        // SAFETY: the factors are read during the call. All else is device memory, whose extent the arrays vouched for.
        #[rustfmt::skip]
        let status = unsafe {
            if batch == 1 {
                sys::cublasGemmEx(
                    self.0, operation(right), operation(left), columns, rows, depth,
                    alpha, a, data, right.leading, b, data, left.leading, beta, c, data, columns, compute, algorithm,
                )
            } else {
                sys::cublasGemmStridedBatchedEx(
                    self.0, operation(right), operation(left), columns, rows, depth,
                    alpha, a, data, right.leading, right.stride, b, data, left.leading, left.stride,
                    beta, c, data, columns, i64::from(rows) * i64::from(columns), batch, compute, algorithm,
                )
            }
        };
        status
            .result()
            .map_err(|_| format!("cuBLAS failed on {batch} of [{rows}, {depth}] by [{depth}, {columns}]: {status:?}"))
    }
}

fn pointer(address: u64) -> *mut c_void {
    without_provenance_mut(address as usize)
}
