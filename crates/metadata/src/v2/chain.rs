//! Zarr v2's filters and compressor as a chain.
//!
//! In v2 every codec takes whatever bytes the one before it left. Filters stay filters for as long as the
//! type that they name is the type that they are handed. From there on, all codecs work on bytes.

use alloc::boxed::Box;
use alloc::vec::Vec;

use zcodecs_bytes::BytesCodec;
use zcodecs_core::json::{Member, json};
use zcodecs_core::{BoundChain, ChunkSpec, Codec, CodecChain, Error, NumpyType};
use zcodecs_transpose::TransposeCodec;

use super::reinterpret::Reinterpreted;

/// The codecs in the order of encoding, each with its place in the document.
pub(super) struct Stages<'a>(Vec<(Codec, Member<'a>)>);

impl<'a> Stages<'a> {
    pub fn read(root: &Member<'a>) -> Option<Self> {
        let [filters, compressor] = ["filters", "compressor"].map(|key| {
            // Absent can only mean none.
            let _ = root.get(key).encoder_only().required();
            root.get(key).nullable()
        });
        let read = |member: Member<'a>| Some((member.v2_codec()?, member));
        let filters = if filters.value().is_some() { filters.list_of(read) } else { Some(Vec::new()) };
        let compressor = match compressor.value() {
            Some(value) if *value == json!({ "type": "raw" }) => {
                compressor.tolerate("is N5's spelling of null");
                None
            }
            Some(_) => Some(read(compressor)?),
            None => None,
        };
        Some(Self(filters?.into_iter().chain(compressor).collect()))
    }

    pub fn first(&self) -> Option<&Codec> {
        self.0.first().map(|(codec, _)| codec)
    }

    /// Makes the chain, with `transpose` first for Fortran order and `bytes` where the array becomes bytes,
    /// and binds it.
    pub fn bind(
        self,
        root: &Member<'a>,
        spec: &ChunkSpec,
        stored_type: NumpyType,
        is_fortran: bool,
    ) -> Option<(CodecChain, BoundChain)> {
        let mut stages = Vec::new();
        if is_fortran && spec.shape().len() > 1 {
            let reversed: Vec<_> = (0..spec.shape().len()).rev().collect();
            stages.push((
                Codec::Filter(Box::new(root.accept(TransposeCodec::new(&reversed))?)),
                root.get("order"),
            ));
        }
        let to_bytes = |elements: NumpyType| {
            (Codec::Serializer(Box::new(BytesCodec::for_numpy(&elements))), root.get("dtype"))
        };
        // The type of the elements, for as long as the chunk is an array.
        let mut elements = Some(stored_type);
        for (codec, member) in self.0 {
            let codec = match codec {
                Codec::Filter(filter) if let Some([decoded, encoded]) = filter.numpy_types() => {
                    if elements.as_ref() == Some(&decoded) {
                        elements = Some(encoded);
                        Codec::Filter(filter)
                    } else {
                        Codec::Compressor(Box::new(Reinterpreted::new(filter, decoded, encoded)))
                    }
                }
                codec => codec,
            };
            match codec {
                Codec::Compressor(_) => stages.extend(elements.take().map(to_bytes)),
                _ if elements.is_none() => {
                    member.refuse("needs an array, and the codec before it gives only bytes");
                    return None;
                }
                Codec::Serializer(_) => elements = None,
                _ => {}
            }
            stages.push((codec, member));
        }
        stages.extend(elements.map(to_bytes));

        let (codecs, members): (Vec<_>, Vec<_>) = stages.into_iter().unzip();
        let codecs = root.accept(CodecChain::from_codecs(codecs))?;
        match codecs.bind_with_limits(spec, root.limits()) {
            Ok(chain) => Some((codecs, chain)),
            Err(error) => {
                error.problems().for_each(|problem| report(problem, &members, root));
                None
            }
        }
    }
}

/// Moves a problem from its path in the chain, such as `[2].configuration.level`, to its place in the document.
fn report(problem: &Error, members: &[Member<'_>], root: &Member<'_>) {
    let (index, rest) =
        problem.path().and_then(|path| path.strip_prefix('[')?.split_once(']')).unwrap_or_default();
    let member = index.parse().ok().and_then(|index: usize| members.get(index)).unwrap_or(root);
    let key = rest.trim_start_matches(".configuration").trim_start_matches('.');
    let moved = Error::new(problem.kind(), alloc::string::String::from(problem.message())).in_member(key);
    member.report(if let Some(codec) = problem.codec() { moved.in_codec(codec) } else { moved });
}
