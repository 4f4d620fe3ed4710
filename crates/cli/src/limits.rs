//! The library's limits, and two that only the command needs.

use std::io::Read;
use std::path::Path;

use zcodecs::{Limits, MAX_RANK};

use crate::failure::{Failure, Place, Result};

#[derive(Clone, Copy)]
pub struct StreamLimits {
    /// The window of a zstd stream, if it is not to be the decoder's default.
    pub window_bytes: Option<usize>,
    /// The bytes that one run decodes for its output, where the input's size does not bound them.
    pub output_bytes: u64,
}

impl StreamLimits {
    /// Sets the library's `limits` and these from the arguments of `--limit`.
    pub fn new(changes: &[(String, u64)], limits: &mut Limits) -> Self {
        let mut own = Self { window_bytes: None, output_bytes: 16 << 40 };
        for (name, value) in changes {
            let size = usize::try_from(*value).unwrap_or(usize::MAX);
            match limits.get_mut(name) {
                Some(limit) => *limit = size,
                None if name == "window_bytes" => own.window_bytes = Some(size),
                // No file has offsets beyond this.
                None => own.output_bytes = (*value).min(i64::MAX as u64),
            }
        }
        own
    }

    pub fn check_output(&self, bytes: u64) -> Result<()> {
        let limit = self.output_bytes;
        if bytes <= limit {
            return Ok(());
        }
        Err(Failure::Data(format!(
            "the output has {bytes} bytes or more, past the limit `output_bytes` of {limit}"
        )))
    }
}

/// Reads an argument of `--limit`.
pub fn parse(text: &str) -> Result<(String, u64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let names = [Limits::NAMES, &["window_bytes", "output_bytes"]].concat();
    if !names.contains(&name) {
        return Err(format!("the limits are {}", names.join(", ")));
    }
    let value = value.parse::<bytesize::ByteSize>()?.0;
    if name == "rank" && value > MAX_RANK as u64 {
        return Err(format!("it can be at most {MAX_RANK}"));
    }
    Ok((name.into(), value))
}

/// All of `input`, which was opened from `path`. A file that is past the limit is not read at all.
pub fn read_within(input: &mut dyn Read, path: &Path, name: &str, limit: usize) -> Result<Vec<u8>> {
    let file_len = if path == Path::new("-") { 0 } else { path.metadata().at(path)?.len() };
    Limits::check("the file's size", file_len.try_into().ok(), name, limit).at(path)?;
    let mut data = Vec::new();
    input.take((limit as u64).saturating_add(1)).read_to_end(&mut data).at(path)?;
    Limits::check("the input so far", Some(data.len()), name, limit).at(path)?;
    Ok(data)
}
