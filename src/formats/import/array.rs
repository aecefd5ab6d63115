//! One NumPy array, of any byte order and memory order, seen as columns.

use npyz::{DType, Endianness, NpyHeader, TypeChar, TypeStr};

/// NumPy's own limit.
const LONGEST_HEADER: usize = 10_000;
const DEEPEST_HEADER: usize = 6;

/// A run of numbers or strings within the bytes of an array.
#[derive(Clone)]
pub(super) struct Series<'a> {
    /// From the first element on.
    bytes: &'a [u8],
    stride: usize,
    /// `None` for a scalar, which applies to every row.
    pub len: Option<usize>,
    kind: TypeStr,
}

/// A plain array, or one field of a structured array.
pub(super) struct Field<'a> {
    /// Empty for a plain array.
    pub name: String,
    /// One for a scalar or a vector, and one for each column of a matrix.
    pub columns: Vec<Series<'a>>,
}

/// A matrix may be this wide, which is far more than any table of particles.
const MAX_COLUMNS: u64 = 64;

/// The fields of the `.npy` file that `bytes` holds.
pub(super) fn fields(bytes: &[u8]) -> Result<Vec<Field<'_>>, String> {
    check_header(bytes).ok_or("is not an array that NumPy's `save` wrote, or is damaged")?;
    let mut data = bytes;
    let header = NpyHeader::from_reader(&mut data).map_err(|error| format!("has a damaged header: {error}"))?;
    let (dtype, shape) = (header.dtype(), header.shape());
    let size = dtype.num_bytes().ok_or("holds Python objects; save numbers and strings, as `.astype(str)` gives")?;
    if size == 0 || header.len().checked_mul(size as u64) != Some(data.len() as u64) {
        return Err(format!("has {} bytes of data, which is wrong for its shape {shape:?}", data.len()));
    }
    let series = |offset: usize, stride: usize, kind: &TypeStr| Series {
        bytes: data.get(offset..).unwrap_or_default(),
        stride,
        len: shape.first().map(|&len| len as usize),
        kind: kind.clone(),
    };
    let plain = |columns| Ok(vec![Field { name: String::new(), columns }]);
    match (&dtype, shape) {
        (DType::Plain(kind), [] | [_]) => plain(vec![series(0, size, kind)]),
        (DType::Plain(kind), &[_, width @ 1..=MAX_COLUMNS]) => {
            let [down, across] = [0, 1].map(|axis| header.strides()[axis] as usize * size);
            plain((0..width as usize).map(|column| series(column * across, down, kind)).collect())
        }
        (DType::Record(fields), [_]) => {
            let mut offset = 0;
            let mut read = |field: &npyz::Field| {
                let (kind, width) = match &field.dtype {
                    DType::Plain(kind) => (kind, 1),
                    DType::Array(width @ 1..=MAX_COLUMNS, inner) if let DType::Plain(kind) = &**inner => (kind, *width),
                    _ => return Err(format!("has a nested field `{}`", field.name)),
                };
                let step = kind.num_bytes().unwrap_or(0);
                let columns = (0..width as usize).map(|column| series(offset + column * step, size, kind)).collect();
                offset += width as usize * step;
                Ok(Field { name: field.name.clone(), columns })
            };
            fields.iter().map(&mut read).collect()
        }
        _ => Err(format!("has the shape {shape:?}; it needs a row for each particle, so transpose or slice it")),
    }
}

/// Rejects headers that are unsafe for npyz's parser: it allocates whatever length the file states, takes time that
/// doubles with each level of nesting, and multiplies the shape unchecked.
fn check_header(bytes: &[u8]) -> Option<()> {
    let (length, text) = match bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, text @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), text),
        [2 | 3, _, a, b, c, d, text @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), text),
        _ => return None,
    };
    let text = text.get(..length as usize).filter(|text| text.len() <= LONGEST_HEADER)?;
    let (mut depth, mut product) = (0, 1u64);
    // NumPy quotes with apostrophes, and so every other piece is outside a string.
    for piece in text.split(|&byte| byte == b'\'').step_by(2) {
        for byte in piece {
            match byte {
                b'(' | b'[' | b'{' if depth < DEEPEST_HEADER => depth += 1,
                b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
                b' ' | b',' | b':' | b'\n' => {}
                _ if byte.is_ascii_alphanumeric() => {}
                _ => return None,
            }
        }
        for word in piece.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| word.iter().any(u8::is_ascii_digit))
        {
            product = product.checked_mul(str::from_utf8(word).ok()?.parse::<u64>().ok()?.max(1))?;
        }
    }
    (!text.contains(&b'\\') && product < 1 << 48).then_some(())
}

impl Series<'_> {
    pub fn is_text(&self) -> bool {
        matches!(self.kind.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr)
    }

    /// `row` must be under `len`, if there is one.
    fn element(&self, row: usize) -> &[u8] {
        let start = self.len.map_or(0, |_| row * self.stride);
        &self.bytes[start..start + self.kind.num_bytes().unwrap_or(0)]
    }

    /// Up to eight bytes as an integer.
    fn bits(&self, bytes: &[u8]) -> u64 {
        let shift_in = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        match self.kind.endianness() {
            Endianness::Big => bytes.iter().fold(0, shift_in),
            _ => bytes.iter().rev().fold(0, shift_in),
        }
    }

    /// The error is a phrase to follow "row N, column X".
    pub fn number(&self, row: usize) -> Result<f64, String> {
        let bytes = self.element(row);
        match (self.kind.type_char(), bytes.len()) {
            (TypeChar::Float, 8) => Ok(f64::from_bits(self.bits(bytes))),
            (TypeChar::Float, 4) => Ok(f32::from_bits(self.bits(bytes) as u32).into()),
            (TypeChar::Uint | TypeChar::Bool, 1..=8) => Ok(self.bits(bytes) as f64),
            (TypeChar::Int, size @ 1..=8) => {
                Ok(((self.bits(bytes) << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64)
            }
            _ => Err(format!("has the type `{}`; it needs integers, float32 or float64", self.kind)),
        }
    }

    /// A string, without the zeros that pad it.
    pub fn text(&self, row: usize) -> String {
        let width = if self.kind.type_char() == TypeChar::UnicodeStr { 4 } else { 1 };
        let codes = self.element(row).chunks(width).map(|code| self.bits(code) as u32).take_while(|&code| code != 0);
        codes.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}
