//! What every streaming encoder and decoder must do, whatever its format.

use zcodecs_stream::{Decode, Encode, ErrorKind, Fault, Flush, Status, decompress};

use crate::{Random, damaged, mixed, noise};

/// Where a stream's input and output are cut.
#[derive(Clone, Debug)]
pub struct Splits {
    random: Random,
    /// Pieces have up to `1 << log` bytes, in the input and in the output. `None` is the most that there is.
    logs: [Option<usize>; 2],
}

impl Splits {
    /// One piece of input, and ample room.
    pub const NONE: Self = Self { random: Random(0), logs: [None; 2] };
    /// Single bytes on both sides.
    pub const BYTES: Self = Self { random: Random(0), logs: [Some(0); 2] };

    /// Pieces of random lengths, some of them empty.
    pub fn seeded(seed: u64) -> Self {
        let mut random = Random(seed);
        let logs = [(); 2].map(|()| [Some(3), Some(9), Some(17), None][random.below(4)]);
        Self { random, logs }
    }

    fn next(&mut self, side: usize, most: usize) -> usize {
        match self.logs[side] {
            Some(_) if self.random.below(16) == 0 => 0,
            Some(log) => self.random.magnitude(log).min(most),
            None => most,
        }
    }
}

const ROOM: usize = 1 << 18;

/// Gives an encoder all of `data` and then `flush`, and appends what it writes to `stream`.
pub fn encode(
    encoder: &mut dyn Encode,
    mut data: &[u8],
    flush: Flush,
    splits: &mut Splits,
    stream: &mut Vec<u8>,
) {
    let (mut room, mut flushing) = (vec![0xa5; ROOM], false);
    loop {
        let len = if flushing { data.len() } else { splits.next(0, data.len()) };
        // The flush comes with the last piece, or in a call of its own.
        flushing |= len == data.len() && splits.random.below(2) == 0;
        let room = &mut room[..splits.next(1, ROOM)];
        let progress =
            encoder.encode(&data[..len], room, if flushing { flush } else { Flush::None }).unwrap();
        stream.extend(&room[..progress.produced]);
        data = &data[progress.consumed..];
        if progress.status == Status::NeedsOutput {
            assert_eq!(progress.produced, room.len(), "it asks for room that it has");
            continue;
        }
        let expected = if flushing && flush == Flush::Finish { Status::End } else { Status::NeedsInput };
        assert_eq!((progress.status, progress.consumed), (expected, len));
        if flushing {
            return;
        }
    }
}

/// Decodes until a member or the input ends. Appends to `content`, and takes what is consumed off `stream`.
pub fn decode_member(
    decoder: &mut dyn Decode,
    stream: &mut &[u8],
    splits: &mut Splits,
    content: &mut Vec<u8>,
) -> Result<Status, Fault> {
    let mut room = vec![0xa5; ROOM];
    loop {
        let (len, room) = (splits.next(0, stream.len()), &mut room[..splits.next(1, ROOM)]);
        let progress = decoder.decode(&stream[..len], room)?;
        content.extend(&room[..progress.produced]);
        *stream = &stream[progress.consumed..];
        match progress.status {
            Status::NeedsOutput => assert_eq!(progress.produced, room.len(), "it asks for room that it has"),
            Status::NeedsInput if !stream.is_empty() => assert_eq!(progress.consumed, len, "it leaves input"),
            status => return Ok(status),
        }
    }
}

/// Resets a decoder, and decodes every member of `stream`.
pub fn decode(decoder: &mut dyn Decode, mut stream: &[u8], mut splits: Splits) -> Result<Vec<u8>, Fault> {
    let mut content = Vec::new();
    decoder.reset();
    while decode_member(decoder, &mut stream, &mut splits, &mut content)? == Status::MemberEnd {}
    decoder.finish().map(|()| content)
}

/// What a format cannot do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lacks {
    /// A flush does not make all the input decodable.
    pub flush: bool,
    /// Nothing marks a stream's end, so one that is cut between blocks is whole, as in Snappy's framing.
    pub end: bool,
}

/// Runs `cases` seeded cases of up to `max_len` bytes. `judge` is an independent decoder.
pub fn check(
    encoder: &mut dyn Encode,
    decoder: &mut dyn Decode,
    judge: impl Fn(&[u8]) -> Vec<u8>,
    lacks: Lacks,
    (cases, max_len): (u64, usize),
) {
    for seed in 0..cases {
        let mut random = Random(seed);
        let len = [0, max_len, 1].get(seed as usize).copied().unwrap_or_else(|| {
            let most = [40, 3000, max_len][random.below(3)];
            random.below(most.min(max_len))
        });
        let data = if seed % 7 == 6 { noise(seed, len) } else { mixed(seed, len) };
        let flushes = if lacks.flush || seed % 2 == 1 { 0 } else { random.below(4) };
        let mut cuts: Vec<usize> = (0..flushes).map(|_| random.below(len + 1)).collect();
        cuts.sort_unstable();
        println!("case {seed}: {len} bytes, flushed at {cuts:?}");

        let (stream, ends) = flushed(encoder, &data, &cuts, Splits::NONE);
        assert!(judge(&stream) == data, "the judge reads other content");
        for splits in [Splits::BYTES, Splits::seeded(seed), Splits::seeded(!seed)] {
            assert!(flushed(encoder, &data, &cuts, splits.clone()).0 == stream, "encoded with {splits:?}");
        }
        for (&cut, &end) in cuts.iter().zip(&ends) {
            let (mut content, mut input, mut splits) = (Vec::new(), &stream[..end], Splits::seeded(seed));
            decoder.reset();
            while decode_member(decoder, &mut input, &mut splits, &mut content).unwrap() == Status::MemberEnd
            {
            }
            assert!(content == data[..cut], "a flush at {cut} gives {} bytes", content.len());
        }
        check_decoder(decoder, &stream, &data, lacks, seed);
    }
    assert_eq!(encoder.encode(b"late", &mut [0; 99], Flush::None).unwrap_err().kind(), ErrorKind::Usage);
}

