//! A user's values inside an op.

use std::cell::RefCell;
use std::ops::Deref;

/// A value that may own tracked tensors, as a closure or a constant argument can, where no node can unlink them.
///
/// One that is dropped while another is being dropped waits its turn, so a long chain of them needs no deep stack.
pub(crate) struct Foreign<T: Send + 'static>(Option<T>);

thread_local! {
    /// `Some` while this thread is dropping one.
    static WAITING: RefCell<Option<Vec<Box<dyn Send>>>> = const { RefCell::new(None) };
}

impl<T: Send> Foreign<T> {
    pub fn new(value: T) -> Foreign<T> {
        Foreign(Some(value))
    }
}

impl<T: Send> Deref for Foreign<T> {
    type Target = T;
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `drop` takes the value")
    }
}

impl<T: Send> Drop for Foreign<T> {
    fn drop(&mut self) {
        drop_in_turn(Box::new(self.0.take()));
    }
}

fn drop_in_turn(value: Box<dyn Send>) {
    /// Ends the turn even if a value's own `drop` panics.
    struct Turn;
    impl Drop for Turn {
        fn drop(&mut self) {
            WAITING.take();
        }
    }
    // While a thread ends its list may be gone, and the value is simply dropped.
    let is_first = WAITING.try_with(|waiting| {
        let mut waiting = waiting.borrow_mut();
        let is_first = waiting.is_none();
        waiting.get_or_insert_default().push(value);
        is_first
    });
    if is_first == Ok(true) {
        let _turn = Turn;
        while let Some(next) = WAITING.with_borrow_mut(|waiting| waiting.as_mut()?.pop()) {
            drop(next);
        }
    }
}
