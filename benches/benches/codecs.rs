//! Criterion benchmarks of our side of every job, for following one change over time.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use harness::{Role, Trial, corpus};

fn every_job(criterion: &mut Criterion) {
    let samples = corpus::load(&corpus::cache().join("corpus")).expect("benches/run makes the corpus");
    for job in zcodecs_benches::jobs() {
        let ours: Vec<_> = job.contenders.iter().filter(|contender| contender.role == Role::Ours).collect();
        let mut group = criterion.benchmark_group(&job.name);
        for sample in samples.iter().filter(|sample| (job.applies_to)(sample)) {
            // Set up on first use, so that filtering out a benchmark skips its preparation too.
            let mut trial = None;
            group.throughput(Throughput::Bytes(sample.bytes() as u64));
            group.bench_function(&sample.name, |bencher| {
                let trial = trial.get_or_insert_with(|| Trial::new(&job, &ours, sample));
                bencher.iter(|| trial.pass(0));
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = every_job
}
criterion_main!(benches);
