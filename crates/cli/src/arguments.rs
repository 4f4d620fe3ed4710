//! The options that every command has.

use clap::{Parser, ValueEnum};
use zcodecs::{CodecOptions, Scratch, shuffle};

use crate::commands::Command;
use crate::context::Context;
use crate::limits::{self, StreamLimits};

/// Read, write, check and recode Zarr arrays that are stored in folders.
#[derive(Parser)]
#[command(name = "zcodecs", version, max_term_width = 110)]
#[command(
    after_help = "The exit status is 0 for success, 1 for bad data or metadata, and 2 for a wrong call."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,

    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = COMMON, value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,

    /// Decode without verifying checksums
    #[arg(long, global = true, help_heading = COMMON)]
    no_verify: bool,

    /// Store chunks that hold only the fill value
    #[arg(long, global = true, help_heading = COMMON)]
    store_empty_chunks: bool,

    /// Say what shuffle's `elementsize: 0` means in this array
    #[arg(long, global = true, value_name = "MEANING", help_heading = COMMON)]
    elementsize_0: Option<ZeroElementSize>,

    /// Change a limit that an error has named, as in decoded_bytes=16GiB
    #[arg(long, global = true, value_name = "NAME=VALUE", help_heading = COMMON, value_parser = limits::parse)]
    limit: Vec<(String, u64)>,
}

const COMMON: &str = "Options for every command";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum ZeroElementSize {
    /// The size of the array's elements, as netCDF-C means it
    ItemSize,
    /// No shuffle, as numcodecs means it
    NoShuffle,
}

impl Arguments {
    pub fn context(&self) -> Context {
        let mut registry = zcodecs::registry();
        let limits = StreamLimits::new(&self.limit, registry.limits_mut());
        if let Some(meaning) = self.elementsize_0 {
            let meaning = match meaning {
                ZeroElementSize::ItemSize => shuffle::ZeroElementSize::ItemSize,
                ZeroElementSize::NoShuffle => shuffle::ZeroElementSize::NoShuffle,
            };
            registry.add_codec("numcodecs.shuffle", shuffle::ShuffleCodec::reader(meaning));
        }
        let mut options = CodecOptions::default();
        options.concurrent_target = self.threads.unwrap_or(0).into();
        options.validate_checksums = !self.no_verify;
        options.store_empty_chunks = self.store_empty_chunks;
        let reading = format!("{:?}", (self.elementsize_0, self.no_verify));
        Context { registry, scratch: Scratch::with_options(options), limits, reading }
    }
}
