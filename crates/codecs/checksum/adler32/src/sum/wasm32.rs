//! simd128. Each column is added up by itself, and weighted once at the end.

use zcodecs_simd::arch::*;
use zcodecs_simd::{Simd128, kernel, load, store};

use super::{Path, Row};

pub const PATHS: [Path; 1] = [|rows| Some(sums(Simd128::detect()?, rows))];

kernel! {
    fn sums(_cpu: Simd128, rows: &[Row]) -> [u64; 2] {
        // `earlier` counts each byte once for every later row, which weighs 64.
        let (mut sum, mut earlier) = (u32x4_splat(0), u32x4_splat(0));
        let mut columns = [[u16x8_splat(0); 2]; 4];
        for row in rows {
            let mut row_sum = u16x8_splat(0);
            for ([low, high], bytes) in columns.iter_mut().zip(row.as_chunks::<16>().0) {
                let bytes = load(bytes);
                row_sum = u16x8_add(row_sum, u16x8_extadd_pairwise_u8x16(bytes));
                *low = u16x8_add(*low, u16x8_extend_low_u8x16(bytes));
                *high = u16x8_add(*high, u16x8_extend_high_u8x16(bytes));
            }
            earlier = u32x4_add(earlier, sum);
            sum = u32x4_add(sum, u32x4_extadd_pairwise_u16x8(row_sum));
        }
        let mut totals = [[0; 2]; 64];
        store(totals.as_flattened_mut(), columns);
        let weighted: u32 =
            totals.iter().zip(0..).map(|(&total, column)| u32::from(u16::from_le_bytes(total)) * (64 - column)).sum();
        let add = |lanes| {
            let pairs = u64x2_add(u64x2_extend_low_u32x4(lanes), u64x2_extend_high_u32x4(lanes));
            u64x2_extract_lane::<0>(pairs) + u64x2_extract_lane::<1>(pairs)
        };
        [add(sum), 64 * add(earlier) + u64::from(weighted)]
    }
}
