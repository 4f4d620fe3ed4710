//! Checksums. A contender writes only the sum, so that no copy is timed.

use harness::{Direction, Job, Role, Sample};

type Sum = fn(&[u8]) -> u32;

fn row(name: &str, ours: Sum, peers: &[(&'static str, Sum)]) -> Job {
    let judge = peers[0].1;
    // The chunks are verified in order. Each comes back only if the judge gives it the same sum.
    let verify = move |sample: &Sample| {
        let mut chunks = sample.chunks.clone().into_iter().cycle();
        move |sum: &[u8], output: &mut [u8]| {
            let chunk = chunks.next().expect("there is a chunk");
            output.copy_from_slice(&chunk);
            if sum == judge(&chunk).to_le_bytes() { chunk.len() } else { 0 }
        }
    };
    let coder = |sum: Sum| {
        move |_: &Sample| {
            move |data: &[u8], output: &mut [u8]| {
                output[..4].copy_from_slice(&sum(data).to_le_bytes());
                4
            }
        }
    };
    let job = Job::new(name, Direction::Encode, verify).with(Role::Ours, "ours", coder(ours));
    peers.iter().fold(job, |job, &(name, sum)| job.with(Role::Peer, name, coder(sum)))
}

pub fn jobs() -> Vec<Job> {
    vec![
        row("crc32c", zcodecs_crc32c::checksum, &[("crc-fast", crc_fast::crc32_iscsi)]),
        row(
            "adler32",
            zcodecs_adler32::checksum,
            &[("libdeflate", libdeflater::adler32), ("simd-adler32", |data| simd_adler32::adler32(&data))],
        ),
    ]
}
