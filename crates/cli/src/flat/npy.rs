//! The header of a `.npy` file: a magic string, a version, a length, and a Python dictionary.
//!
//! The crates for this parse the dictionary with `pest`, which builds C.

use std::fs::File;
use std::io::Read;

use zcodecs::json::{Parser, Strictness, json};
use zcodecs::{DataType, Endian, NumpyType, Registry};

use crate::failure::{Failure, Result};

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a header of more than 10,000 bytes unless it is told otherwise.
const MAX_HEADER_BYTES: usize = 1 << 20;
/// The header is padded so that the elements start at a multiple of this.
const ALIGNMENT: usize = 64;

pub struct Header {
    pub numpy_type: NumpyType,
    pub shape: Vec<u64>,
    pub is_fortran: bool,
}

/// Leaves `file` at the first element.
pub fn read_header(mut file: &File, registry: &Registry) -> Result<Header> {
    let refuse = |why: &str| Failure::Data(format!("is not a NumPy file: {why}"));
    let mut next = |len: usize| -> Result<Vec<u8>> {
        let mut bytes = vec![0; len];
        file.read_exact(&mut bytes).map_err(|error| refuse(&error.to_string()))?;
        Ok(bytes)
    };
    let version = match next(8)?.strip_prefix(MAGIC) {
        Some(&[version @ 1..=3, _]) => version,
        _ => return Err(refuse("it does not start as versions 1 to 3 do")),
    };
    let len = next(if version == 1 { 2 } else { 4 })?
        .iter()
        .rev()
        .fold(0, |len, &byte| len << 8 | usize::from(byte));
    if len > MAX_HEADER_BYTES {
        return Err(refuse(&format!("its header claims {len} bytes, past the limit of {MAX_HEADER_BYTES}")));
    }
    // Version 3 is UTF-8, and the others Latin-1.
    let bytes = next(len)?;
    let text: String = if version == 3 {
        String::from_utf8_lossy(&bytes).into()
    } else {
        bytes.into_iter().map(char::from).collect()
    };
    let header =
        serde_json::from_str(&to_json(&text)).map_err(|_| refuse("its header is not a Python literal"))?;

    // A Zarr v2 `dtype` is the same thing in JSON.
    Ok(Parser::run(registry, &header, Strictness::Strict, |header| {
        let numpy_type = header.get("descr").required().numpy_type();
        let shape = header.get("shape").required().axes(|len| len.integer(0..=u64::MAX));
        Some(Header {
            is_fortran: header.get("fortran_order").required().boolean()?,
            numpy_type: numpy_type?,
            shape: shape?,
        })
    })?)
}

/// Respells a Python literal of strings, integers, booleans, tuples, lists and dictionaries as JSON.
fn to_json(literal: &str) -> String {
    let (mut json, mut quote, mut characters) = (String::new(), None, literal.chars());
    while let Some(character) = characters.next() {
        match (quote, character) {
            (None, '\'' | '"') | (Some('\''), '\'') | (Some('"'), '"') => {
                quote = quote.xor(Some(character));
                json.push('"');
            }
            (Some(_), '"') => json += "\\\"",
            (Some(_), '\\') => match characters.next() {
                Some('\'') => json.push('\''),
                Some('x') => json += "\\u00",
                escaped => json.extend(['\\'].into_iter().chain(escaped)),
            },
            (Some(_), _) => json.push(character),
            (None, '(') => json.push('['),
            (None, ')' | ']' | '}') => {
                json.truncate(json.strip_suffix(',').unwrap_or(&json).len());
                json.push(if character == '}' { '}' } else { ']' });
            }
            // Python 2 ends long integers with an L.
            (None, ' ' | 'L') => {}
            (None, _) => json.push(character.to_ascii_lowercase()),
        }
    }
    json
}

pub fn header_bytes(data_type: &DataType, shape: &[u64]) -> Result<Vec<u8>> {
    let refuse = || {
        Failure::Usage(format!("a .npy file cannot hold {data_type}; any other file name gets raw elements"))
    };
    // NumPy takes an array of arrays for one with more axes.
    let (descr, element_shape) = describe(data_type).ok_or_else(refuse)?;
    let shape = tuple(&[shape, &element_shape].concat());
    let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
    let (version, len_size) =
        if text.is_ascii() && text.len() + ALIGNMENT <= u16::MAX.into() { (1, 2) } else { (3, 4) };
    let start = MAGIC.len() + 2 + len_size;
    let len = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let padding = " ".repeat(len - text.len() - 1);
    Ok([MAGIC, &[version, 0], &len.to_le_bytes()[..len_size], text.as_bytes(), padding.as_bytes(), b"\n"]
        .concat())
}

fn tuple(lengths: &[u64]) -> String {
    format!("({})", lengths.iter().map(|len| format!("{len},")).collect::<String>())
}

/// NumPy's description of an element's scalars, and the element's shape. A JSON string is a Python one too.
fn describe(data_type: &DataType) -> Option<(String, Vec<u64>)> {
    match data_type {
        DataType::Struct(fields) => {
            let field = |field: &zcodecs::Field| {
                let (descr, shape) = describe(field.data_type())?;
                Some(format!("({}, {descr}, {}),", json!(field.name()), tuple(&shape)))
            };
            Some((format!("[{}]", fields.iter().map(field).collect::<Option<String>>()?), Vec::new()))
        }
        DataType::NdArray(array) => {
            let shape = array.shape().iter().map(|len| len.map(|len| len as u64)).collect::<Option<_>>()?;
            Some((describe(array.scalar())?.0, shape))
        }
        _ => Some((
            format!("'{}'", NumpyType::new(data_type.clone(), Endian::Little).type_string()?),
            Vec::new(),
        )),
    }
}
