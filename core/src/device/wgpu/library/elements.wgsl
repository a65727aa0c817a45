// Elements of any type as their bits: up to three operands that are read, and a fourth that is written.

@group(0) @binding(2) var<storage> first_words: array<u32>;
@group(0) @binding(3) var<storage> second_words: array<u32>;
@group(0) @binding(4) var<storage> third_words: array<u32>;
// Neighbouring threads share a word of narrow elements.
@group(0) @binding(5) var<storage, read_write> out_words: array<atomic<u32>>;

const OUT = 3u;

fn word(operand: u32, at: u32) -> u32 {
    if operand == 0u { return first_words[at]; }
    if operand == 1u { return second_words[at]; }
    return third_words[at];
}

fn low_mask(bytes: u32) -> u32 { return 0xffffffffu >> (32u - 8u * min(bytes, 4u)); }

fn load_at(operand: u32, at: u32) -> Long {
    if p.operands[operand].is_constant != 0u { return p.operands[operand].constant; }
    let bytes = p.operands[operand].format.bytes;
    let byte = at * bytes;
    var element = Long((word(operand, byte / 4u) >> (byte % 4u * 8u)) & low_mask(bytes), 0u);
    if bytes == 8u { element.y = word(operand, byte / 4u + 1u); }
    return element;
}

fn load(operand: u32, flat: u32) -> Long { return load_at(operand, place(operand, flat)); }

fn load_integer(operand: u32, flat: u32) -> Long {
    let element = load(operand, flat);
    let format = p.operands[operand].format;
    let extends_sign = (format.is_signed != 0u) & (format.bytes == 4u) & (element.x >> 31u != 0u);
    return Long(element.x, select(element.y, 0xffffffffu, extends_sign));
}

fn store_at(at: u32, element: Long) {
    let bytes = p.operands[OUT].format.bytes;
    let byte = at * bytes;
    if bytes < 4u {
        atomicAnd(&out_words[byte / 4u], ~(low_mask(bytes) << (byte % 4u * 8u)));
        atomicOr(&out_words[byte / 4u], (element.x & low_mask(bytes)) << (byte % 4u * 8u));
    } else {
        atomicStore(&out_words[byte / 4u], element.x);
        if bytes == 8u { atomicStore(&out_words[byte / 4u + 1u], element.y); }
    }
}

fn store(flat: u32, element: Long) { store_at(place(OUT, flat), element); }
