//! The xz container: one stream, with one block unless the input is empty.

use super::output::Output;
use super::streams::Packer;
use crate::filter::Chain;
use crate::format::{DELTA_ID, LZMA2_ID, X86_ID, XZ_FOOTER_MAGIC, XZ_MAGIC};
use crate::{Check, Filter};

/// `data` is the input before any filter, and `output` is empty.
pub fn write_stream(
    packer: &mut Packer,
    data: &[u8],
    filters: &Chain,
    dictionary_code: u8,
    check: Check,
    output: &mut Output,
) {
    output.extend(&XZ_MAGIC);
    output.extend(&[0, check.id()]);
    write_crc(output, XZ_MAGIC.len());

    let unpadded_len = (!data.is_empty()).then(|| {
        let start = output.len;
        write_block_header(filters, dictionary_code, output);
        packer.write_lzma2(output);
        let len = output.len - start;
        write_padding(output);
        output.extend(&check.digest(data)[..check.len()]);
        len + check.len()
    });

    let index_start = output.len;
    output.extend(&[0, u8::from(unpadded_len.is_some())]);
    if let Some(unpadded_len) = unpadded_len {
        write_varint(output, unpadded_len);
        write_varint(output, data.len());
    }
    write_padding(output);
    write_crc(output, index_start);

    let fields = [((output.len - index_start) / 4 - 1) as u8, 0, 0, 0, 0, check.id()];
    output.extend(&crc32fast::hash(&fields).to_le_bytes());
    output.extend(&fields);
    output.extend(&XZ_FOOTER_MAGIC);
}

fn write_block_header(filters: &Chain, dictionary_code: u8, output: &mut Output) {
    let start = output.len;
    output.extend(&[0, filters.iter().flatten().count() as u8]);
    for filter in filters.iter().flatten() {
        match *filter {
            Filter::Delta { distance } => output.extend(&[DELTA_ID as u8, 1, (distance - 1) as u8]),
            Filter::X86 { start_offset: 0 } => output.extend(&[X86_ID as u8, 0]),
            Filter::X86 { start_offset } => {
                output.extend(&[X86_ID as u8, 4]);
                output.extend(&start_offset.to_le_bytes());
            }
        }
    }
    output.extend(&[LZMA2_ID as u8, 1, dictionary_code]);
    write_padding(output);
    output.write_at(start, &[((output.len - start) / 4) as u8]);
    write_crc(output, start);
}

fn write_varint(output: &mut Output, mut value: usize) {
    while value >= 0x80 {
        output.push(value as u8 | 0x80);
        value >>= 7;
    }
    output.push(value as u8);
}

fn write_padding(output: &mut Output) {
    output.extend(&[0; 3][..output.len.wrapping_neg() % 4]);
}

fn write_crc(output: &mut Output, start: usize) {
    output.extend(&crc32fast::hash(output.since(start)).to_le_bytes());
}
