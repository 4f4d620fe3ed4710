//! The benchmark jobs of every family that is built.

use harness::Job;

pub fn jobs() -> Vec<Job> {
    let families: &[fn() -> Vec<Job>] = &[
        #[cfg(feature = "zstd-decode")]
        jobs_zstd_decode::jobs,
        #[cfg(feature = "zstd-encode")]
        jobs_zstd_encode::jobs,
        #[cfg(feature = "deflate")]
        jobs_deflate::jobs,
        #[cfg(feature = "lz")]
        jobs_lz::jobs,
        #[cfg(feature = "blosc")]
        jobs_blosc::jobs,
        #[cfg(feature = "checksums")]
        jobs_checksums::jobs,
        #[cfg(feature = "bz2")]
        jobs_bz2::jobs,
        #[cfg(feature = "lzma")]
        jobs_lzma::jobs,
        #[cfg(feature = "pcodec")]
        jobs_pcodec::jobs,
        #[cfg(feature = "zfp")]
        jobs_zfp::jobs,
        #[cfg(feature = "streams")]
        jobs_streams::jobs,
    ];
    families.iter().flat_map(|jobs| jobs()).collect()
}
