//! `delta`: the first element, then each one's difference from the one before.

use zcodecs_core::Result;
use zcodecs_core::codec::Transform;
use zcodecs_kernels::numbers::{Arithmetic, BATCH, Batch, Scalar, batches, convert, read_bits, write_bits};
use zcodecs_kernels::with_arithmetic;

use crate::types::Types;

#[derive(Debug)]
pub(crate) struct Delta(pub Types);

/// Calls `$function` with the size of an integer as its const parameter.
macro_rules! by_size {
    ($size:expr, $function:ident($($argument:expr),*)) => {
        match $size {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            4 => $function::<4>($($argument),*),
            _ => $function::<8>($($argument),*),
        }
    };
}

fn subtract_ints<const SIZE: usize>(later: &[u8], earlier: &[u8], output: &mut [u8]) {
    zcodecs_simd::dispatch(
        #[inline(always)]
        || {
            let pairs = later.as_chunks::<SIZE>().0.iter().zip(earlier.as_chunks::<SIZE>().0);
            for ((later, earlier), slot) in pairs.zip(output.as_chunks_mut::<SIZE>().0) {
                write_bits(slot, read_bits(later).wrapping_sub(read_bits(earlier)));
            }
        },
    );
}

fn subtract(scalar: Scalar, later: &[u8], earlier: &[u8], output: &mut [u8]) {
    if scalar == Scalar::Bool {
        return output
            .iter_mut()
            .zip(later.iter().zip(earlier))
            .for_each(|(slot, (a, b))| *slot = u8::from(a != b));
    }
    let Scalar::Float(float) = scalar else {
        return by_size!(scalar.size(), subtract_ints(later, earlier, output));
    };
    with_arithmetic!(float, |a| {
        let pairs = later.chunks_exact(a.size()).zip(earlier.chunks_exact(a.size()));
        for ((later, earlier), slot) in pairs.zip(output.chunks_exact_mut(a.size())) {
            a.store(slot, a.load(later) - a.load(earlier));
        }
    });
}

fn accumulate_ints<const SIZE: usize>(before: &[u8], input: &[u8], output: &mut [u8]) {
    let mut sum = read_bits(before);
    for (element, slot) in input.as_chunks::<SIZE>().0.iter().zip(output.as_chunks_mut::<SIZE>().0) {
        sum = sum.wrapping_add(read_bits(element));
        write_bits(slot, sum);
    }
}

/// Sets `output` to running sums that start from the element `before`, each of whose parts has its own.
fn accumulate(scalar: Scalar, before: &[u8], input: &[u8], output: &mut [u8]) {
    if scalar == Scalar::Bool {
        // NumPy adds bools with `or`, so they do not survive this filter.
        let first_true = if before == [0] { input.iter().position(|&value| value != 0) } else { Some(0) };
        let (falses, trues) = output.split_at_mut(first_true.unwrap_or(input.len()));
        falses.fill(0);
        return trues.fill(1);
    }
    let Scalar::Float(float) = scalar else {
        return by_size!(scalar.size(), accumulate_ints(before, input, output));
    };
    with_arithmetic!(float, |a| {
        let (mut sum, mut other) = (a.load(&before[..a.size()]), a.load(&before[before.len() - a.size()..]));
        if before.len() == a.size() {
            a.map(input, output, |x| {
                sum = a.fit(sum + x);
                sum
            });
        } else {
            a.map(input, output, |x| {
                (sum, other) = (other, a.fit(sum + x));
                other
            });
        }
    });
}

impl Transform for Delta {
    fn encode(&self, decoded: &[u8], encoded: &mut [u8]) -> Result<()> {
        let Types { decoded: from, encoded: to, parts } = self.0;
        let Some((first, later)) = decoded.split_at_checked(parts * from.size()) else { return Ok(()) };
        let (head, rest) = encoded.split_at_mut(parts * to.size());
        convert(from, first, to, head);
        if from == to {
            subtract(from, later, decoded, rest);
            return Ok(());
        }
        let mut batch = Batch::default();
        for ((later, output), earlier) in
            batches(later, from.size(), rest, to.size()).zip(decoded.chunks(BATCH * from.size()))
        {
            let differences = &mut batch.0[..later.len()];
            subtract(from, later, earlier, differences);
            convert(from, differences, to, output);
        }
        Ok(())
    }

    fn decode(&self, encoded: &[u8], decoded: &mut [u8]) -> Result<()> {
        let (Types { decoded: to, encoded: from, parts }, common) = (self.0, self.0.common());
        let Some((first, rest)) = encoded.split_at_checked(parts * from.size()) else { return Ok(()) };
        let (head, output) = decoded.split_at_mut(parts * to.size());
        let mut before = [0; 16];
        let before = &mut before[..parts * common.size()];
        convert(from, first, common, before);
        convert(common, before, to, head);
        if from == to {
            accumulate(common, before, rest, output);
            return Ok(());
        }
        let (mut differences, mut sums) = (Batch::default(), Batch::default());
        for (input, output) in batches(rest, from.size(), output, to.size()) {
            let len = input.len() / from.size() * common.size();
            let (differences, sums) = (&mut differences.0[..len], &mut sums.0[..len]);
            convert(from, input, common, differences);
            accumulate(common, before, differences, sums);
            before.copy_from_slice(&sums[len - parts * common.size()..]);
            convert(common, sums, to, output);
        }
        Ok(())
    }
}
