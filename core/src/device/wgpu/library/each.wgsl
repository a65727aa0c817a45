// Gives each task one thread.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let task = (p.grid.first_group + group.x) * THREADS + thread;
    if task < p.grid.tasks {
        KERNEL(task);
        watch_loops();
    }
}
