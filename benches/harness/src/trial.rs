//! One job on one array: every result verified first, then timed.

use std::hint::black_box;
use std::time::{Duration, Instant};

use crate::clock;
use crate::corpus::Sample;
use crate::job::{Coder, Contender, Direction, Job, Role};

/// A contender that has given the right results and is ready to be timed.
pub struct Entrant {
    coder: Coder,
    /// Decoded size over encoded size.
    pub ratio: f64,
}

pub struct Trial {
    inputs: Vec<Vec<u8>>,
    output: Vec<u8>,
    pub entrants: Vec<Entrant>,
}

fn apply(coder: &mut Coder, inputs: &[Vec<u8>], room: usize) -> Vec<Vec<u8>> {
    let one = |input: &Vec<u8>| {
        let mut output = vec![0xa5; room];
        let len = coder(input, &mut output);
        output.truncate(len);
        output
    };
    inputs.iter().map(one).collect()
}

impl Trial {
    /// Panics if a contender gives a wrong result.
    pub fn new(job: &Job, contenders: &[&Contender], sample: &Sample) -> Self {
        let exact = sample.chunks[0].len();
        let ample = 2 * exact + 4096;
        let mut counterpart = (job.counterpart)(sample);
        let (inputs, room) = match job.direction {
            Direction::Encode => (sample.chunks.clone(), ample),
            Direction::Decode => (apply(&mut counterpart, &sample.chunks, ample), exact),
        };
        let total = |chunks: &[Vec<u8>]| chunks.iter().map(Vec::len).sum::<usize>();
        let mut decoded_and_encoded_len = |coder: &mut Coder| {
            let outputs = apply(coder, &inputs, room);
            match job.direction {
                Direction::Encode => (apply(&mut counterpart, &outputs, exact), total(&outputs)),
                Direction::Decode => (outputs, total(&inputs)),
            }
        };
        let lossy_judge = job.contenders.iter().find(|contender| job.lossy && contender.role == Role::Peer);
        let lossy_result = lossy_judge.map(|peer| decoded_and_encoded_len(&mut (peer.setup)(sample)).0);
        let expected = lossy_result.as_ref().unwrap_or(&sample.chunks);
        let enter = |contender: &&Contender| {
            let mut coder = (contender.setup)(sample);
            let (decoded, encoded_len) = decoded_and_encoded_len(&mut coder);
            assert!(decoded == *expected, "{}: {} is wrong on {}", job.name, contender.name, sample.name);
            Entrant { coder, ratio: sample.bytes() as f64 / encoded_len as f64 }
        };
        let entrants = contenders.iter().map(enter).collect();
        Self { inputs, output: vec![0; room], entrants }
    }

    /// Runs one entrant over every chunk.
    pub fn pass(&mut self, entrant: usize) -> Duration {
        let coder = &mut self.entrants[entrant].coder;
        clock::cost(|| {
            for input in &self.inputs {
                black_box(coder(black_box(input), &mut self.output));
            }
        })
    }

    /// Each entrant's best pass, taking turns for at least `rounds` rounds and `time`.
    pub fn race(&mut self, rounds: usize, time: Duration) -> Vec<Duration> {
        let mut best = vec![Duration::MAX; self.entrants.len()];
        let (start, mut round) = (Instant::now(), 0);
        while round < rounds || start.elapsed() < time {
            for (entrant, best) in best.iter_mut().enumerate() {
                *best = self.pass(entrant).min(*best);
            }
            round += 1;
        }
        best
    }
}
