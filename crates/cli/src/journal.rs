//! What an unfinished `recode` has done, so that it can go on after an interruption.
//!
//! Beside the output lie `plan`, which says what is being made from what, and one list for each array: a line for the
//! attempt, and then one for each finished region, with its chunks' checksums. Nothing is flushed. Instead a region
//! counts only if its chunks still have those checksums, which holds after a loss of power too.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
use zcodecs::crc32c::checksum;
use zcodecs_dataset::Destination;

use crate::failure::{Failure, Place, Result};
use crate::folders::digest;
use crate::host::NewFolder;
use crate::staging::{self, Staged};
use crate::terminal::warn;

/// A run's claim on its unfinished folder.
pub struct Journal {
    folder: PathBuf,
    /// It is locked for as long as the run lives.
    _plan: File,
}

impl Journal {
    /// Takes over what an interrupted run left of the same output, if its `source` and `options` were the same.
    /// If they were not, that is an error with `must_match`, and else it is left alone.
    pub fn open(staged: &mut Staged, source: u64, options: u64, must_match: bool) -> Result<Self> {
        let plan =
            json!({ "destination": digest(staged.destination()), "source": source, "options": options });
        let mut stale = None;
        for folder in staged.leftovers() {
            let Some(file) = File::open(folder.join("plan")).ok().filter(|file| file.try_lock().is_ok())
            else {
                continue;
            };
            let old: Value = serde_json::from_reader(BufReader::new(&file)).unwrap_or_default();
            if old == plan && folder.join("new").is_dir() {
                warn(format_args!("note: going on with the interrupted run in {}", folder.display()));
                staged.adopt(folder.clone());
                return Ok(Self { folder, _plan: file });
            }
            if old["destination"] == plan["destination"] && old != plan {
                let what = if old["source"] == plan["source"] {
                    "its options or its version of zcodecs were others"
                } else {
                    "the source has changed since"
                };
                stale = Some(format!(
                    "the interrupted run in {} cannot go on, as {what}; delete that folder",
                    folder.display()
                ));
            }
        }
        match stale {
            Some(why) if must_match => return Err(Failure::Usage(why)),
            Some(why) => warn(format_args!("note: {why}")),
            None => {}
        }
        let (_hold, folder) = (staging::hold(), staged.spare_folder());
        let mut file = File::create_new(folder.join("plan")).at(&folder)?;
        // Where there are no locks, no later run can take one either, so none goes on with this.
        let _ = file.try_lock();
        file.write_all(plan.to_string().as_bytes())?;
        Ok(Self { folder, _plan: file })
    }

    /// The array with this `index` among the nodes, whose chunks go in `chunks`.
    pub fn array(&self, index: usize, chunks: NewFolder) -> Recorded {
        Recorded { list: self.folder.join(index.to_string()), chunks, state: Mutex::default() }
    }
}

/// A new array's folder, with a list of what is finished.
pub struct Recorded {
    list: PathBuf,
    chunks: NewFolder,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The keys and checksums of the chunks since the last finished region.
    recent: Vec<(String, u32)>,
    /// The decoded and the stored bytes of each region that an earlier run finished.
    earlier: HashMap<Vec<Range<u64>>, [u64; 2]>,
    /// Their sum over the regions that were of use.
    reused: [u64; 2],
}

impl Recorded {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The decoded and the stored bytes that came from an earlier run.
    pub fn reused(&self) -> [u64; 2] {
        self.state().reused
    }

    /// A line starts with its break, so one that was cut short spoils no other.
    fn append(&self, line: &Value) -> io::Result<()> {
        let _hold = staging::hold();
        let written = File::options()
            .create(true)
            .append(true)
            .open(&self.list)
            .and_then(|mut file| file.write_all(format!("\n{line}").as_bytes()));
        written.map_err(|error| self.chunks.named("the list of finished chunks", &error))
    }

    /// The region on a line and its sizes, if its chunks are whole.
    fn confirm(folder: &Path, line: &Value) -> Option<(Vec<Range<u64>>, [u64; 2])> {
        let len = |chunk: &Value| {
            let bytes = fs::read(folder.join(chunk[0].as_str()?)).ok()?;
            (chunk[1] == checksum(&bytes)).then_some(bytes.len() as u64)
        };
        let region = line["region"].as_array()?.iter().map(|ends| Some(ends[0].as_u64()?..ends[1].as_u64()?));
        Some((
            region.collect::<Option<_>>()?,
            [line["bytes"].as_u64()?, line["chunks"].as_array()?.iter().map(len).sum::<Option<_>>()?],
        ))
    }
}

impl Destination<io::Error> for Recorded {
    fn put(&self, key: &str, bytes: &[u8]) -> io::Result<()> {
        self.chunks.put(key, bytes)?;
        let chunk = (key.into(), checksum(bytes));
        self.state().recent.push(chunk);
        Ok(())
    }

    fn begin(&self, attempt: usize, documents: &[(&str, String)]) -> io::Result<bool> {
        let lines = File::open(&self.list)
            .into_iter()
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(io::Result::ok));
        let mut lines = lines.filter_map(|line| serde_json::from_slice::<Value>(&line).ok());
        let (head, old) =
            (json!({ "attempt": attempt, "documents": digest(documents) }), lines.next().unwrap_or_default());
        if old["attempt"].as_u64() > Some(attempt as u64) {
            return Ok(false);
        }
        *self.state() = State::default();
        if old == head {
            self.state().earlier = lines.filter_map(|line| Self::confirm(&self.chunks.path, &line)).collect();
        } else {
            // The chunks go first: while the old list stands, nothing in it can be confirmed.
            self.chunks.begin(attempt, documents)?;
            let _ = fs::remove_file(&self.list);
            self.append(&head)?;
        }
        Ok(true)
    }

    fn finish(&self, region: &[Range<u64>], decoded_bytes: u64) -> io::Result<()> {
        let (ends, chunks) = (
            Vec::from_iter(region.iter().map(|range| [range.start, range.end])),
            std::mem::take(&mut self.state().recent),
        );
        self.append(&json!({ "region": ends, "bytes": decoded_bytes, "chunks": chunks }))
    }

    fn has(&self, region: &[Range<u64>]) -> bool {
        let mut state = self.state();
        // A shard is asked about for each of its blocks, and counts once.
        let Some([decoded, stored]) = state.earlier.get_mut(region).map(std::mem::take) else { return false };
        state.reused = [state.reused[0] + decoded, state.reused[1] + stored];
        true
    }
}
