//! Turns the fuzzer's bytes into choices, and into data that is worth compressing.

/// The bytes that are still unread. Past the end they are zeros, so every input means something.
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    /// The next `len` bytes. A fixed share for settings keeps a change to them from shifting what follows.
    pub fn split(&mut self, len: usize) -> Input<'a> {
        let (front, rest) = self.0.split_at(len.min(self.0.len()));
        self.0 = rest;
        Input(front)
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn short(&mut self) -> usize {
        u16::from_le_bytes([self.byte(), self.byte()]).into()
    }

    pub fn flag(&mut self) -> bool {
        self.byte() & 1 == 1
    }

    /// A number from 0 up to, but without, `end`, which is at most 256.
    pub fn below(&mut self, end: u32) -> u32 {
        u32::from(self.byte()) % end
    }

    pub fn index(&mut self, len: usize) -> usize {
        usize::from(self.byte()) % len
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.index(options.len())]
    }

    /// A number from 1 to `1 << max_log`, with every magnitude about as likely.
    pub fn magnitude(&mut self, max_log: u32) -> usize {
        let log = self.below(max_log + 1);
        (1 << log) - self.short() % (1 << log)
    }

    /// Reads the rest as a recipe for at most `1 << max_log` bytes: literals, runs, noise, series and repeats.
    pub fn expand(mut self, max_log: u32) -> Vec<u8> {
        let (mut bytes, longest_log) = (Vec::new(), self.below(max_log + 1));
        while !self.0.is_empty() && bytes.len() < 1 << max_log {
            let (kind, len, value) = (self.below(8), self.magnitude(longest_log), self.byte());
            let (end, mut random) = (bytes.len() + len, Random(value.into()));
            match kind {
                0 => bytes.extend(self.split(len.min(value.into())).0),
                1 => bytes.resize(end, value),
                2 => bytes.extend(random.bytes(len)),
                3 => bytes.resize_with(end, || value ^ random.bits().trailing_zeros() as u8),
                4 | 5 => {
                    let (width, step) = (1 << (value % 4), self.pick(&[1, 10, 256, 1000]));
                    let mut number = 0;
                    while bytes.len() < end {
                        number += random.bits() % 5 * step;
                        let bits = match (kind, width) {
                            (5, 4) => (number as f32 / 10.0).to_bits().into(),
                            (5, 8) => (number as f64 / 10.0).to_bits(),
                            _ => number,
                        };
                        bytes.extend(&bits.to_le_bytes()[..width]);
                    }
                }
                _ => {
                    let start = bytes.len().saturating_sub(self.magnitude(max_log));
                    while (1..end).contains(&bytes.len()) {
                        bytes.extend_from_within(start..bytes.len().min(start + end - bytes.len()));
                    }
                }
            }
        }
        bytes.truncate(1 << max_log);
        bytes
    }
}

/// SplitMix64, so that seeds never change.
pub struct Random(pub u64);

impl Random {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len.next_multiple_of(8)];
        bytes.as_chunks_mut().0.iter_mut().for_each(|word| *word = self.bits().to_le_bytes());
        bytes.truncate(len);
        bytes
    }
}
