//! The headers and trailers of zlib and gzip.

use alloc::format;

use super::block::inflate;
use super::tables::Tables;
use crate::format::{GZIP_MAGIC, METHOD};
use crate::{Error, ErrorKind, Result};

const ZLIB_DICTIONARY: u8 = 1 << 5;
const GZIP_HEADER_CRC: u8 = 1 << 1;
const GZIP_EXTRA: u8 = 1 << 2;
const GZIP_NAME: u8 = 1 << 3;
const GZIP_COMMENT: u8 = 1 << 4;
const GZIP_RESERVED: u8 = 0b111 << 5;

pub fn zlib(tables: &mut Tables, data: &[u8], output: &mut [u8], verify: bool) -> Result<usize> {
    let mut position = 0;
    let header @ [method, flags] = take(data, &mut position, "the data ends within the header")?;
    if header == GZIP_MAGIC {
        return Err(corrupt("the data has a gzip header, not a zlib one", 0));
    }
    if method & 15 != METHOD || method >> 4 > 7 || !u16::from_be_bytes(header).is_multiple_of(31) {
        return Err(corrupt("the data does not start with a zlib header", 0));
    }
    if flags & ZLIB_DICTIONARY != 0 {
        return Err(Error::new(ErrorKind::Unsupported, "the data needs a preset dictionary").at_byte(1));
    }
    let len = inflate(tables, data, &mut position, output)?;
    let stored = u32::from_be_bytes(take(data, &mut position, "the data ends within the trailer")?);
    if verify {
        compare("Adler-32", stored, zcodecs_adler32::checksum(&output[..len]), position - 4)?;
    }
    Ok(len)
}

pub fn gzip(tables: &mut Tables, data: &[u8], output: &mut [u8], verify: bool) -> Result<usize> {
    let (mut position, mut written) = (0, 0);
    loop {
        skip_gzip_header(data, &mut position, verify)?;
        let len = inflate(tables, data, &mut position, &mut output[written..])?;
        let trailer = u64::from_le_bytes(take(data, &mut position, "the data ends within the trailer")?);
        if verify {
            compare("CRC-32", trailer as u32, crate::crc32(&output[written..][..len]), position - 8)?;
        }
        if trailer >> 32 != u64::from(len as u32) {
            let message = format!("the trailer gives {} bytes, but the member has {len}", trailer >> 32);
            return Err(Error::new(ErrorKind::Corrupt, message).at_byte(position as u64 - 4));
        }
        written += len;
        match data[position..].iter().position(|&byte| byte != 0) {
            Some(padding) => position += padding,
            None => return Ok(written),
        }
    }
}

fn skip_gzip_header(data: &[u8], position: &mut usize, verify: bool) -> Result<()> {
    const CUT: &str = "the data ends within the header";
    let start = *position;
    if data[start..].iter().zip(GZIP_MAGIC).any(|(&byte, magic)| byte != magic) {
        let message = match data {
            _ if start > 0 => "the bytes after a member are neither another member nor zeros",
            [0x78, 0x01 | 0x5e | 0x9c | 0xda, ..] => "the data has a zlib header, not a gzip one",
            _ => "the data does not start with a gzip header",
        };
        return Err(corrupt(message, start));
    }
    let [_, _, method, flags, ..] = take::<10>(data, position, CUT)?;
    if method != METHOD {
        return Err(corrupt("the header's method is not deflate", start + 2));
    }
    if flags & GZIP_RESERVED != 0 {
        return Err(corrupt("the header sets a reserved flag", start + 3));
    }
    if flags & GZIP_EXTRA != 0 {
        let len = usize::from(u16::from_le_bytes(take(data, position, CUT)?));
        *position += data[*position..].get(..len).ok_or_else(|| truncated(CUT, data))?.len();
    }
    for _text in [GZIP_NAME, GZIP_COMMENT].into_iter().filter(|flag| flags & flag != 0) {
        *position +=
            1 + data[*position..].iter().position(|&byte| byte == 0).ok_or_else(|| truncated(CUT, data))?;
    }
    if flags & GZIP_HEADER_CRC != 0 {
        let end = *position;
        let stored = u16::from_le_bytes(take(data, position, CUT)?);
        if verify {
            compare("header CRC", stored.into(), crate::crc32(&data[start..end]) & 0xffff, end)?;
        }
    }
    Ok(())
}

fn take<const LEN: usize>(data: &[u8], position: &mut usize, if_cut: &'static str) -> Result<[u8; LEN]> {
    let bytes = *data[*position..].first_chunk().ok_or_else(|| truncated(if_cut, data))?;
    *position += LEN;
    Ok(bytes)
}

fn compare(name: &str, stored: u32, computed: u32, offset: usize) -> Result<()> {
    if stored == computed {
        return Ok(());
    }
    let message = format!("the stored {name} is {stored:#010x}, but the data gives {computed:#010x}");
    Err(Error::new(ErrorKind::Checksum, message).at_byte(offset as u64))
}

fn corrupt(message: &'static str, offset: usize) -> Error {
    Error::new(ErrorKind::Corrupt, message).at_byte(offset as u64)
}

fn truncated(message: &'static str, data: &[u8]) -> Error {
    Error::new(ErrorKind::Truncated, message).at_byte(data.len() as u64)
}
