// Gives each task a team.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let size = p.grid.team_size;
    let row = (p.grid.first_group + group.x) * (THREADS / size) + thread / size;
    let has_row = row < p.grid.tasks;
    KERNEL(Team(select(0u, row, has_row), size, select(0xffffffffu, thread & (size - 1u), has_row), thread));
    watch_loops();
}
