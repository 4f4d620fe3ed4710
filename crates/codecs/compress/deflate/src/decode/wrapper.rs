//! The headers and trailers of zlib (RFC 1950) and gzip (RFC 1952), a byte at a time.

use super::problem::Problem;
use crate::format::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The fixed part of the header.
    Header,
    DictionaryId,
    ExtraLen,
    Extra,
    Name,
    Comment,
    HeaderCrc,
    Body,
    Checksum,
    Length,
    End,
}

pub struct Wrapper {
    pub stage: Stage,
    /// Whether this is the first member.
    is_first: bool,
    flags: u8,
    /// zlib's first byte.
    method: u8,
    /// The bytes of this stage so far.
    index: u16,
    extra_len: u16,
    /// The latest four bytes, the last of them highest.
    latest: u32,
    /// The checksum of gzip's header, and then that of the content.
    sum: u32,
    /// The content's length, modulo 2^32.
    len: u32,
}

impl Wrapper {
    pub const NEW: Self = Self {
        stage: Stage::Header,
        is_first: true,
        flags: 0,
        method: 0,
        index: 0,
        extra_len: 0,
        latest: 0,
        sum: 0,
        len: 0,
    };
    /// After a gzip member.
    pub const NEXT: Self = Self { is_first: false, ..Self::NEW };

    /// Reads from `position` on until the body starts or the member ends, and says whether it got there.
    #[inline(always)]
    pub fn read(
        &mut self,
        format: Format,
        input: &[u8],
        position: &mut usize,
        verify: bool,
    ) -> Result<bool, Problem> {
        if format == Format::Raw {
            self.stage = if self.stage == Stage::Header { Stage::Body } else { Stage::End };
        }
        while !matches!(self.stage, Stage::Body | Stage::End) {
            let Some(&byte) = input.get(*position) else { return Ok(false) };
            *position += 1;
            self.latest = self.latest >> 8 | u32::from(byte) << 24;
            self.index = self.index.wrapping_add(1);
            let next = match format {
                Format::Gzip => self.gzip(byte, input.get(*position).copied(), verify)?,
                _ => self.zlib(byte, verify)?,
            };
            if let Some(stage) = next {
                (self.stage, self.index) = (stage, 0);
                if stage == Stage::Body {
                    self.sum = format.first_sum();
                }
            }
        }
        Ok(true)
    }

    /// Returns the next stage, if `byte` ends this one. RFC 1950, 2.2, has the fields: CMF, FLG, DICTID and ADLER32.
    #[inline(always)]
    fn zlib(&mut self, byte: u8, verify: bool) -> Result<Option<Stage>, Problem> {
        Ok(Some(match (self.stage, self.index) {
            (Stage::Header, 2) => {
                let header @ [method, _] = ((self.latest >> 16) as u16).to_le_bytes();
                if header == GZIP_MAGIC {
                    return Err(Problem::GzipForZlib);
                }
                // CM, CINFO of at most 32 KiB, and FCHECK.
                if method & 15 != METHOD || method >> 4 > 7 || !u16::from_be_bytes(header).is_multiple_of(31)
                {
                    return Err(Problem::NotZlib);
                }
                (self.method, self.flags) = (method, byte);
                if byte & ZLIB_DICTIONARY != 0 { Stage::DictionaryId } else { Stage::Body }
            }
            (Stage::DictionaryId, 4) => Stage::Body,
            (_, 4) if verify && self.latest.swap_bytes() != self.sum => return Err(Problem::Adler),
            (_, 4) => Stage::End,
            _ => return Ok(None),
        }))
    }

