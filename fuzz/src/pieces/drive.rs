//! Runs a stream with its input and its output cut anywhere, and holds each call to the interface's promises.

use zcodecs::ErrorKind;
use zcodecs::stream::{Decode, Encode, Fault, Flush, Progress, Status};

use crate::input::{Input, Random};

/// Endless lengths of pieces, some of them empty.
pub struct Lengths {
    longest: usize,
    random: Option<Random>,
}

impl Lengths {
    /// Longer than any data here, or than its stream.
    pub const WHOLE: Self = Self { longest: 1 << 20, random: None };

    pub fn choose(input: &mut Input) -> Self {
        Self { longest: 1 << input.below(18), random: Some(Random(input.byte().into())) }
    }

    fn next(&mut self) -> usize {
        self.random.as_mut().map_or(self.longest, |random| random.bits() as usize % (self.longest + 1))
    }
}

/// How the input and the output are cut.
pub struct Splits(pub Lengths, pub Lengths);

impl Splits {
    pub const NONE: Self = Self(Lengths::WHOLE, Lengths::WHOLE);

    pub fn choose(input: &mut Input) -> Self {
        Self(Lengths::choose(input), Lengths::choose(input))
    }

    /// Makes one call. The room is no larger than `most`, and is cleared of what an earlier call left.
    fn call(
        &mut self,
        input: &mut &[u8],
        output: &mut Vec<u8>,
        most: usize,
        call: impl FnOnce(&[u8], &mut [u8]) -> Result<Progress, Fault>,
    ) -> Result<Status, Fault> {
        let (start, piece, room) = (output.len(), self.0.next().min(input.len()), self.1.next().min(most));
        output.resize(start + room, room as u8);
        let result = call(&input[..piece], &mut output[start..]);
        output.truncate(start + result.map_or(0, |progress| progress.produced));
        let Progress { consumed, produced, status } = result?;
        assert!(consumed <= piece && produced <= room, "{result:?} of {piece} and {room} bytes");
        assert!(status != Status::NeedsInput || consumed == piece, "it asks for input, and leaves some");
        assert!(status != Status::NeedsOutput || produced == room, "it asks for room, and leaves some");
        *input = &input[consumed..];
        Ok(status)
    }

    /// Gives the decoder all of `stream`, without saying that it ends there.
    pub fn decode(&mut self, decoder: &mut dyn Decode, mut stream: &[u8]) -> Decoded {
        let (len, mut content, mut ends) = (stream.len(), Vec::new(), Vec::new());
        let most = decoder.checks().output_limit as usize + 300;
        let fault = loop {
            let room = most - content.len();
            match self.call(&mut stream, &mut content, room, |input, output| decoder.decode(input, output)) {
                Ok(Status::NeedsInput) if stream.is_empty() => break None,
                Ok(Status::NeedsInput | Status::NeedsOutput) => {}
                Ok(status) => {
                    ends.push((len - stream.len(), content.len()));
                    if status == Status::End {
                        break None;
                    }
                }
                Err(fault) => {
                    assert_eq!(decoder.decode(stream, &mut [0; 9]), Err(fault), "a fault is not repeated");
                    break Some(fault);
                }
            }
        };
        assert!(content.len() as u64 <= decoder.checks().output_limit, "the content is past the limit");
        Decoded { content, ends, consumed: len - stream.len(), fault }
    }

    /// Appends what `data` and then `flush` give. Returns whether the format can flush so.
    pub fn encode(
        &mut self,
        encoder: &mut dyn Encode,
        mut data: &[u8],
        flush: Flush,
        stream: &mut Vec<u8>,
    ) -> bool {
        // The flush comes with the last piece, or in a call of its own.
        let (comes_alone, most) = (self.0.next() % 2 == 1, data.len() + 4096);
        loop {
            let (left, mut asked) = (data.len(), Flush::None);
            let result = self.call(&mut data, stream, most, |input, output| {
                asked = if left == 0 || input.len() == left && !comes_alone { flush } else { Flush::None };
                encoder.encode(input, output, asked)
            });
            match result {
                Ok(Status::NeedsOutput) if asked != Flush::None => {
                    // Until it is done, each call repeats the flush with all the rest.
                    let mut rest = Self(Lengths::WHOLE, std::mem::replace(&mut self.1, Lengths::WHOLE));
                    let mut again = |input: &[u8], output: &mut [u8]| encoder.encode(input, output, flush);
                    while rest.call(&mut data, stream, most, &mut again).unwrap() == Status::NeedsOutput {}
                    self.1 = rest.1;
                    return true;
                }
                Ok(Status::NeedsOutput) => {}
                Ok(status) => {
                    assert_eq!(status, if asked == Flush::Finish { Status::End } else { Status::NeedsInput });
                    if data.is_empty() && asked == flush {
                        return true;
                    }
                }
                Err(fault) => {
                    assert!(asked == Flush::Sync && fault.kind() == ErrorKind::Unsupported, "{fault}");
                    return !self.encode(encoder, data, Flush::None, stream);
                }
            }
        }
    }
}

pub struct Decoded {
    pub content: Vec<u8>,
    /// Where each member ends, in the stream and in the content.
    pub ends: Vec<(usize, usize)>,
    pub consumed: usize,
    pub fault: Option<Fault>,
}
