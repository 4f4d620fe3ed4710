use harness::Job;

pub fn jobs() -> Vec<Job> {
    Vec::new()
}
