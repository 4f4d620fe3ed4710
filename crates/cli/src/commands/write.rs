//! `zcodecs write`: a plain file as a new array.

use std::path::{Path, PathBuf};

use zcodecs::json::{Parser, Strictness, Value};
use zcodecs::{ArrayMetadata, ChunkGrid, FillValue, Registry, ZarrFormat};
use zcodecs_dataset::chain::short_form;
use zcodecs_dataset::copy::{Reader, chunk_shape_for};
use zcodecs_dataset::{Destination, NewArray};

use super::rules::{LayoutOptions, Rules};
use crate::ancestors::Member;
use crate::context::Context;
use crate::failure::{Failure, Place, Result, blame};
use crate::flat::{FlatReader, is_npy, open_input};
use crate::host::{NewFolder, Workplace};
use crate::limits::read_within;

/// Larger chunks mean fewer files, and more to decode for a small region.
const DEFAULT_CHUNK_BYTES: u64 = 1 << 20;

/// Create an array from a .npy file or from raw elements
///
/// Without --metadata the input must be a .npy file, and the array is Zarr v3, by default with zstd and
/// chunks of up to 1 MiB. Raw elements are little-endian and in C order.
#[derive(clap::Args)]
#[command(after_help = "Example: zcodecs write scan.npy scan.zarr --chunks 256,256 --codecs blosc:zstd:3")]
#[command(after_long_help = short_form::HELP)]
pub struct Write {
    /// The file to read, or - for standard input
    input: PathBuf,

    /// The folder to create
    array: PathBuf,

    /// The zarr.json or .zarray that the array gets, as it is
    #[arg(long, value_name = "FILE", conflicts_with_all = ["chunks", "shards", "codecs", "fill_value"])]
    metadata: Option<PathBuf>,

    #[command(flatten)]
    layout: Rules<LayoutOptions>,

    /// The fill value, such as -1 or NaN [default: zero]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    fill_value: Option<String>,

    /// Replace the array if it exists
    #[arg(long)]
    force: bool,
}

impl Write {
    pub fn run(&self, Context { registry, scratch, .. }: &mut Context) -> Result<()> {
        let (input, array, json) = match &self.metadata {
            Some(file) => self.described_by(file, registry)?,
            None => self.described_by_options(registry)?,
        };
        let format = array.metadata().format();
        let member = Member::new(&self.array, &self.input, format, self.force, registry)?;
        let folder = NewFolder { path: member.staged.path(), name: self.array.clone() };
        let read: Reader<'_, _> = &mut |block, values, scratch| {
            input.read(block, values, scratch).at(&self.input).map_err(Failure::into_io)
        };
        array
            .write(input.grain()?, read, &folder, &mut Workplace::new(member.staged.spare_folder()), scratch)
            .map_err(|error| Failure::of_array(error, &self.array))?;
        let name = if format == ZarrFormat::V2 { ".zarray" } else { "zarr.json" };
        folder.put(name, json.as_bytes())?;
        member.commit(&[(name.into(), json.trim_start_matches('\u{feff}').into())], registry)
    }

    fn described_by(&self, file: &Path, registry: &Registry) -> Result<(FlatReader, NewArray, String)> {
        let limits = registry.limits();
        let json = read_within(&mut open_input(file)?, file, "metadata_bytes", limits.metadata_bytes)?;
        let metadata = ArrayMetadata::from_json(&json, registry, Strictness::Strict).at(file)?;
        let (array, json) = (NewArray::as_given(metadata), String::from_utf8_lossy(&json).into());
        let (shape, data_type) = (array.metadata().grid().shape(), array.metadata().data_type());
        if !is_npy(&self.input) {
            return Ok((FlatReader::raw(&self.input, shape, data_type, limits)?, array, json));
        }
        let input = FlatReader::npy(&self.input, registry)?;
        if input.shape() != shape || input.data_type() != data_type {
            let (found_shape, found, wanted) =
                (input.shape(), input.data_type().to_json(), data_type.to_json());
            let message =
                format!("holds {found_shape:?} of {found}, and the metadata says {shape:?} of {wanted}");
            return Err(Failure::Data(message)).at(&self.input);
        }
        Ok((input, array, json))
    }

    fn described_by_options(&self, registry: &Registry) -> Result<(FlatReader, NewArray, String)> {
        if !is_npy(&self.input) {
            return Err(Failure::Usage(
                "raw elements need --metadata; only a .npy file has its own shape and type".into(),
            ));
        }
        let input = FlatReader::npy(&self.input, registry)?;
        let data_type = input.data_type();
        let fill_value = match &self.fill_value {
            Some(text) => {
                let value = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text.as_str()));
                let parsed = Parser::run(registry, &value, Strictness::Tolerant, |member| {
                    member.fill_value(data_type)
                });
                parsed.map_err(|error| Failure::Usage(format!("--fill-value: {error}")))?
            }
            None => FillValue::zero(data_type)?,
        };
        let grid =
            ChunkGrid::new(input.shape(), &chunk_shape_for(input.shape(), data_type, DEFAULT_CHUNK_BYTES))?;
        let array =
            NewArray::new(&grid, data_type, &fill_value, &self.layout.0[0], registry).map_err(blame)?;
        let json = array.document();
        Ok((input, array, json))
    }
}
