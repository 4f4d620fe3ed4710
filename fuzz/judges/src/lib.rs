//! Independent implementations of our formats. They have a crate to themselves so that their generic code is
//! compiled once, and without instrumentation.

mod decode;
mod encode;

use std::panic::catch_unwind;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use zfp_rs::{ZfpConfig, ZfpDimensionality, ZfpScalarType, ZfpStreamAlignment};

/// A format, with what its stream does not say.
#[derive(Clone, Copy, Debug)]
pub enum Judge {
    Zstd,
    Deflate,
    Zlib,
    Gzip,
    Lz4,
    Lz4Frame,
    Snappy,
    SnappyFrame,
    Bz2,
    Xz,
    LzmaAlone,
    Lzma1 { lc: u32, lp: u32, pb: u32 },
    Lzma2,
    Pco(Number),
    Zfp(ZfpScalarType, ZfpLayout),
}

#[derive(Clone, Copy, Debug)]
pub enum Number {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug)]
pub enum ZfpLayout {
    InHeader,
    /// With the fastest axis first, and 0 for those that the array lacks.
    Given([usize; 4], ZfpConfig),
}

/// The most bits before a block's planes. If they exceed `maxbits`, libzfp keeps every plane and zfp-rs none.
pub const ZFP_MAX_PREAMBLE_BITS: u32 = 19;

type Outcome = Result<Vec<u8>, Box<dyn std::error::Error>>;

static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// Whether a judge is at work. Its panics and its allocations are no findings of ours.
pub fn is_running() -> bool {
    IS_RUNNING.load(Relaxed)
}

fn guarded(work: impl FnOnce() -> Outcome + std::panic::UnwindSafe) -> Result<Vec<u8>, String> {
    IS_RUNNING.store(true, Relaxed);
    let outcome = catch_unwind(work);
    IS_RUNNING.store(false, Relaxed);
    outcome.map_err(|_| "a panic")?.map_err(|error| error.to_string())
}

impl Judge {
    /// The content of `stream`. Past `room` bytes it is cut off or refused.
    pub fn decode(self, stream: &[u8], room: usize) -> Result<Vec<u8>, String> {
        guarded(|| decode::decode(self, stream, room))
    }

    /// A stream that holds `data`, with settings that the bits of `choices` pick.
    pub fn encode(self, data: &[u8], choices: u32) -> Option<Vec<u8>> {
        guarded(|| encode::encode(self, data, choices)).ok()
    }

    /// Whether what it decoded from arbitrary bytes stands for `ours`. A reversible zfp block with the exponent 0,
    /// which no encoder writes, is +0 in libzfp and has either sign in zfp-rs.
    pub fn agrees(self, theirs: &[u8], ours: &[u8]) -> bool {
        let minus_zero: &[u8] = match self {
            Self::Zfp(ZfpScalarType::F32, _) => &(-0f32).to_le_bytes(),
            Self::Zfp(ZfpScalarType::F64, _) => &(-0f64).to_le_bytes(),
            _ => return theirs == ours,
        };
        let mut pairs = theirs.chunks(minus_zero.len()).zip(ours.chunks(minus_zero.len()));
        theirs.len() == ours.len()
            && pairs.all(|(theirs, ours)| {
                theirs == ours || theirs == minus_zero && ours.iter().all(|&byte| byte == 0)
            })
    }

    /// Whether it stops after the first of several streams in a row.
    pub fn reads_one_stream(self) -> bool {
        matches!(self, Self::LzmaAlone | Self::Lzma1 { .. } | Self::Lzma2)
    }
}
