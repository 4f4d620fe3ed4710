//! Each SIMD path against the portable one.

use zcodecs::{Result, adler32, crc32, crc32c, fletcher32, lookup3, shuffle};

use crate::chains;
use crate::compressors::{compress_used, decompress_used};
use crate::formats::{FORMATS, Settings};
use crate::input::Input;

/// How many of its tokens the library may detect, from 0 for portable code to 6 for AVX-512.
#[derive(Clone, Copy, Debug)]
pub struct Path(u8);

impl Path {
    const PORTABLE: Self = Self(0);
    const COUNT: u8 = 7;

    pub fn choose(choice: usize) -> Self {
        Self((choice % usize::from(Self::COUNT)) as u8)
    }

    /// Runs `work` on this path, or on the best below it that the CPU has. Other code runs on the best of all.
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        limit_tokens(self.0);
        let result = work();
        limit_tokens(u8::MAX);
        result
    }

    #[track_caller]
    fn check<R: PartialEq>(self, what: impl Fn() -> String, work: impl Fn() -> R) {
        assert!(
            self.run(&work) == Self::PORTABLE.run(&work),
            "{self:?} differs from portable code in {}",
            what()
        );
    }
}

#[cfg(fuzzing)]
use zcodecs_simd::limit_tokens;

#[cfg(not(fuzzing))]
fn limit_tokens(_count: u8) {
    panic!("the targets need `--cfg fuzzing`");
}

pub fn compare(data: &[u8]) {
    let mut input = Input(data);
    let path = Path(1 + input.byte() % (Path::COUNT - 1));
    match input.below(4) {
        0 => checksums(path, input),
        1 => shuffles(path, input),
        2 => compressor(path, input),
        _ => chain(path, input),
    }
}

fn checksums(path: Path, mut input: Input) {
    let (misalignment, initial, bytes) = (input.index(64), input.byte(), input.expand(15));
    let bytes = bytes.get(misalignment..).unwrap_or_default();
    let sums = [adler32::checksum, crc32::checksum, crc32c::checksum, fletcher32::checksum];
    path.check(
        || format!("a checksum of {} bytes", bytes.len()),
        || (sums.map(|sum| sum(bytes)), lookup3::checksum(bytes, initial.into())),
    );
}

fn shuffles(path: Path, mut input: Input) {
    type Shuffle = fn(&[u8], &mut [u8], usize) -> Result<()>;
    let pairs: [[Shuffle; 2]; 2] =
        [[shuffle::shuffle, shuffle::unshuffle], [shuffle::bitshuffle, shuffle::bitunshuffle]];
    let item_size = if input.flag() { 1 << input.below(6) } else { input.magnitude(9) };
    let ([forward, back], bytes) = (input.pick(&pairs), input.expand(15));
    let apply = |shuffle: Shuffle, bytes: &[u8], filler| {
        let mut output = vec![filler; bytes.len()];
        shuffle(bytes, &mut output, item_size).unwrap();
        output
    };
    let planes = Path::PORTABLE.run(|| apply(forward, &bytes, 0));
    let is_same = path.run(|| apply(forward, &bytes, 0xa5) == planes && apply(back, &planes, 0xa5) == bytes)
        && Path::PORTABLE.run(|| apply(back, &planes, 0) == bytes);
    assert!(is_same, "{path:?} differs from portable code for {} bytes in items of {item_size}", bytes.len());
}

fn compressor(path: Path, mut input: Input) {
    let Ok(settings) = Settings::choose(input.pick(&FORMATS), &mut input) else { return };
    let max_log = input.pick(&[9, 10, 11, 12, 13, 15]);
    let data = settings.fit(input.expand(max_log));
    let both_ways = || {
        let stream = compress_used(&settings, &data, settings.max_compressed_len(data.len())).ok()?;
        Some((decompress_used(&settings, &stream, data.len()).unwrap(), stream))
    };
    path.check(|| format!("{settings:?}"), both_ways);
}

fn chain(path: Path, mut input: Input) {
    let Some(array) = chains::choose_array(&mut input, false) else { return };
    let (chain, bytes) = (array.metadata.chain(), input.expand(13));
    let Ok(chunk) = crate::arrays::chunk_of(chain.spec(), chain.spec().shape(), &bytes) else { return };
    let arbitrary = chain.encoded_size().exact().map(|len| crate::arrays::cycled(&bytes, len));
    let both_ways = || {
        let stored = chain.encode(&chunk).ok();
        ([&stored, &arbitrary].map(|stored| chain.decode(stored.as_ref()?).ok()), stored)
    };
    path.check(|| array.document.clone(), both_ways);
}
