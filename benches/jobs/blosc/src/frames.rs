//! Whole frames, with automatic block sizes. Decoders are given c-blosc's.

use harness::{Direction, Job, Role};
use zcodecs_blosc::{Compressor, Decoder, Encoder, Settings, Shuffle};

use crate::peers::{CBlosc, Recipe, c_blosc2_decoder, c_blosc2_encoder};

#[derive(Clone, Copy)]
struct Row(Compressor, u8, Shuffle);

impl Row {
    fn recipe(self) -> Recipe {
        let shuffle = u8::from(self.2 == Shuffle::Bytes) + 2 * u8::from(self.2 == Shuffle::Bits);
        Recipe { cname: self.0.name(), clevel: self.1, shuffle }
    }

    fn name(self, direction: &str) -> String {
        let Recipe { cname, clevel, shuffle } = self.recipe();
        format!(
            "blosc {cname} {clevel} {} {direction}",
            ["noshuffle", "shuffle", "bitshuffle"][usize::from(shuffle)]
        )
    }

    fn decode(self) -> Job {
        let writer =
            move |sample: &harness::Sample| CBlosc::from_conda().encoder(self.recipe(), sample.item_size);
        Job::new(self.name("decode"), Direction::Decode, writer)
            .with(Role::Ours, "ours", |_| {
                let mut decoder = Decoder::new();
                move |frame: &[u8], output: &mut [u8]| decoder.decompress(frame, output).unwrap()
            })
            .with(Role::Peer, "c-blosc", |_| CBlosc::from_conda().decoder())
            .with(Role::Peer, "blosc-src", |_| CBlosc::from_crate().decoder())
            .with(Role::Peer, "c-blosc2", |_| c_blosc2_decoder())
    }

    /// c-blosc2 chooses other blocks, and so another ratio: it is only `Shown` where c-blosc's is the question.
    fn encode(self, c_blosc2: Role) -> Job {
        let (Self(compressor, level, shuffle), recipe) = (self, self.recipe());
        // Only c-blosc2 reads what all of them write.
        Job::new(self.name("encode"), Direction::Encode, |_| c_blosc2_decoder())
            .with(Role::Ours, "ours", move |sample| {
                let settings =
                    Settings::new(compressor, level).unwrap().with_shuffle(shuffle, sample.item_size);
                let mut encoder = Encoder::new();
                move |data: &[u8], output: &mut [u8]| encoder.compress(data, output, settings).unwrap()
            })
            .with(Role::Peer, "c-blosc", move |sample| CBlosc::from_conda().encoder(recipe, sample.item_size))
            .with(Role::Peer, "blosc-src", move |sample| {
                CBlosc::from_crate().encoder(recipe, sample.item_size)
            })
            .with(c_blosc2, "c-blosc2", move |sample| c_blosc2_encoder(recipe, sample.item_size))
    }
}

pub fn jobs() -> Vec<Job> {
    use {Compressor::*, Shuffle::*};

    let headline = [Row(Lz4, 5, Bytes), Row(Zstd, 3, Bits)];
    let ratios = [1, 5].map(|level| Row(Blosclz, level, Bytes)).into_iter();
    let ratios = ratios.chain([Row(Lz4hc, 5, Bytes), Row(Lz4, 5, Bits)]);
    let ratios = ratios.chain([3, 5, 7, 9].map(|level| Row(Zstd, level, Bytes)));
    let ratios = ratios.chain([5, 7, 9].map(|level| Row(Zstd, level, Bits)));
    let headline = headline.into_iter().flat_map(|row| [row.decode(), row.encode(Role::Peer)]);
    headline.chain(ratios.map(|row| row.encode(Role::Shown))).collect()
}
