//! `categorize`: each string as the number of its label, counted from 1, or as 0 if it has none.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zcodecs_core::codec::{BoundSerializer, Fidelity};
#[cfg(feature = "json")]
use zcodecs_core::json::{Config, FromConfig, Value, json};
use zcodecs_core::memory::output_prefix;
use zcodecs_core::{
    ArrayToBytesCodec, ArrayView, ArrayViewMut, ChunkSpec, DataType, Endian, Error, ErrorKind, IntType,
    Limits, NamedCodec, NumpyType, Result, Scratch, Size, memory,
};
use zcodecs_kernels::numbers::{read_bits, write_bits};

const NAME: &str = "numcodecs.categorize";

/// `numcodecs.categorize`. It takes strings of fixed or variable length, and is the chain's serializer.
#[derive(Clone, Debug)]
pub struct CategorizeCodec {
    labels: Vec<String>,
    /// `None` for NumPy's objects.
    decoded: Option<NumpyType>,
    encoded: NumpyType,
}

impl CategorizeCodec {
    /// Stores elements of `decoded`, a `string` or `fixed_length_utf32` type, as integers of type `encoded`.
    pub fn new(labels: Vec<String>, decoded: DataType, encoded: IntType) -> Self {
        let little = |data_type| NumpyType::new(data_type, Endian::Little);
        Self {
            labels,
            decoded: (decoded != DataType::String).then(|| little(decoded)),
            encoded: little(DataType::Int(encoded)),
        }
    }
}

impl NamedCodec for CategorizeCodec {
    fn name(&self) -> &'static str {
        NAME
    }

    #[cfg(feature = "json")]
    fn config(&self) -> Option<Value> {
        let dtype = self.decoded.as_ref().map_or(json!("|O"), crate::codec::type_to_json);
        Some(
            json!({ "labels": self.labels, "dtype": dtype, "astype": crate::codec::type_to_json(&self.encoded) }),
        )
    }
}

impl ArrayToBytesCodec for CategorizeCodec {
    fn bind(&self, spec: &ChunkSpec, limits: &Limits) -> Result<Box<dyn BoundSerializer>> {
        let refuse = |key: &str, why: String| {
            Error::new(ErrorKind::Config, why).in_member(format_args!("configuration.{key}"))
        };
        let named = self.decoded.as_ref().map_or(&DataType::String, NumpyType::data_type);
        if named != spec.data_type() || !matches!(named, DataType::String | DataType::FixedUtf32(_)) {
            return Err(refuse(
                "dtype",
                format!("must be the array's type, and a string type, not {}", spec.data_type()),
            ));
        }
        let int = match *self.encoded.data_type() {
            DataType::Int(int) if int.bits() >= 8 && int.range().contains(&(self.labels.len() as i128)) => {
                int
            }
            ref other => {
                return Err(refuse(
                    "astype",
                    format!("{other} is no integer type for {} labels", self.labels.len()),
                ));
            }
        };
        let table_size = named.size().unwrap_or(0).checked_mul(self.labels.len());
        Limits::check("the size of the labels", table_size, "metadata_bytes", limits.metadata_bytes)?;
        let element = |label: &str| -> Result<Vec<u8>> {
            let Some(size) = named.size() else { return Ok(label.into()) };
            let mut bytes = memory::zeroed(size)?;
            bytes
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(label.chars())
                .for_each(|(unit, c)| *unit = u32::from(c).to_le_bytes());
            Ok(bytes)
        };
        let labels = [""].into_iter().chain(self.labels.iter().map(String::as_str));
        let elements = labels.map(element).collect::<Result<Vec<_>>>()?;
        // A label that is too long for the type matches nothing, and of equal labels the last counts.
        let fits =
            |&code: &usize| named.size().is_none_or(|size| self.labels[code - 1].chars().count() <= size / 4);
        let mut sorted: Vec<_> = (1..elements.len()).rev().filter(fits).collect();
        sorted.sort_by_key(|&code| &elements[code]);
        sorted.dedup_by_key(|code| &elements[*code]);
        let is_big_endian = self.encoded.endian() == Some(Endian::Big);
        Ok(Box::new(Categories {
            elements,
            sorted,
            size: int.size(),
            is_big_endian,
            count: spec.element_count(),
        }))
    }
}

#[derive(Debug)]
struct Categories {
    /// The element for each code.
    elements: Vec<Vec<u8>>,
    /// Codes in the order of their elements.
    sorted: Vec<usize>,
    size: usize,
    is_big_endian: bool,
    count: usize,
}

impl Categories {
    fn reorder(&self, code: u64) -> u64 {
        if self.is_big_endian { code.swap_bytes() >> (64 - 8 * self.size) } else { code }
    }
}

impl BoundSerializer for Categories {
    fn fidelity(&self) -> Fidelity {
        Fidelity::Idempotent
    }

    fn holds(&self, element: &[u8]) -> bool {
        self.elements.iter().any(|known| known == element)
    }

    fn encoded_size(&self) -> Size {
        Size::Exact(self.count.saturating_mul(self.size))
    }

    fn item_size(&self) -> usize {
        self.size
    }

    fn encode(&self, chunk: &ArrayView<'_>, output: &mut [u8], _: &mut Scratch) -> Result<usize> {
        let mut slots = output_prefix(output, self.count * self.size)?.chunks_exact_mut(self.size);
        let mut last: Option<(&[u8], u64)> = None;
        chunk.try_for_each(|element| {
            let search = || self.sorted.binary_search_by(|&code| self.elements[code][..].cmp(element));
            let code = match last {
                Some((known, code)) if known == element => code,
                _ => self.reorder(search().map_or(0, |position| self.sorted[position] as u64)),
            };
            last = Some((element, code));
            slots.next().into_iter().for_each(|slot| write_bits(slot, code));
            Ok::<(), Error>(())
        })?;
        Ok(self.count * self.size)
    }

    fn decode(&self, encoded: &[u8], chunk: &mut ArrayViewMut<'_>, _: &mut Scratch) -> Result<()> {
        let mut codes = encoded.chunks_exact(self.size).map(|code| self.reorder(read_bits(code)));
        let element = |code: u64| self.elements.get(usize::try_from(code).ok()?);
        chunk.write_each(0, || Ok(codes.next().and_then(element).unwrap_or(&self.elements[0])))
    }
}

#[cfg(feature = "json")]
impl FromConfig for CategorizeCodec {
    const NAMES: &'static [&'static str] = &[NAME];

    fn read(config: &Config<'_>) -> Option<Self> {
        let labels = config.member("labels").required().list_of(|label| label.string().map(String::from));
        let (dtype, astype) = (config.member("dtype").required(), config.member("astype"));
        let encoded = if astype.value().is_some() { astype.numpy_type() } else { NumpyType::parse("|u1") };
        let is_object = matches!(dtype.value()?.as_str(), Some("|O" | "O" | "object" | "string"));
        let decoded = if is_object { None } else { Some(dtype.numpy_type()?) };
        Some(Self { labels: labels?, decoded, encoded: encoded? })
    }
}
