//! What a chain does to the values that pass through it.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::{BoundChain, FilterStage};
use crate::codec::Fidelity;
use crate::memory::zeroed;
use crate::{Error, ErrorKind, Number, Result};

impl BoundChain {
    /// Whether every chunk comes back bit for bit.
    pub fn is_lossless(&self) -> bool {
        self.fidelities().all(|fidelity| fidelity == Fidelity::Exact)
    }

    /// Whether values that this chain has decoded come back unchanged when it encodes them again, in chunks of
    /// any shape. That holds for `bitround`, but not for lossy zfp or for a `delta` of floats or into a narrower
    /// type. A codec that does not state its [`Fidelity`] makes it false.
    pub fn keeps_values(&self) -> bool {
        // Two roundings can each undo the other's.
        let mut losses = self.fidelities().filter(|&fidelity| fidelity != Fidelity::Exact);
        let rounds_once = matches!((losses.next(), losses.next()), (None | Some(Fidelity::Idempotent), None));
        (rounds_once || self.keeps_every_code() == Some(true)) && self.check_fill_value().is_ok()
    }

    /// Fails if the fill value comes back as another value, as one does that `cast_value` clamps. Elements that
    /// nobody wrote would then change as soon as their chunk was stored.
    ///
    /// The error is a [deviation](ErrorKind::Deviation), so such an array can be read. Codecs whose result
    /// depends on an element's neighbours (`delta` and zfp) are not judged.
    pub fn check_fill_value(&self) -> Result<()> {
        if self.is_lossless() {
            return Ok(());
        }
        let (filters, reach_serializer) = self.element_filters();
        let refuse = |outcome: String| {
            let fill = self.describe(self.spec.fill_value().as_bytes());
            let message = format!("the fill value {fill} {outcome}; choose one that the codecs can hold");
            Error::new(ErrorKind::Deviation, message)
        };
        let fails = |error: Error| refuse(format!("does not pass the codecs ({})", error.message()));
        let encoded = encode(&filters, self.spec.fill_value().as_bytes()).map_err(fails)?;
        let innermost = self.levels().last().unwrap_or(self);
        if reach_serializer && !innermost.serializer.holds(&encoded) {
            return Err(refuse(format!("does not survive {}", innermost.serializer_name)));
        }
        let back = decode(&filters, &encoded).map_err(fails)?;
        let number = |element| Number::from_element(self.spec.data_type(), element);
        // As numbers, the two zeros are equal.
        let is_equal = number(&back).is_some() && number(&back) == number(self.spec.fill_value().as_bytes());
        if is_equal || self.spec.is_fill_value(&back) {
            return Ok(());
        }
        Err(refuse(format!("comes back from the codecs as {}", self.describe(&back))))
    }

    fn describe(&self, element: &[u8]) -> String {
        match Number::from_element(self.spec.data_type(), element) {
            Some(number) => number.to_string(),
            None => format!("{:02x?}", &element[..element.len().min(16)]),
        }
    }

    /// This chain, then that of its inner chunks, and so on.
    fn levels(&self) -> impl Iterator<Item = &Self> {
        core::iter::successors(Some(self), |chain| Some(chain.serializer.inner_chunks()?.chain()))
    }

    fn fidelities(&self) -> impl Iterator<Item = Fidelity> {
        self.levels().flat_map(|chain| {
            let filters = chain.filters.iter().filter_map(|stage| Some(stage.transform()?.fidelity()));
            filters.chain(chain.serializer.inner_chunks().is_none().then(|| chain.serializer.fidelity()))
        })
    }

    /// The filters that change each element on its own, up to the first that needs the whole chunk, and whether
    /// they reach the innermost serializer.
    fn element_filters(&self) -> (Vec<&FilterStage>, bool) {
        let all =
            || self.levels().flat_map(|chain| &chain.filters).filter(|stage| stage.transform().is_some());
        (all().take_while(|stage| stage.encodes_regions()).collect(), all().all(FilterStage::encodes_regions))
    }

    /// Packed data is stored as integers of one or two bytes, which are few enough to try them all.
    fn keeps_every_code(&self) -> Option<bool> {
        let (filters, _) = self.element_filters();
        let size = filters.last()?.encoded.data_type().size().filter(|&size| size <= 2)?;
        let is_lossy = |fidelity: &Fidelity| *fidelity != Fidelity::Exact;
        let tried = filters.iter().filter_map(|stage| Some(stage.transform()?.fidelity()));
        if tried.filter(is_lossy).count() != self.fidelities().filter(is_lossy).count() {
            return None;
        }
        let codes: Vec<u8> =
            (0..1u32 << (8 * size)).flat_map(|code| code.to_le_bytes().into_iter().take(size)).collect();
        let values = decode(&filters, &codes).ok()?;
        Some(decode(&filters, &encode(&filters, &values).ok()?).ok()? == values)
    }
}

fn encode(filters: &[&FilterStage], elements: &[u8]) -> Result<Vec<u8>> {
    filters.iter().try_fold(elements.into(), |input: Vec<u8>, stage| {
        let [decoded_size, encoded_size] = stage.item_sizes();
        let mut output = zeroed(input.len() / decoded_size * encoded_size)?;
        stage.transform().map_or(Ok(()), |transform| transform.encode(&input, &mut output)).map(|()| output)
    })
}

fn decode(filters: &[&FilterStage], elements: &[u8]) -> Result<Vec<u8>> {
    filters.iter().rev().try_fold(elements.into(), |input: Vec<u8>, stage| {
        let [decoded_size, encoded_size] = stage.item_sizes();
        let mut output = zeroed(input.len() / encoded_size * decoded_size)?;
        stage.transform().map_or(Ok(()), |transform| transform.decode(&input, &mut output)).map(|()| output)
    })
}
