//! A greedy search: each stage changes one thing about the best chain so far.

use alloc::vec::Vec;
use std::sync::OnceLock;

use zcodecs_core::json::Value;
use zcodecs_core::{DataType, FloatType, Result, Scratch};
use zcodecs_metadata::ZarrFormat;

use super::Wishes;
use super::candidate::{Candidate, Coder, decoding_time, with_last};
use super::packing::Packing;
use crate::layout::Blank;
use crate::{Preference, Readers, Sample};

/// Each codec must save this share of the size to earn its place, since a sample's sizes are no surer than that.
const CODEC_GAIN: f64 = 0.01;
/// A second coder stays in the race while it is within this factor of the first, as an order can favour either.
const RUNNER_UP: f64 = 1.15;
/// Only the longest axes are moved, which bounds the trials at any rank.
const MAX_AXES: usize = 4;

struct Trial {
    candidate: Candidate,
    /// The size, with a surcharge for each codec. It is infinite if the chain has failed.
    score: f64,
    time: f64,
}

pub struct Search<'a> {
    sample: &'a Sample,
    packing: Option<&'a Packing>,
    wishes: &'a Wishes<'a>,
    blank: &'a Blank<'a>,
    /// The first is plain zstd.
    trials: Vec<Trial>,
}

impl<'a> Search<'a> {
    pub fn new(
        sample: &'a Sample,
        packing: Option<&'a Packing>,
        wishes: &'a Wishes<'a>,
        blank: &'a Blank<'a>,
    ) -> Self {
        Self { sample, packing, wishes, blank, trials: Vec::new() }
    }

    pub fn codecs(&self, candidate: &Candidate) -> Value {
        candidate.codecs(self.sample.spec.data_type(), self.packing)
    }

    /// The best chain, and if that packs, the best that does not.
    pub fn run(&mut self, scratch: &mut Scratch) -> Result<Vec<Candidate>> {
        let (shape, data_type) = (self.sample.spec.shape(), self.sample.spec.data_type());
        let plain = Candidate::plain(shape.len());
        if self.sample.pieces.is_empty() {
            return Ok([plain].into());
        }
        let is_wide = self.wishes.layout.readers != Readers::All;
        let is_int = matches!(data_type, DataType::Int(int) if int.bits() >= 8);
        let is_float = matches!(
            data_type,
            DataType::Float(FloatType::Float16 | FloatType::Float32 | FloatType::Float64)
        );
        // Blosc shuffles no item of over 255 bytes.
        let size = data_type.size().filter(|&size| size < 256).unwrap_or(0);
        let coders = [
            (Coder::Zstd, true),
            (Coder::Shuffle, size > 1),
            (Coder::Bitshuffle, size > 0),
            (Coder::Pcodec, is_wide && (is_int || is_float)),
        ];
        let coders = coders
            .into_iter()
            .filter_map(|(coder, suits)| suits.then_some(Candidate { coder, ..plain.clone() }));
        let packed =
            self.packing.map(|_| Candidate { is_packed: true, coder: Coder::Pcodec, ..plain.clone() });
        self.attempt(coders.chain(packed.clone()).collect(), scratch)?;

        let mut axes: Vec<_> = (0..shape.len()).filter(|&axis| shape[axis] > 1).collect();
        let last = axes.last().copied();
        axes.sort_by_key(|&axis| usize::MAX - shape[axis]);
        axes.truncate(MAX_AXES);
        // Each axis is tried as the fastest, and then as the slowest. zarr-python transposes no strings.
        for is_fastest in [true, false].into_iter().filter(|_| size > 0 && axes.len() > 1) {
            let mut next = Vec::new();
            for base in self.leaders() {
                next.extend(axes.iter().map(|&axis| {
                    let mut order = with_last(&base.order, axis);
                    order.rotate_right(usize::from(!is_fastest));
                    Candidate { order, ..base.clone() }
                }));
            }
            self.attempt(next, scratch)?;
        }

        if is_wide && (is_int || packed.is_some()) {
            let is_whole = |candidate: &Candidate| is_int || candidate.is_packed;
            // pcodec takes differences along the fastest axis by itself, and the others need to be given them.
            let given = |coder| Candidate {
                deltas: last.into_iter().collect(),
                coder,
                is_packed: !is_int,
                ..plain.clone()
            };
            self.attempt(
                [given(Coder::Zstd), given(if size > 1 { Coder::Shuffle } else { Coder::Bitshuffle })].into(),
                scratch,
            )?;
            for _ in 1..axes.len() {
                let Some(base) = self.ranked(is_whole).first().map(|trial| trial.candidate.clone()) else {
                    break;
                };
                let more = axes.iter().filter(|axis| !base.deltas.contains(axis)).map(|&axis| {
                    let mut deltas = [&base.deltas[..], &[axis]].concat();
                    // Differences commute, so those that need no transposition go first and last.
                    deltas.sort_by_key(|axis| (Some(axis) == base.order.last(), Some(*axis) != last));
                    Candidate { deltas, ..base.clone() }
                });
                self.attempt(more.collect(), scratch)?;
            }
        }

        let best = self.best(|_| true);
        let mut choices = [self.with_level(best.clone(), scratch)?].to_vec();
        choices.extend(best.is_packed.then(|| self.best(|candidate| !candidate.is_packed)));
        Ok(choices)
    }

