//! NEON. Each column is added up by itself, and weighted once at the end.

use zcodecs_simd::arch::*;
use zcodecs_simd::{Neon, kernel, load, store};

use super::{Path, Row};

pub const PATHS: [Path; 1] = [|rows| Some(sums(Neon::detect()?, rows))];

kernel! {
    fn sums(_cpu: Neon, rows: &[Row]) -> [u64; 2] {
        // `earlier` counts each byte once for every later row, which weighs 64.
        let (mut sum, mut earlier) = (vdupq_n_u32(0), vdupq_n_u32(0));
        let mut columns = [[vdupq_n_u16(0); 2]; 4];
        for row in rows {
            let mut row_sum = vdupq_n_u16(0);
            for ([low, high], bytes) in columns.iter_mut().zip(row.as_chunks::<16>().0) {
                let bytes = load(bytes);
                row_sum = vpadalq_u8(row_sum, bytes);
                *low = vaddw_u8(*low, vget_low_u8(bytes));
                *high = vaddw_high_u8(*high, bytes);
            }
            earlier = vaddq_u32(earlier, sum);
            sum = vpadalq_u16(sum, row_sum);
        }
        let mut totals = [[0; 2]; 64];
        store(totals.as_flattened_mut(), columns);
        let weighted: u32 =
            totals.iter().zip(0..).map(|(&total, column)| u32::from(u16::from_le_bytes(total)) * (64 - column)).sum();
        [vaddlvq_u32(sum), 64 * vaddlvq_u32(earlier) + u64::from(weighted)]
    }
}
