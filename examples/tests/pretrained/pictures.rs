//! Pictures as cameras and editors save them.

use crate::{Scratch, reference};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, Rgba};
use shapegrad::prelude::*;
use shapegrad_examples::picture::{self, Planes};

/// What a change of one level in 255 makes, at most.
const LEVEL: f32 = 1.0 / 255.0 / 0.224;

/// The picture of `generate_models.py`.
pub fn slopes(width: u32, height: u32) -> DynamicImage {
    let pixel = |x, y| Rgb([0, 1, 2].map(|c| (48 + (x * (c + 2) + y * (7 - 2 * c)) % 160) as u8));
    RgbImage::from_fn(width, height, pixel).into()
}

/// EXIF data with one entry, the orientation.
fn exif(orientation: u8) -> Vec<u8> {
    [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]].concat()
}

fn encode(picture: &DynamicImage, mut encoder: impl ImageEncoder, exif: Vec<u8>) {
    encoder.set_exif_metadata(exif).unwrap();
    picture.write_with_encoder(encoder).unwrap();
}

fn png_with(picture: &DynamicImage, exif: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(picture, PngEncoder::new(&mut bytes), exif);
    bytes
}

pub fn png(picture: &DynamicImage) -> Vec<u8> {
    png_with(picture, exif(1))
}

fn jpeg_with(picture: &DynamicImage, exif: Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(picture, JpegEncoder::new_with_quality(&mut bytes, 100), exif);
    bytes
}

impl Scratch {
    /// The name says nothing of the format, as downloads' names often do not.
    fn picture(&self, bytes: impl AsRef<[u8]>) -> Result<Planes, String> {
        picture::read(&self.file("picture.webp", bytes)).map_err(|error| error.to_string())
    }
}

#[test]
fn resizing_and_cropping_match_timm() {
    let (scratch, expected) = (Scratch::new("timm"), reference::open("pictures"));
    for name in ["500x333", "301x452", "235x238", "40x30", "2400x1800", "20x1001"] {
        let (width, height) = name.split_once('x').unwrap();
        let planes = scratch.picture(png(&slopes(width.parse().unwrap(), height.parse().unwrap()))).unwrap();
        let error = planes.slice::<1, 0, 224, 13>().slice::<2, 0, 224, 13>()
            - expected.get::<shape![3, 18, 18], f32>(name).unwrap();
        // Pillow's weights are in fixed point, so a few values round the other way.
        let [most, mean] = [error.abs().max(), error.abs().mean()].map(|error| error.item() / LEVEL);
        assert!(most <= 1.001 && mean <= 0.02, "{name} is off by up to {most} levels, and {mean} on average");
    }
}

#[test]
fn every_kind_of_pixel_gives_the_same_input() {
    let scratch = Scratch::new("kinds");
    let read = |picture: DynamicImage| scratch.picture(png(&picture)).unwrap();
    let (colour, grey) = (slopes(64, 48), slopes(64, 48).grayscale());
    for same in [colour.to_rgba8().into(), colour.to_rgb16().into(), colour.to_rgba16().into()] {
        assert!(read(same) == read(colour.clone()));
    }
    for same in [grey.clone(), grey.to_luma_alpha8().into(), grey.to_luma16().into()] {
        assert!(read(same) == read(grey.to_rgb8().into()));
    }
    let from_jpeg = scratch.picture(jpeg_with(&grey, exif(1))).unwrap();
    assert!((from_jpeg - read(grey)).abs().mean().item() < LEVEL);
}

#[test]
fn what_is_transparent_is_white() {
    let (scratch, mut hidden, mut shown) =
        (Scratch::new("alpha"), slopes(64, 48).into_rgba8(), slopes(64, 48).into_rgb8());
    for x in 0..64 {
        (hidden[(x, 20)], shown[(x, 20)]) = (Rgba([9, 0, 200, 0]), Rgb([255; 3]));
        (hidden[(x, 30)], shown[(x, 30)]) = (Rgba([0, 255, 55, 51]), Rgb([204, 255, 215]));
    }
    assert!(scratch.picture(png(&hidden.into())).unwrap() == scratch.picture(png(&shown.into())).unwrap());
}

#[test]
fn a_picture_is_turned_as_its_exif_data_says() {
    let (scratch, upright) = (Scratch::new("exif"), slopes(64, 48));
    let expected = scratch.picture(png(&upright)).unwrap();
    for (orientation, stored) in
        [(2, upright.fliph()), (3, upright.rotate180()), (6, upright.rotate270()), (8, upright.rotate90())]
    {
        assert!(scratch.picture(png_with(&stored, exif(orientation))).unwrap() == expected);
        let from_jpeg = scratch.picture(jpeg_with(&stored, exif(orientation))).unwrap();
        assert!((from_jpeg - &expected).abs().mean().item() < LEVEL);
    }
}

#[test]
fn dots_and_slivers_are_read() {
    let scratch = Scratch::new("slivers");
    let plain =
        |width, height| scratch.picture(png(&RgbImage::from_pixel(width, height, Rgb([255, 0, 51])).into())).unwrap();
    let expected = Tensor::new([(1.0 - 0.485) / 0.229, -0.456 / 0.224, (0.2 - 0.406) / 0.225_f32]);
    for planes in [plain(1, 1), plain(1, 1_000_000), plain(60_001, 2)] {
        assert!((planes - expected.reshape::<shape![3, 1, 1]>()).abs().max().item() < 1e-5);
    }
}

#[test]
fn the_middle_of_a_sliver_is_kept() {
    let scratch = Scratch::new("middle");
    let striped = |height| {
        let sliver = RgbImage::from_fn(4, height, |_, y| Rgb([(y.abs_diff(height / 2).min(5) * 50) as u8; 3]));
        scratch.picture(png(&sliver.into())).unwrap()
    };
    assert!((striped(90_000) - striped(256)).abs().max().item() <= 1.001 * LEVEL);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let scratch = Scratch::new("bad");
    // The EXIF data ends as a thumbnail does.
    let (png, jpeg) = (png(&slopes(64, 48)), jpeg_with(&slopes(64, 48), [exif(1), vec![0xff, 0xd9]].concat()));
    let mut vast = jpeg.clone();
    let frame = vast.array_windows().position(|&pair| pair == [0xff, 0xc0]).unwrap();
    vast[frame + 5..][..4].fill(0xf0);
    for (bytes, cause) in [
        (&b""[..], "it is not a PNG or JPEG file"),
        (b"<!DOCTYPE html>", "it is not a PNG or JPEG file"),
        (b"GIF89a", "its format is Gif, not PNG or JPEG"),
        (&jpeg[..jpeg.len() / 2], "the JPEG file is cut short"),
        (&png[..png.len() / 2], "end of file"),
        (&vast, "it is 61680 by 61680, and a picture can have 1 to 250000000 pixels"),
    ] {
        let error = scratch.picture(bytes).unwrap_err();
        assert!(error.contains("picture.webp: ") && error.ends_with(cause), "{error}");
    }
    // A phone's moving photo has a video after the picture.
    assert!(
        scratch.picture([&jpeg[..], b"\0\0\0\x18ftyp\xff\xda"].concat()).unwrap() == scratch.picture(jpeg).unwrap()
    );
}