    /// Raises the level for as long as that saves enough to pay for the slower copy.
    fn with_level(&mut self, mut best: Candidate, scratch: &mut Scratch) -> Result<Candidate> {
        // Each level, and the share that it must save over the best below it. A smaller share buys size with a slower copy.
        let levels: &[(u8, f64)] = match self.wishes.layout.prefer {
            _ if best.coder == Coder::Pcodec => &[],
            Preference::Speed => &[],
            // Level 5 takes twice as long as level 3, and any higher one would more than double the copy.
            Preference::Balance => &[(5, 0.05)],
            Preference::Size => &[(9, 0.002), (15, 0.002), (19, 0.002)],
        };
        let higher = |level| Candidate { level, ..best.clone() };
        self.attempt(levels.iter().map(|&(level, _)| higher(level)).collect(), scratch)?;
        let score = |candidate: &Candidate| {
            self.trials
                .iter()
                .find(|trial| trial.candidate == *candidate)
                .map_or(f64::INFINITY, |trial| trial.score)
        };
        for &(level, gain) in levels {
            if score(&Candidate { level, ..best.clone() }) < score(&best) * (1.0 - gain) {
                best.level = level;
            }
        }
        Ok(best)
    }

    /// The trials that decode quickly enough, from the smallest on.
    fn ranked(&self, wanted: impl Fn(&Candidate) -> bool) -> Vec<&Trial> {
        let slowdown = match self.wishes.layout.prefer {
            // A tenth is less than the model's own error.
            Preference::Speed => 1.1,
            // Half the speed is promised, and the model's error gets the rest.
            Preference::Balance => 1.8,
            Preference::Size => f64::INFINITY,
        };
        // A rounded copy is held to zstd on the values as they were. Those are taken to be noise: the model gives
        // one time for any size above about a fifth.
        let zstd = if self.wishes.survey.is_some() {
            self.time(&Candidate::plain(0), self.sample.bytes as f64 * 0.8)
        } else {
            self.trials[0].time
        };
        let is_fit = |trial: &&Trial| {
            trial.score.is_finite() && trial.time <= zstd * slowdown && wanted(&trial.candidate)
        };
        let mut ranked: Vec<_> = self.trials.iter().filter(is_fit).collect();
        ranked.sort_by(|a, b| a.score.total_cmp(&b.score));
        ranked
    }

    fn best(&self, wanted: impl Fn(&Candidate) -> bool) -> Candidate {
        self.ranked(wanted).first().unwrap_or(&&self.trials[0]).candidate.clone()
    }

    /// The best candidate, and the best with another coder or packing if that is close.
    fn leaders(&self) -> Vec<Candidate> {
        let ranked = self.ranked(|_| true);
        let Some(first) = ranked.first() else { return Vec::new() };
        let kind = |trial: &Trial| (trial.candidate.coder, trial.candidate.is_packed);
        let second =
            ranked.iter().find(|trial| kind(trial) != kind(first) && trial.score < first.score * RUNNER_UP);
        [first].into_iter().chain(second).map(|trial| trial.candidate.clone()).collect()
    }

    fn time(&self, candidate: &Candidate, encoded: f64) -> f64 {
        let count = self.sample.pieces.len() * self.sample.spec.element_count();
        decoding_time(&self.codecs(candidate), count as f64, self.sample.bytes as f64, encoded)
    }

    fn is_allowed(&self, candidate: &Candidate) -> bool {
        let codecs = self.codecs(candidate);
        let transposes = codecs.as_array().into_iter().flatten().any(|entry| entry["name"] == "transpose");
        let has_filter = !candidate.deltas.is_empty() || candidate.widens(self.sample.spec.data_type());
        match self.blank.format {
            // Its only other order is Fortran's, which numcodecs' filters and pcodec flatten each in their own way.
            ZarrFormat::V2 => {
                !transposes
                    || (!has_filter
                        && candidate.coder != Coder::Pcodec
                        && candidate.order.is_sorted_by(|a, b| a > b))
            }
            _ => !(transposes && has_filter && self.wishes.layout.readers == Readers::OlderZarrPython),
        }
    }

    fn attempt(&mut self, candidates: Vec<Candidate>, scratch: &mut Scratch) -> Result<()> {
        let mut new: Vec<(Candidate, OnceLock<usize>)> = Vec::new();
        for candidate in candidates {
            let mut known =
                self.trials.iter().map(|trial| &trial.candidate).chain(new.iter().map(|(other, _)| other));
            if !known.any(|other| *other == candidate) && self.is_allowed(&candidate) {
                new.push((candidate, OnceLock::new()));
            }
        }
        scratch.for_each(scratch.threads(), new.iter(), |(candidate, size), scratch| {
            // A chain that cannot take these values is no candidate.
            if let Ok(encoded) =
                self.sample.encoded_len(&self.codecs(candidate), self.blank.registry, scratch)
            {
                size.get_or_init(|| encoded);
            }
            scratch.check_cancelled()
        })?;
        for (candidate, size) in new {
            let size = size.get().map_or(f64::INFINITY, |&size| size as f64);
            let stages = self.codecs(&candidate).as_array().map_or(0, Vec::len) as f64;
            self.trials.push(Trial {
                score: size * (1.0 + CODEC_GAIN * stages),
                time: self.time(&candidate, size),
                candidate,
            });
        }
        Ok(())
    }
}
