//! What surrounds the packed data: the xz container, or the header of `.lzma`.

use alloc::vec::Vec;

use zcodecs_stream::Fault;

use super::output::Output;
use crate::check::Digest;
use crate::format::{DELTA_ID, LZMA2_ID, XZ_FOOTER_MAGIC, XZ_MAGIC, dictionary_size};
use crate::{Format, Settings, memory};

/// The longest two numbers.
const MAX_RECORD_LEN: usize = 2 * 9;

#[derive(Default)]
pub struct Framing {
    /// The index's records, as they are written.
    records: Vec<u8>,
    blocks: u64,
    header_len: usize,
}

impl Framing {
    /// What the end of the stream takes beyond its usual framing.
    pub fn index_len(&self) -> usize {
        self.records.len()
    }

    pub fn start_stream(&mut self, settings: &Settings, output: &mut Output) {
        self.records.clear();
        self.blocks = 0;
        if let Format::Xz(check) = settings.format {
            output.extend(&XZ_MAGIC);
            output.extend(&[0, check.id()]);
            write_crc(output, output.len - 2);
        }
    }

    /// Starts a block of at most `len` bytes.
    pub fn start_block(&mut self, settings: &Settings, len: usize, output: &mut Output) {
        // Other decoders allocate the dictionary that a header declares, so it is no larger than needed.
        let needed = len.min(settings.dictionary_size as usize);
        let code = (0..39).find(|&code| dictionary_size(code) as usize >= needed).unwrap_or(39);
        let start = output.len;
        match settings.format {
            Format::Xz(_) => {
                output.extend(&[0, settings.filters.iter().flatten().count() as u8]);
                for filter in settings.filters.iter().flatten() {
                    match filter.stored() {
                        (DELTA_ID, distance) => output.extend(&[DELTA_ID as u8, 1, (distance - 1) as u8]),
                        (id, 0) => output.extend(&[id as u8, 0]),
                        (id, start_offset) => {
                            output.extend(&[id as u8, 4]);
                            output.extend(&start_offset.to_le_bytes());
                        }
                    }
                }
                output.extend(&[LZMA2_ID as u8, 1, code]);
                write_padding(output, (output.len - start) as u64);
                output.write_at(start, &[((output.len - start) / 4) as u8]);
                write_crc(output, start);
            }
            Format::Alone => {
                // As liblzma has it: no size in the header, and a marker at the end.
                output.push(settings.properties.to_byte());
                output.extend(&dictionary_size(code).to_le_bytes());
                output.extend(&u64::MAX.to_le_bytes());
            }
            Format::RawLzma1 | Format::RawLzma2 => {}
        }
        self.header_len = output.len - start;
    }

    pub fn end_block(
        &mut self,
        settings: &Settings,
        [packed_size, size]: [u64; 2],
        digest: &mut Digest,
        output: &mut Output,
    ) -> Result<(), Fault> {
        let Format::Xz(check) = settings.format else { return Ok(()) };
        write_padding(output, packed_size);
        output.extend(&digest.finish().unwrap_or_default()[..check.len()]);
        memory::reserve(&mut self.records, MAX_RECORD_LEN)?;
        for number in [(self.header_len + check.len()) as u64 + packed_size, size] {
            write_varint(number, |byte| self.records.push(byte));
        }
        self.blocks += 1;
        Ok(())
    }

    pub fn end_stream(&self, settings: &Settings, output: &mut Output) {
        let Format::Xz(check) = settings.format else { return };
        let start = output.len;
        output.push(0);
        write_varint(self.blocks, |byte| output.push(byte));
        output.extend(&self.records);
        write_padding(output, (output.len - start) as u64);
        write_crc(output, start);

        let [a, b, c, d] = (((output.len - start) / 4 - 1) as u32).to_le_bytes();
        let fields = [a, b, c, d, 0, check.id()];
        output.extend(&crc32fast::hash(&fields).to_le_bytes());
        output.extend(&fields);
        output.extend(&XZ_FOOTER_MAGIC);
    }
}

fn write_varint(mut value: u64, mut push: impl FnMut(u8)) {
    while value >= 0x80 {
        push(value as u8 | 0x80);
        value >>= 7;
    }
    push(value as u8);
}

/// The zeros that bring `len` to a multiple of four.
fn write_padding(output: &mut Output, len: u64) {
    output.extend(&[0; 3][..(len.wrapping_neg() % 4) as usize]);
}

fn write_crc(output: &mut Output, start: usize) {
    output.extend(&crc32fast::hash(output.since(start)).to_le_bytes());
}
