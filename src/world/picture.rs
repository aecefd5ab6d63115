//! Reads PNG pictures.

use std::io::{BufRead, Cursor, Seek};

use glam::UVec2;

const MAX_PIXELS: u64 = 1 << 26;
/// In pixels. Every device has textures this large.
const LONGEST_SPRITE: u32 = 2048;

/// Checks that a PNG file can be a body's sprite. The error completes a sentence whose subject is the file.
pub(crate) fn check_sprite(png: &[u8]) -> Result<(), String> {
    let (UVec2 { x: width, y: height }, _) = decode(Cursor::new(png))?;
    if width.max(height) > LONGEST_SPRITE {
        return Err(format!("has {width} by {height} pixels, and a sprite has at most {LONGEST_SPRITE} along a side"));
    }
    Ok(())
}

/// The size, and the RGBA pixels row by row from the top. The error completes a sentence whose subject is the file.
pub(crate) fn decode(file: impl BufRead + Seek) -> Result<(UVec2, Vec<[u8; 4]>), String> {
    let damaged = |error| format!("is not a sound PNG picture: {error}");
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(format!("has {width} by {height} pixels, and the limit is {MAX_PIXELS} in all"));
    }
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
    let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(|pixel| match *pixel {
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[1], pixel[2], pixel[3]],
    });
    Ok((UVec2::new(frame.width, frame.height), pixels.collect()))
}
