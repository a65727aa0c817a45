//! Turning a PNG or JPEG file into ResNet-18's input, as timm does.

use crate::Result;
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgb, RgbImage};
use shapegrad::prelude::*;
use std::io::Cursor;
use std::path::Path;

/// The height and the width that ImageNet's classifiers take.
const SIDE: usize = 224;

/// One picture's red, green and blue planes.
pub type Planes = Tensor<shape![3, { SIDE }, { SIDE }]>;

const MOST_PIXELS: u64 = 250_000_000;
/// The shorter side before the middle is cut out: 224 divided by the model's `crop_pct` of 0.95.
const RESIZED: u32 = 235;
/// Resizing a sliver whole would take gigabytes, so what lies past this ratio of its sides is cut off first.
const MOST_ASPECT: u32 = 64;
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// The middle of a picture as a viewer shows it, resized and normalised.
pub fn read(path: &Path) -> Result<Planes> {
    let picture = decode(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let pixels = Tensor::<shape![{ SIDE }, { SIDE }, 3], u8>::from_slice(&middle(picture))?;
    let normalised = (pixels.cast::<f32>() / 255.0 - Tensor::new(MEAN)) / Tensor::new(DEVIATION);
    Ok(normalised.permute::<2, 0, 1>().contiguous())
}

fn decode(path: &Path) -> Result<RgbImage> {
    let bytes = std::fs::read(path)?;
    let format = match image::guess_format(&bytes) {
        Ok(ImageFormat::Jpeg) if is_cut_short(&bytes) => return Err("the JPEG file is cut short".into()),
        Ok(format @ (ImageFormat::Jpeg | ImageFormat::Png)) => format,
        Ok(other) => return Err(format!("its format is {other:?}, not PNG or JPEG").into()),
        Err(_) => return Err("it is not a PNG or JPEG file".into()),
    };
    let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
    let (width, height) = decoder.dimensions();
    if !(1..=MOST_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Err(format!("it is {width} by {height}, and a picture can have 1 to {MOST_PIXELS} pixels").into());
    }
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(on_white(picture))
}

/// Whether a JPEG file lacks the marker that ends its pixels. The decoder would fill the rest with grey, in silence.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    // The segments before the pixels are skipped by their lengths, since a thumbnail in one has an end of its own.
    let mut rest = &jpeg[2..];
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    !rest.array_windows().any(|&pair| pair == END_OF_IMAGE)
}

/// Transparent pixels hold any colour, which nobody who looks at the picture sees.
fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.has_alpha() {
        return picture.into_rgb8();
    }
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [red, green, blue, alpha] = picture[(x, y)].0.map(f32::from);
        Rgb([red, green, blue].map(|value| (255.0 - (255.0 - value) * alpha / 255.0).round() as u8))
    })
}

fn middle(mut picture: RgbImage) -> RgbImage {
    let shorter = picture.width().min(picture.height());
    if picture.width().max(picture.height()) > MOST_ASPECT * shorter {
        // Taking the same off both ends keeps the middle where it is.
        let kept = |side: u32| side - side.saturating_sub(MOST_ASPECT * shorter) / 2 * 2;
        picture = centred(&picture, kept(picture.width()), kept(picture.height()));
    }
    let scaled = |side: u32| side * RESIZED / shorter;
    let (width, height) = (scaled(picture.width()), scaled(picture.height()));
    // Pillow resizes the width first, and rounds to 8 bits between the two. That shows in the classes' order.
    let narrowed = imageops::rotate270(&with_height(&imageops::rotate90(&picture), width));
    centred(&with_height(&narrowed, height), SIDE as u32, SIDE as u32)
}

/// The bicubic filter of Pillow, which timm uses, is Catmull and Rom's.
fn with_height(picture: &RgbImage, height: u32) -> RgbImage {
    imageops::resize(picture, picture.width(), height, FilterType::CatmullRom)
}

/// An odd margin is split as torchvision's `CenterCrop` splits it.
fn centred(picture: &RgbImage, width: u32, height: u32) -> RgbImage {
    let margin = |whole: u32, part: u32| (f64::from(whole - part) / 2.0).round_ties_even() as u32;
    let (left, top) = (margin(picture.width(), width), margin(picture.height(), height));
    imageops::crop_imm(picture, left, top, width, height).to_image()
}
