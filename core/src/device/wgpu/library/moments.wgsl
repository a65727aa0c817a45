// The mean and variance of a row, whose elements the kernel's `element(row, i)` gives.

// The mean is in two parts, so that a large offset costs no digits.
struct Moments { rough_mean: T, rest_of_mean: T, variance: T }

fn centre(moments: Moments, value: T) -> T { return rounded(value - moments.rough_mean) - moments.rest_of_mean; }

fn mean_about(team: Team, len: u32, moments: Moments, squares: bool) -> T {
    var total = T(0);
    for (var i = team.first; i < len; i += team.size) {
        let gap = centre(moments, element(team.row, i));
        total += select(gap, gap * gap, squares);
    }
    return share(team, SUM, total) / T(max(len, 1u));
}

fn measure(team: Team, len: u32, centred: bool) -> Moments {
    var moments = Moments();
    if centred {
        moments.rough_mean = mean_about(team, len, moments, false);
        moments.rest_of_mean = mean_about(team, len, moments, false);
    }
    moments.variance = mean_about(team, len, moments, true);
    return moments;
}
