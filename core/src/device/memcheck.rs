//! Tells valgrind about memory that we recycle, which would otherwise look written and in bounds. Only a debug build for
//! x86-64 Linux does so.

use std::ops::Range;

/// Lets the bytes `lent` of a block be used, once they have been written, and no others.
#[inline(always)]
pub(super) fn lend(block: &[u64], lent: Range<usize>) {
    /// As numbered in `valgrind/memcheck.h`.
    const MAKE_MEM_NOACCESS: usize = 0x4d43_0000;
    const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
    let start = block.as_ptr().addr();
    request([MAKE_MEM_NOACCESS, start, size_of_val(block), 0, 0, 0]);
    request([MAKE_MEM_UNDEFINED, start + lent.start, lent.len(), 0, 0, 0]);
}

#[inline(always)]
fn request(_words: [usize; 6]) {
    // SAFETY: the rotations add up to two whole turns and the exchange is of one register, so a CPU changes only its
    // flags. Valgrind knows the sequence: it reads the six words, and answers in `rdx`.
    #[cfg(all(debug_assertions, target_arch = "x86_64", target_os = "linux", not(miri)))]
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") _words.as_ptr(), inout("rdx") 0_usize => _, options(nostack, readonly),
        );
    }
}
