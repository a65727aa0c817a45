// Relates images to their windows, which are `[planes, taps down, taps across, outputs down, outputs across]`.

// Tap `k` of output `i` reads input `i * stride + k * dilation - padding`. The host has checked that the `padded`
// length fits 32 bits, so no such position wraps into the image.
struct Sweep { input: u32, output: u32, kernel: u32, stride: u32, padding: u32, dilation: u32, padded: u32 }

struct Parameters { grid: Grid, down: Sweep, @align(16) across: Sweep, @align(16) images_offset: u32 }

@group(0) @binding(2) var<storage> source: array<T>;
@group(0) @binding(3) var<storage, read_write> out: array<T>;

// At least `input` if the tap lies in the padding.
fn input_of(sweep: Sweep, i: u32, tap: u32) -> u32 { return i * sweep.stride + tap * sweep.dilation - sweep.padding; }

// At least `output` if no output reads this input with this tap.
fn output_of(sweep: Sweep, i: u32, tap: u32) -> u32 {
    let start = i + sweep.padding - tap * sweep.dilation;
    let is_read = (i + sweep.padding >= tap * sweep.dilation) & (start % sweep.stride == 0u);
    return select(sweep.output, start / sweep.stride, is_read);
}

fn unfold(task: u32) {
    let outputs = p.down.output * p.across.output;
    let plane = task / outputs;
    let position = task % outputs;
    var at = plane * p.down.kernel * p.across.kernel * outputs + position;
    for (var down = 0u; down < p.down.kernel; down++) {
        let row = input_of(p.down, position / p.across.output, down);
        for (var across = 0u; across < p.across.kernel; across++) {
            let column = input_of(p.across, position % p.across.output, across);
            var value = T(0);
            if (row < p.down.input) & (column < p.across.input) {
                value = source[p.images_offset + (plane * p.down.input + row) * p.across.input + column];
            }
            out[at] = value;
            at += outputs;
        }
    }
}

// The transpose of `unfold`.
fn fold(task: u32) {
    let line = task / p.across.input;
    var sum = T(0);
    for (var down = 0u; down < p.down.kernel; down++) {
        let y = output_of(p.down, line % p.down.input, down);
        for (var across = 0u; (across < p.across.kernel) & (y < p.down.output); across++) {
            let x = output_of(p.across, task % p.across.input, across);
            let tap = (line / p.down.input * p.down.kernel + down) * p.across.kernel + across;
            if x < p.across.output { sum += source[(tap * p.down.output + y) * p.across.output + x]; }
        }
    }
    out[p.images_offset + task] = sum;
}
