// The threads that share a task, or row: a power of two of those of a workgroup. No subgroup size is assumed.

struct Team {
    row: u32,
    size: u32,
    // A member takes the elements `first`, `first + size`, .. of the row. A team past the last row still takes part
    // in every barrier, but its `first` is past every end.
    first: u32,
    // The member's place in the workgroup.
    thread: u32,
}

// In the order of the host's `Reduction`.
const SUM = 0u;
const MAX = 1u;
const MIN = 2u;

fn identity(reduction: u32) -> T {
    return select(select(highest(), lowest(), reduction == MAX), T(), reduction == SUM);
}

// A NaN wins.
fn combine(reduction: u32, a: T, b: T) -> T {
    let wins = is_nan(b) | select(less(b, a), less(a, b), reduction == MAX);
    return select(select(a, b, wins), plus(a, b), reduction == SUM);
}

var<workgroup> shares: array<T, THREADS>;

// Gives each member the combination of every member's value.
fn share(team: Team, reduction: u32, own: T) -> T {
    let rank = team.thread & (team.size - 1u);
    var total = own;
    if p.grid.team_size > 1u {
        shares[team.thread] = own;
        workgroupBarrier();
        for (var gap = p.grid.team_size / 2u; gap > 0u; gap /= 2u) {
            if rank < gap {
                shares[team.thread] = combine(reduction, shares[team.thread], shares[team.thread + gap]);
            }
            workgroupBarrier();
        }
        total = shares[team.thread - rank];
        workgroupBarrier();
    }
    return total;
}
