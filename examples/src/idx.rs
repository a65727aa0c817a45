//! The IDX files of MNIST and Fashion-MNIST, gzipped or not.

use flate2::read::MultiGzDecoder;
use std::io::{ErrorKind, Read};
use std::path::Path;

/// The most bytes that a header may claim.
const LIMIT: usize = 1 << 30;

/// An array of bytes with `RANK` axes.
#[derive(Debug, PartialEq)]
pub struct Idx<const RANK: usize> {
    /// The size of each axis.
    pub sizes: [usize; RANK],
    /// The elements in row-major order.
    pub values: Vec<u8>,
}

/// Reads a file of unsigned bytes. Memory grows with what the file holds, never with what its header claims.
pub fn read<const RANK: usize>(path: &Path) -> Result<Idx<RANK>, String> {
    let file = std::fs::File::open(path).map_err(|error| error.to_string());
    file.and_then(parse).map_err(|cause| format!("{}: {cause}", path.display()))
}

fn parse<const RANK: usize>(mut file: impl Read) -> Result<Idx<RANK>, String> {
    let start: [u8; 2] = header(&mut file)?;
    let file = start.chain(file);
    if start == [0x1f, 0x8b] { parse_plain(MultiGzDecoder::new(file)) } else { parse_plain(file) }
}

fn parse_plain<const RANK: usize>(mut file: impl Read) -> Result<Idx<RANK>, String> {
    match header(&mut file)? {
        [0, 0, 8, rank] if usize::from(rank) == RANK => {}
        [0, 0, 8, rank] => return Err(format!("expected {RANK} axes, but the file has {rank}")),
        [0, 0, kind, _] => {
            return Err(format!("expected unsigned bytes (type 0x08), but the file has type {kind:#04x}"));
        }
        _ => return Err("this is not an IDX file: it does not start with two zero bytes".to_owned()),
    }
    let mut sizes = [0; RANK];
    for size in &mut sizes {
        *size = u32::from_be_bytes(header(&mut file)?) as usize;
    }
    let count = sizes.iter().try_fold(1, |count: usize, &size| count.checked_mul(size)).filter(|&count| count <= LIMIT);
    let count = count.ok_or_else(|| format!("the header claims sizes {sizes:?}, more than the limit of 1 GiB"))?;
    let mut values = Vec::new();
    // Asking for one byte more finds extra data, and makes the decoder test its checksum.
    file.take(count as u64 + 1).read_to_end(&mut values).map_err(describe)?;
    match values.len() {
        len if len == count => Ok(Idx { sizes, values }),
        len if len < count => {
            Err(format!("the file is cut short: sizes {sizes:?} need {count} bytes, but it has {len}"))
        }
        _ => Err(format!("the file holds more than the {count} bytes that sizes {sizes:?} need")),
    }
}

fn header<const N: usize>(file: &mut impl Read) -> Result<[u8; N], String> {
    let mut bytes = [0; N];
    file.read_exact(&mut bytes).map(|()| bytes).map_err(describe)
}

fn describe(error: std::io::Error) -> String {
    match error.kind() {
        ErrorKind::UnexpectedEof => "the file is cut short".to_owned(),
        ErrorKind::InvalidInput | ErrorKind::InvalidData => format!("the file is damaged: {error}"),
        _ => error.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::{Compression, read::GzEncoder};

    const FILE: [u8; 18] = [0, 0, 8, 2, 0, 0, 0, 2, 0, 0, 0, 3, 1, 2, 3, 4, 5, 6];

    fn gzipped(bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        GzEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    }

    fn fault(bytes: &[u8]) -> String {
        parse::<2>(bytes).unwrap_err()
    }

    #[test]
    fn plain_and_gzipped_files_agree() {
        for file in [FILE.to_vec(), gzipped(&FILE)] {
            assert_eq!(parse(&file[..]), Ok(Idx { sizes: [2, 3], values: vec![1, 2, 3, 4, 5, 6] }));
        }
    }

    #[test]
    fn a_file_cut_anywhere_says_so() {
        for file in [FILE.to_vec(), gzipped(&FILE)] {
            for len in 0..file.len() {
                assert!(fault(&file[..len]).contains("cut short"), "{len}: {}", fault(&file[..len]));
            }
        }
    }

    #[test]
    fn each_kind_of_damage_is_named() {
        let with = |at: usize, byte: u8| fault(&[&FILE[..at], &[byte], &FILE[at + 1..]].concat());
        assert!(with(0, b'<').contains("not an IDX file"));
        assert!(with(2, 0x0d).contains("type 0x0d"));
        assert!(with(3, 1).contains("expected 2 axes, but the file has 1"));
        assert!(with(4, 0xff).contains("more than the limit"));
        assert!(with(11, 2).contains("more than the 4 bytes"));
        assert!(parse::<3>(&[[0, 0, 8, 3], [255; 4], [255; 4], [255; 4]].concat()[..]).unwrap_err().contains("limit"));
        let mut packed = gzipped(&FILE);
        let checksum = packed.len() - 8;
        packed[checksum] ^= 1;
        assert!(fault(&packed).contains("damaged"));
    }
}