    /// Like [`zlib`](Self::zlib), by RFC 1952, 2.3. `following` only serves to tell a zlib header from other bytes.
    fn gzip(&mut self, byte: u8, following: Option<u8>, verify: bool) -> Result<Option<Stage>, Problem> {
        if self.flags & GZIP_HEADER_CRC != 0 && (self.stage as u8) < Stage::HeaderCrc as u8 {
            self.sum = zcodecs_crc32::update(self.sum, &[byte]);
        }
        match (self.stage, self.index) {
            // Tapes and block devices pad a file with zeros, and gzip skips them.
            (Stage::Header, 1) if byte == 0 && !self.is_first => self.index = 0,
            (Stage::Header, 1 | 2) if byte != GZIP_MAGIC[usize::from(self.index == 2)] => {
                return Err(match (byte, following) {
                    _ if !self.is_first => Problem::AfterMember,
                    (0x78, Some(0x01 | 0x5e | 0x9c | 0xda)) if self.index == 1 => Problem::ZlibForGzip,
                    _ => Problem::NotGzip,
                });
            }
            (Stage::Header, 3) if byte != METHOD => return Err(Problem::Method),
            (Stage::Header, 4) if byte & GZIP_RESERVED != 0 => return Err(Problem::ReservedFlag),
            (Stage::Header, 4) => {
                self.flags = byte;
                if byte & GZIP_HEADER_CRC != 0 {
                    self.sum = zcodecs_crc32::checksum(&self.latest.to_le_bytes());
                }
            }
            (Stage::Header, 10) => return Ok(Some(self.field_after(Stage::Header))),
            (Stage::ExtraLen, 2) => {
                self.extra_len = (self.latest >> 16) as u16;
                return Ok(Some(if self.extra_len > 0 {
                    Stage::Extra
                } else {
                    self.field_after(Stage::Extra)
                }));
            }
            (Stage::Extra, index) if index == self.extra_len => {
                return Ok(Some(self.field_after(Stage::Extra)));
            }
            (Stage::Name | Stage::Comment, _) if byte == 0 => return Ok(Some(self.field_after(self.stage))),
            (Stage::HeaderCrc, 2) if verify && self.latest >> 16 != self.sum & 0xffff => {
                return Err(Problem::HeaderCrc);
            }
            (Stage::HeaderCrc, 2) => return Ok(Some(Stage::Body)),
            (Stage::Checksum, 4) if verify && self.latest != self.sum => return Err(Problem::Crc),
            (Stage::Checksum, 4) => return Ok(Some(Stage::Length)),
            (Stage::Length, 4) if self.latest != self.len => return Err(Problem::Length),
            (Stage::Length, 4) => return Ok(Some(Stage::End)),
            _ => {}
        }
        Ok(None)
    }

    /// The next optional field of gzip's header that the flags announce (RFC 1952, 2.3.1), or the body.
    fn field_after(&self, done: Stage) -> Stage {
        const FIELDS: [(Stage, u8); 4] = [
            (Stage::ExtraLen, GZIP_EXTRA),
            (Stage::Name, GZIP_NAME),
            (Stage::Comment, GZIP_COMMENT),
            (Stage::HeaderCrc, GZIP_HEADER_CRC),
        ];
        let next = FIELDS.iter().find(|&&(stage, flag)| stage as u8 > done as u8 && self.flags & flag != 0);
        next.map_or(Stage::Body, |&(stage, _)| stage)
    }

    /// Takes the next part of the content.
    #[inline(always)]
    pub fn update(&mut self, format: Format, content: &[u8], verify: bool) {
        self.len = self.len.wrapping_add(content.len() as u32);
        if verify {
            self.sum = format.update_sum(self.sum, content);
        }
    }

    /// At the start of a zlib body: the Adler-32 of the dictionary that it needs.
    #[inline(always)]
    pub fn dictionary_id(&self, format: Format) -> Option<u32> {
        (format == Format::Zlib && self.flags & ZLIB_DICTIONARY != 0).then_some(self.latest.swap_bytes())
    }

    /// The window that zlib's header declares.
    pub fn window(&self, format: Format) -> Option<usize> {
        (format == Format::Zlib).then_some(256 << (self.method >> 4))
    }

    /// Whether no byte of the member has come yet.
    #[inline(always)]
    pub fn is_before_member(&self) -> bool {
        self.stage == Stage::Header && self.index == 0
    }

    /// What is wrong if the input ends here.
    #[inline(always)]
    pub fn at_end(&self) -> Result<(), Problem> {
        match self.stage {
            Stage::End => Ok(()),
            _ if !self.is_first && self.is_before_member() => Ok(()),
            Stage::Body => Err(Problem::CutBody),
            Stage::Checksum | Stage::Length => Err(Problem::CutTrailer),
            _ => Err(Problem::CutHeader),
        }
    }

    /// The public form of a problem that was met at `position`.
    #[inline]
    pub fn fault(&self, problem: Problem, position: usize) -> crate::Fault {
        let computed = if problem == Problem::Length { self.len } else { self.sum };
        problem.fault(self.latest, computed).at_byte(position.saturating_sub(problem.lag()) as u64)
    }
}
