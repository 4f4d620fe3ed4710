//! Compressing a whole buffer, which is searched where it lies.

use zcodecs_stream::{Fault, Workspace};

use super::Settings;
use super::frame::FrameEncoder;
use super::header::Extent;
use super::history::View;
use super::sizes::{Input, Sizes, room_for};
use crate::format::NAME;

/// Match finders keep positions in 32 bits, so they see no more than this of what is before a block.
const LONGEST_PAST: usize = 3 << 29;

/// The most that compressing `len` bytes can give, at any settings.
pub const fn max_compressed_len(len: usize) -> usize {
    len.saturating_add(len / 256).saturating_add(64)
}

/// The workspace that [`compress_in`] needs for any data. [`Settings::with_budget`] lowers it.
pub const fn compress_workspace_len(settings: Settings) -> usize {
    let settings = settings.without_heap();
    Sizes::new(settings, Input::Whole).workspace_len(settings.level(), Input::Whole)
}

/// Writes `data` as one frame to the start of `output` with no allocator, and returns the frame's length. The rest
/// of `output` may be overwritten.
///
/// Levels above 4 work as 4, and long-distance matching is off.
///
/// ```
/// use zcodecs_zstd::{Settings, compress_in, compress_workspace_len};
///
/// const SETTINGS: Settings = Settings::new(1).with_budget(24 << 10);
/// let (mut frame, mut workspace) = ([0; 100], [0; compress_workspace_len(SETTINGS)]);
/// assert!(compress_in(&b"to be or not to be, ".repeat(50), &mut frame, SETTINGS, &mut workspace)? < 50);
/// # Ok::<(), zcodecs_zstd::Fault>(())
/// ```
pub fn compress_in(
    data: &[u8],
    output: &mut [u8],
    settings: impl Into<Settings>,
    workspace: &mut [u8],
) -> Result<usize, Fault> {
    let settings = settings.into().without_heap();
    let [mut tables, mut spare, _] = split(settings, Input::Whole, workspace)?;
    let sink = Sink { output, written: 0, spare: &mut spare };
    write_frame(&mut FrameEncoder::default(), &mut tables, data, settings, sink)
        .map_err(|fault| fault.in_codec(&NAME))
}

/// The [parts](Sizes::parts) of a caller's workspace.
pub fn split(settings: Settings, input: Input, mut workspace: &mut [u8]) -> Result<[&mut [u8]; 3], Fault> {
    let lens = Sizes::new(settings, input).parts(settings.level(), input);
    let needed = lens.iter().sum();
    if workspace.len() < needed {
        return Err(Fault::workspace(needed, workspace.len()).in_codec(&NAME));
    }
    Ok(lens.map(|len| workspace.split_off_mut(..len).unwrap_or_default()))
}

/// Where a frame goes.
pub struct Sink<'a> {
    pub output: &'a mut [u8],
    pub written: usize,
    /// Takes a block that may not fit what is left of the output.
    pub spare: &'a mut dyn Workspace,
}

impl Sink<'_> {
    /// Appends what `write` makes of `len` bytes.
    pub fn append(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut [u8]) -> Result<usize, Fault>,
    ) -> Result<(), Fault> {
        let rest = &mut self.output[self.written..];
        self.written += if rest.len() >= room_for(len) {
            write(rest)?
        } else {
            let spare = self.spare.bytes(room_for(len))?;
            let len = write(spare)?;
            rest.get_mut(..len).ok_or(Fault::OUTPUT_FULL)?.copy_from_slice(&spare[..len]);
            len
        };
        Ok(())
    }
}

/// Returns the frame's length.
pub fn write_frame(
    frame: &mut FrameEncoder,
    tables: &mut dyn Workspace,
    data: &[u8],
    settings: Settings,
    mut sink: Sink,
) -> Result<usize, Fault> {
    let sizes = Sizes::new(settings, Input::Whole);
    frame.begin(tables, settings, sizes, Extent::Stated(data.len()), 0)?;
    let (mut origin, mut start) = (0, 0);
    loop {
        let end = data.len().min(start + sizes.block);
        if start - origin >= LONGEST_PAST {
            frame.slide(start - sizes.history - origin);
            origin = start - sizes.history;
        }
        let view = View { older: &[], window: &data[origin..end], start: start - origin };
        sink.append(end - start, |output| frame.write_block(tables, view, end == data.len(), output))?;
        if end == data.len() {
            return Ok(sink.written);
        }
        start = end;
    }
}
