use super::pool::Pool;
use super::*;
use std::panic::catch_unwind;
use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

fn counters(len: usize) -> Vec<AtomicUsize> {
    (0..len).map(|_| AtomicUsize::new(0)).collect()
}

#[test]
fn a_bad_count_names_the_variable_and_the_value() {
    assert_eq!(parse_count(" 12\n"), Ok(12));
    assert_eq!(parse_count("1024"), Ok(1024));
    for text in ["", "0", "-1", "two", "1.5", "1025", "99999999999999999999999"] {
        let message = parse_count(text).unwrap_err();
        assert!(message.contains("SHAPEGRAD_THREADS") && message.contains(&format!("{text:?}")), "{message}");
    }
}

#[test]
fn every_task_runs_once() {
    static POOL: Pool = Pool::new();
    for round in 0..3000 {
        let runs = counters(2 + round % 37);
        assert!(POOL.try_run(3, runs.len(), &|index| _ = runs[index].fetch_add(1, Relaxed)));
        assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
    }
}

#[test]
fn sleeping_workers_wake() {
    static POOL: Pool = Pool::new();
    for _ in 0..3 {
        // The barrier opens only if three threads hold a task at once.
        let barrier = Barrier::new(3);
        assert!(POOL.try_run(2, 3, &|_| _ = barrier.wait()));
        thread::sleep(std::time::Duration::from_millis(20));
    }
}

#[test]
fn a_panic_on_either_side_reaches_the_caller_and_the_pool_lives_on() {
    static POOL: Pool = Pool::new();
    for failing in [0, 1, 0] {
        let (barrier, survivors) = (Barrier::new(2), AtomicUsize::new(0));
        let task = |index| {
            barrier.wait();
            assert!(index != failing, "task {index} failed");
            thread::yield_now();
            survivors.fetch_add(1, Relaxed);
        };
        let payload = catch_unwind(|| POOL.try_run(1, 2, &task)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&format!("task {failing} failed")));
        assert_eq!(survivors.load(Relaxed), 1);
    }
}

#[test]
fn nested_and_concurrent_calls_complete() {
    let runs = counters(35);
    let nested = || for_each(5, &|outer| for_each(7, &|inner| _ = runs[outer * 7 + inner].fetch_add(1, Relaxed)));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..200).for_each(|_| nested()));
        }
    });
    assert!(runs.iter().all(|count| count.load(Relaxed) == 800));
}

#[test]
fn chunks_cover_the_slice() {
    for (len, chunk_len) in [(0, 0), (0, 4), (3, 4), (4, 4), (5, 4), (1000, 7), (9, usize::MAX)] {
        let mut data = vec![0; len];
        for_each_chunk(&mut data, chunk_len, |index, chunk| {
            chunk.iter_mut().zip(index * chunk_len..).for_each(|(value, position)| *value += position + 1);
        });
        assert!(data.into_iter().eq(1..=len));
    }
}

#[test]
fn items_reach_their_task() {
    for len in [0, 1, 50] {
        let mut data = vec![0; len];
        for_each_item(data.iter_mut().zip(1..).collect(), |(value, number)| *value += number);
        assert!(data.into_iter().eq(1..=len));
    }
}
