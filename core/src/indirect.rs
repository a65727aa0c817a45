//! A way to keep release builds short.

/// Calls a function through a pointer, which LLVM turns back into a plain call.
///
/// Before rustc inlines anything into a function, it searches all that the function may call for a cycle. The search
/// stops at a pointer. Without these stops it would go through every kernel from every op, for many seconds in all.
macro_rules! indirect {
    ($function:path, $($argument:expr),*) => {{
        let pointer: fn($(indirect!(@any $argument)),*) -> _ = $function;
        pointer($($argument),*)
    }};
    (@any $argument:expr) => { _ };
}