/// The stream, and its length after each flush.
fn flushed(
    encoder: &mut dyn Encode,
    data: &[u8],
    cuts: &[usize],
    mut splits: Splits,
) -> (Vec<u8>, Vec<usize>) {
    let (mut stream, mut ends, mut start) = (Vec::new(), Vec::new(), 0);
    // A stream that was dropped halfway leaves no trace.
    encoder.reset();
    encode(
        encoder,
        &data[data.len() / 2..][..splits.random.below(data.len() / 2 + 1)],
        Flush::None,
        &mut Splits::seeded(0),
        &mut Vec::new(),
    );
    encoder.reset();
    for &cut in cuts {
        encode(encoder, &data[start..cut], Flush::Sync, &mut splits, &mut stream);
        ends.push(stream.len());
        encode(encoder, &[], Flush::Sync, &mut splits, &mut stream);
        assert_eq!(ends.last(), Some(&stream.len()), "a second flush writes more");
        start = cut;
    }
    encode(encoder, &data[start..], Flush::Finish, &mut splits, &mut stream);
    (stream, ends)
}

/// Checks a decoder on a whole stream of `data`, which any encoder may have written.
pub fn check_decoder(decoder: &mut dyn Decode, stream: &[u8], data: &[u8], lacks: Lacks, seed: u64) {
    let mut random = Random(seed);
    let all_splits = [Splits::NONE, Splits::BYTES, Splits::seeded(seed), Splits::seeded(!seed)];
    for splits in all_splits.clone() {
        assert!(decode(decoder, stream, splits.clone()).unwrap() == data, "decoded with {splits:?}");
    }

    // It stops exactly at the end, and goes on if the format allows.
    let twice = stream.repeat(2);
    for mut splits in all_splits.into_iter().step_by(2).filter(|_| !lacks.end) {
        let (mut rest, mut content, mut status) = (&twice[..], Vec::new(), Status::MemberEnd);
        decoder.reset();
        while status == Status::MemberEnd && rest.len() > stream.len() {
            status = decode_member(decoder, &mut rest, &mut splits, &mut content).unwrap();
        }
        assert!(content == data && decoder.finish().is_ok());
        assert_eq!(rest.len(), stream.len(), "it does not stop at the end");
        let ends = status == Status::End;
        while decode_member(decoder, &mut rest, &mut splits, &mut content).unwrap() == Status::MemberEnd {}
        assert!(content == data.repeat(if ends { 1 } else { 2 }) && decoder.finish().is_ok());
        assert_eq!(rest.len(), if ends { stream.len() } else { 0 });
    }

    // A cut stream is an error, unless it is cut between members.
    for cut in [0, 1, stream.len() - 1, random.below(stream.len())].map(|cut| cut.min(stream.len() - 1)) {
        let (mut rest, mut content, mut splits) = (&stream[..cut], Vec::new(), Splits::seeded(random.bits()));
        decoder.reset();
        let mut member_end = None;
        while decode_member(decoder, &mut rest, &mut splits, &mut content).unwrap() == Status::MemberEnd {
            member_end = Some(rest.len());
        }
        assert!(data.starts_with(&content));
        match decoder.finish() {
            Err(fault) => assert_eq!(fault.kind(), ErrorKind::Truncated, "{fault}"),
            Ok(()) => assert!(lacks.end || member_end == Some(0), "a stream cut at {cut} passes for whole"),
        }
    }

    // The limits are exact.
    for limit in [Some(data.len()), data.len().checked_sub(1)].into_iter().flatten() {
        let expected = if limit == data.len() { Ok(limit) } else { Err(ErrorKind::Limit) };
        decoder.reset();
        let outcome = decompress(decoder, stream, limit);
        assert_eq!(outcome.map(|content| content.len()).map_err(|error| error.kind()), expected);
        decoder.checks().output_limit = limit as u64;
        let outcome = decode(decoder, stream, Splits::seeded(random.bits()));
        assert_eq!(outcome.map(|content| content.len()).map_err(|fault| fault.kind()), expected);
        decoder.checks().output_limit = u64::MAX;
    }

    // Damage has the same outcome however it is split, and a fault stays.
    for _ in 0..3 {
        let stream = damaged(stream, random.bits());
        let whole = decode(decoder, &stream, Splits::NONE);
        let split = decode(decoder, &stream, Splits::seeded(random.bits()));
        assert!(whole.as_ref().ok() == split.as_ref().ok(), "{:?} or {:?}", whole.err(), split.err());
        if let Err(fault) = split {
            assert_eq!(decoder.finish(), Err(fault));
        }
    }
}
