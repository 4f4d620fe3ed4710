//! The readers and writers of `stream::io`, around a pipe that takes and gives little and often fails, against the
//! coders alone.

use std::io::{self, BufReader, ErrorKind, Read, Write};

use zcodecs::stream::io::{DecodingWriter, EncodingReader, ExactReader, Reader, Writer};

use super::coders::Stream;
use super::drive::{Decoded, Splits};
use super::{CHOICES_LEN, MAX_LEN, MAX_WINDOW, checks, decode_whole, encode_with_flushes};
use crate::input::{Input, Random};

/// Passes on at most `longest` bytes at a time, and fails one call in four in a way that may be repeated.
struct Flaky<T> {
    inner: T,
    longest: usize,
    random: Random,
}

impl<T> Flaky<T> {
    fn new(inner: T, choices: &mut Input) -> Self {
        Self { inner, longest: 1 << choices.below(18), random: Random(choices.byte().into()) }
    }

    fn share_of(&mut self, len: usize) -> io::Result<usize> {
        match self.random.bits() % 8 {
            0 => Err(ErrorKind::WouldBlock.into()),
            1 => Err(ErrorKind::Interrupted.into()),
            _ => Ok(len.min(1 + self.random.bits() as usize % self.longest)),
        }
    }
}

impl Read for Flaky<&[u8]> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.share_of(buffer.len())?;
        self.inner.read(&mut buffer[..len])
    }
}

impl Write for Flaky<&mut Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.share_of(bytes.len())?;
        self.inner.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.share_of(0).map(drop)
    }
}

fn retry<T>(mut call: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match call() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            outcome => return outcome,
        }
    }
}

fn read_all(mut reader: impl Read, piece_len: usize) -> io::Result<Vec<u8>> {
    let (mut all, mut piece) = (Vec::new(), vec![0xa5; piece_len]);
    while let len @ 1.. = retry(|| reader.read(&mut piece))? {
        all.extend(&piece[..len]);
    }
    Ok(all)
}

/// Stops early where the writer takes no more, as a decoder does after its stream's end.
fn write_all(writer: &mut impl Write, mut bytes: &[u8], piece_len: usize) -> io::Result<()> {
    while !bytes.is_empty()
        && let len @ 1.. = retry(|| writer.write(&bytes[..piece_len.min(bytes.len())]))?
    {
        bytes = &bytes[len..];
    }
    Ok(())
}

/// The input is a format, the choices, and any bytes or a recipe for data.
pub fn run(data: &[u8]) {
    let mut input = Input(data);
    let Some(format) = Stream::choose(&mut input) else { return };
    let mut choices = input.split(CHOICES_LEN);
    let piece_len = choices.magnitude(17);
    match choices.below(4) {
        0 => encode(&format, &input.expand(choices.pick(&[9, 11, 13, 17])), piece_len, choices),
        _ => decode(&format, input.0, piece_len, choices),
    }
}

fn encode(format: &Stream, data: &[u8], piece_len: usize, mut choices: Input) {
    let expected = encode_with_flushes(&mut format.encoder(), data, &[], Splits::NONE).0;
    let mut stream = Vec::new();
    if choices.flag() {
        let reader = EncodingReader::with_encoder(Flaky::new(data, &mut choices), format.encoder());
        stream = read_all(reader, piece_len).unwrap();
    } else {
        let mut writer = Writer::with_encoder(Flaky::new(&mut stream, &mut choices), format.encoder());
        write_all(&mut writer, data, piece_len).unwrap();
        retry(|| writer.try_finish()).unwrap();
    }
    assert!(stream == expected, "{format:?}: an adapter changes the stream");
}

fn decode(format: &Stream, stream: &[u8], piece_len: usize, mut choices: Input) {
    let mut decoder = format.decoder();
    let checks = checks(MAX_WINDOW, MAX_LEN, choices.flag());
    let Decoded { content, consumed, fault, .. } = decode_whole(&mut decoder, checks, stream, Splits::NONE);
    decoder.reset();
    // What follows a stream's end is for the caller, and only `ExactReader` promises where it stops.
    let own = if fault.is_none() { &stream[..consumed] } else { stream };
    let found = match choices.below(3) {
        0 => read_all(Reader::with_decoder(Flaky::new(own, &mut choices), decoder), piece_len),
        1 => {
            let mut inner = BufReader::new(Flaky::new(stream, &mut choices));
            let found = read_all(ExactReader::with_decoder(&mut inner, decoder), piece_len);
            let left = inner.buffer().len() + inner.get_ref().inner.len();
            assert!(found.is_err() || left == stream.len() - consumed, "{format:?}: {left} bytes are left");
            found
        }
        _ => {
            let mut found = Vec::new();
            let mut writer = DecodingWriter::with_decoder(Flaky::new(&mut found, &mut choices), decoder);
            let outcome = write_all(&mut writer, own, piece_len).and_then(|()| retry(|| writer.try_finish()));
            drop(writer);
            outcome.map(|()| found)
        }
    };
    let is_same = found.as_ref().ok() == fault.is_none().then_some(&content);
    assert!(is_same, "{format:?}: {fault:?}, and through an adapter {:?}", found.err());
}
