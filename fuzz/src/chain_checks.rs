//! What must hold for every chain: its ways to read a chunk agree, and so do its ways to write one.

use std::cell::RefCell;

use zcodecs::{ArrayBytes, BoundChain, EncodedChunk, ErrorKind, PartialRead, Result, Scratch};

use crate::arrays::{Region, chunk_of, replaced, shape_of, slice};
use crate::simd::Path;

thread_local! {
    /// This carries whatever earlier inputs left in it.
    static USED: RefCell<Scratch> = RefCell::new(trusting_scratch());
}

/// A scratch with checksums off, a shard index's too, so that damage reaches the code behind them.
fn trusting_scratch() -> Scratch {
    let mut scratch = Scratch::new();
    scratch.options_mut().validate_checksums = false;
    scratch
}

pub struct Case<'a> {
    pub chain: &'a BoundChain,
    /// Shown with a failure, since the input's bytes say little.
    pub document: &'a str,
    pub region: &'a Region,
    /// This picks the used scratch's SIMD path, and among the ways to read.
    pub variant: u8,
}

impl Case<'_> {
    #[track_caller]
    pub fn check_same(&self, what: &str, found: Result<ArrayBytes>, expected: &ArrayBytes) {
        assert!(found.as_ref().ok() == Some(expected), "{what}: {:?} in {}", found.err(), self.document);
    }

    fn with_used<R>(&self, work: impl FnOnce(&mut Scratch) -> R) -> R {
        Path::choose(self.variant.into()).run(|| USED.with_borrow_mut(work))
    }

    fn read_partly(&self, stored: &[u8], scratch: &mut Scratch) -> Result<ArrayBytes> {
        let mut read = PartialRead::new(self.chain, self.region)?;
        if self.variant & 1 == 1 {
            read = read.with_stored_len(stored.len() as u64);
        }
        if let (Some((last, others)), 8) = (self.region.split_last(), self.variant & 8) {
            let middle = last.start.midpoint(last.end);
            let halves = [middle..last.end, last.start..middle];
            read = read.with_pieces(halves.map(|half| [others, &[half]].concat()).into())?;
        }
        while let ranges = read.needs(scratch)?
            && !ranges.is_empty()
        {
            for range in ranges.iter().rev() {
                let span = range.within(stored.len() as u64);
                read.supply(range, stored[span.start as usize..span.end as usize].into())?;
            }
        }
        let mut target = chunk_of(self.chain.spec(), &shape_of(self.region), &[0x5a])?;
        read.decode_into(&mut target.view_mut(), scratch).map(|()| target)
    }

    /// Decodes the region with checksums on.
    fn read_warily(&self, stored: &[u8]) -> Result<ArrayBytes> {
        if self.variant & 2 == 0 {
            return EncodedChunk::new(self.chain, stored).decode_region(self.region);
        }
        let (mut target, mut scratch) =
            (chunk_of(self.chain.spec(), &shape_of(self.region), &[0x3c])?, Scratch::new());
        scratch.options_mut().refuse_deviations = true;
        self.chain
            .decode_region_into(stored, self.region, &mut target.view_mut(), &mut scratch)
            .map(|()| target)
    }

    /// Decodes `stored` in every way, and checks that they agree. A region may miss damage that the whole meets.
    pub fn check_reads(&self, stored: &[u8]) -> Result<ArrayBytes> {
        let (chain, spec) = (self.chain, self.chain.spec());
        let mut whole = chunk_of(spec, spec.shape(), &[0])?;
        let outcome = chain.decode_into(stored, &mut whole.view_mut(), &mut trusting_scratch());

        // The second target has other contents, and half of the time is a window of a larger array.
        let (mut shape, mut window): (Vec<_>, Vec<_>) = spec.shape().iter().map(|&len| (len, 0..len)).unzip();
        if let (Some(len), Some(range), 4) = (shape.last_mut(), window.last_mut(), self.variant & 4) {
            (*range, *len) = (1..*len + 1, *len + 2);
        }
        let before = chunk_of(spec, &shape, &[0xa6])?;
        let (mut after, part) = (before.clone(), self.with_used(|used| self.read_partly(stored, used)));
        let again =
            self.with_used(|used| chain.decode_into(stored, &mut after.view_mut().window(&window)?, used));
        if let Err(error) = outcome {
            assert!(again.is_err(), "only a new scratch fails: {error} in {}", self.document);
            return Err(error);
        }
        self.check_same("a used scratch", again.map(|()| after), &replaced(&before, &window, &whole));

        let expected = slice(&whole, self.region);
        self.check_same("a partial read", part, &expected);
        match self.read_warily(stored) {
            Err(error) if matches!(error.kind(), ErrorKind::Checksum | ErrorKind::Deviation) => {}
            part => self.check_same("a region", part, &expected),
        }
        Ok(whole)
    }

    /// Encodes `chunk`, and checks the stated size and that the scratch's history does not matter.
    pub fn check_encode(&self, chunk: &ArrayBytes) -> Result<Vec<u8>> {
        let (stored, size) = (self.chain.encode(chunk)?, self.chain.encoded_size());
        let is_as_stated = size.bound().is_none_or(|bound| stored.len() <= bound)
            && size.exact().is_none_or(|exact| stored.len() == exact);
        assert!(is_as_stated, "{} bytes for {size:?} in {}", stored.len(), self.document);
        let mut again = vec![0xa5; size.bound().map_or(0, |bound| bound.min(4 << 20)).max(stored.len())];
        let len = self.with_used(|used| self.chain.encode_into(&chunk.view(), &mut again, used));
        let is_same = len.as_ref().is_ok_and(|&len| again[..len] == stored);
        assert!(is_same, "a used scratch encodes otherwise: {len:?} in {}", self.document);
        Ok(stored)
    }

    /// The updated chunk, even if it could be omitted.
    pub fn update(&self, stored: Option<&[u8]>, values: &ArrayBytes, partly: bool) -> Result<Vec<u8>> {
        self.with_used(|used| {
            used.options_mut().experimental_partial_encoding = partly;
            let updated = self.chain.update(stored, self.region, &values.view(), used)?;
            updated.map_or_else(|| self.chain.encode(&ArrayBytes::filled(self.chain.spec())?), Ok)
        })
    }
}
