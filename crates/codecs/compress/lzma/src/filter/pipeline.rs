//! A chain of filters at work, on data that comes in pieces.

use super::branches::{self, Origin};
use super::{Chain, Direction, Filter, riscv};

const MAX_DISTANCE: usize = 256;
/// Each of three filters holds back less than its longest instruction.
pub const MAX_HELD: usize = 3 * 16;

#[derive(Default)]
pub struct Pipeline {
    /// In the order in which they run.
    stages: [Option<Stage>; 3],
}

struct Stage {
    filter: Filter,
    /// Where the next byte lies.
    origin: Origin,
    /// How many bytes this stage has converted that a later one still holds back.
    lead: usize,
    /// For x86: which of the last three bytes were opcodes that it left alone.
    passed: u32,
    /// For delta: the last `distance` plain bytes.
    recent: [u8; MAX_DISTANCE],
}

impl Pipeline {
    pub fn new(mut chain: Chain, direction: Direction) -> Self {
        if direction == Direction::Decode {
            chain.reverse();
        }
        let stage = |filter: Filter| {
            let address = filter.stored().1;
            Stage { filter, origin: Origin { address, direction }, lead: 0, passed: 0, recent: [0; _] }
        };
        Self { stages: chain.map(|filter| filter.map(stage)) }
    }

    pub fn is_empty(&self) -> bool {
        self.stages.iter().all(Option::is_none)
    }

    /// Converts `data` in place, and returns how many of its bytes are final: all if `is_last`. The others may
    /// start an instruction, and must start the `data` of the next call.
    pub fn run(&mut self, data: &mut [u8], is_last: bool) -> usize {
        let mut end = data.len();
        for stage in self.stages.iter_mut().flatten() {
            let len = stage.convert(&mut data[stage.lead..end]);
            stage.origin = stage.origin.after(len);
            end = if is_last { end } else { stage.lead + len };
            stage.lead = end;
        }
        self.stages.iter_mut().flatten().for_each(|stage| stage.lead -= end);
        end
    }
}

impl Stage {
    fn convert(&mut self, data: &mut [u8]) -> usize {
        let origin = self.origin;
        match self.filter {
            Filter::Delta { distance } => {
                delta(data, &mut self.recent[..distance as usize], origin.direction)
            }
            Filter::X86 { .. } => branches::x86(data, origin, &mut self.passed),
            Filter::PowerPc { .. } => branches::powerpc(data, origin),
            Filter::Ia64 { .. } => branches::ia64(data, origin),
            Filter::Arm { .. } => branches::arm(data, origin),
            Filter::ArmThumb { .. } => branches::thumb(data, origin),
            Filter::Sparc { .. } => branches::sparc(data, origin),
            Filter::Arm64 { .. } => branches::arm64(data, origin),
            Filter::RiscV { .. } => riscv::convert(data, origin),
        }
    }
}

/// The xz format's section 5.3.3.
fn delta(data: &mut [u8], recent: &mut [u8], direction: Direction) -> usize {
    let distance = recent.len();
    let mut before = [0; MAX_DISTANCE];
    before[..distance].copy_from_slice(recent);
    let mut remember = |plain: &[u8]| {
        let len = plain.len().min(distance);
        recent.copy_within(len.., 0);
        recent[distance - len..].copy_from_slice(&plain[plain.len() - len..]);
    };
    if direction == Direction::Encode {
        remember(data);
        (distance..data.len()).rev().for_each(|i| data[i] = data[i].wrapping_sub(data[i - distance]));
        data.iter_mut().zip(&before[..distance]).for_each(|(byte, &old)| *byte = byte.wrapping_sub(old));
    } else {
        data.iter_mut().zip(&before[..distance]).for_each(|(byte, &old)| *byte = byte.wrapping_add(old));
        (distance..data.len()).for_each(|i| data[i] = data[i].wrapping_add(data[i - distance]));
        remember(data);
    }
    data.len()
}

#[cfg(test)]
mod tests {
    use zcodecs_test_support::Random;

    use super::*;

    #[test]
    fn pieces_convert_as_the_whole_does_and_decoding_undoes_it() {
        let mut random = Random(1);
        let opcodes =
            [0xe8, 0, 0xff, 0xeb, 0xf0, 0xf8, 0x48, 1, 0x40, 0x94, 0x90, 0xef, 0x17, 0x31, 0x10, 0x50];
        for _ in 0..1000 {
            let chain: Chain = core::array::from_fn(|_| match random.below(11) as u64 {
                8 | 9 => Some(Filter::Delta { distance: random.magnitude(8) as u32 }),
                index => Filter::branch(4 + index, random.bits() as u32 & !15),
            });
            let plain: [u8; 600] = core::array::from_fn(|_| {
                opcodes.get(random.below(20)).copied().unwrap_or(random.bits() as u8)
            });
            let mut data = plain;
            for direction in [Direction::Encode, Direction::Decode] {
                let mut whole = data;
                assert_eq!(Pipeline::new(chain, direction).run(&mut whole, true), whole.len());
                let (mut pipeline, mut start, mut end) = (Pipeline::new(chain, direction), 0, 0);
                while start < data.len() {
                    end = data.len().min(end + random.magnitude(6));
                    start += pipeline.run(&mut data[start..end], end == plain.len());
                    assert!(end - start < MAX_HELD);
                }
                assert_eq!(data, whole, "{chain:?}");
            }
            assert_eq!(data, plain, "{chain:?}");
        }
    }
}
