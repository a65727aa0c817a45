// What every shader has. Each declares `Parameters`, which the host writes field by field, and its arrays from binding
// 2 on: first those that it reads, then those that it writes.

// The first field of `Parameters`.
struct Grid {
    // A launch of more workgroups than the adapter takes at once is several dispatches.
    first_group: u32,
    tasks: u32,
    team_size: u32,
    // No compiler can know that this is 0.
    zero: u32,
}

// Where a kernel leaves the first bad value that it meets, for the host's next read.
struct Record {
    is_set: atomic<u32>,
    loop_was_cut: atomic<u32>,
    check: u32,
    position: u32,
    value: Long,
}

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage, read_write> record: Record;

// A 64-bit integer, low word first. Not every adapter has them.
alias Long = vec2<u32>;

fn report(check: u32, value: Long, position: u32) {
    if atomicOr(&record.is_set, 1u) == 0u {
        record.check = check;
        record.position = position;
        record.value = value;
    }
}

// Once a thread has gone round 65,535 times in all, llvmpipe silently ends each loop after one round.
fn watch_loops() {
    if WATCHES_LOOPS {
        var rounds = 0u;
        loop {
            rounds++;
            continuing { break if rounds >= p.grid.zero + 4u; }
        }
        if rounds != 4u {
            atomicStore(&record.is_set, 1u);
            atomicStore(&record.loop_was_cut, 1u);
        }
    }
}
