//! Slicing-by-8: eight bytes at a time, from tables.

use super::shifted;

/// A microcontroller has 1 KiB of table, and takes a byte at a time.
const PLACES: usize = if cfg!(target_os = "none") { 1 } else { 8 };

/// What a byte leaves in the register, by its place among eight.
static TABLES: [[u32; 256]; PLACES] = {
    let mut tables = [[0; 256]; PLACES];
    let mut index = 0;
    while index < PLACES * 256 {
        let (place, byte) = (index / 256, index % 256);
        tables[place][byte] = shifted(byte as u32, 8 * (PLACES - place));
        index += 1;
    }
    tables
};

pub fn update(mut crc: u32, data: &[u8]) -> u32 {
    let (words, rest) = if PLACES == 8 { data.as_chunks::<8>() } else { (&[][..], data) };
    for word in words {
        let bytes = (u64::from_le_bytes(*word) ^ u64::from(crc)).to_le_bytes();
        crc = bytes.iter().zip(&TABLES).rfold(0, |sum, (&byte, table)| sum ^ table[usize::from(byte)]);
    }
    rest.iter().fold(crc, |crc, &byte| crc >> 8 ^ TABLES[PLACES - 1][usize::from(crc as u8 ^ byte)])
}
