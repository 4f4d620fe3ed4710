//! The process around a target: which one runs, its seeds, and when it stops.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, fs, panic, process};

use crate::Target;

static TARGET: OnceLock<Target> = OnceLock::new();
static IS_OUT_OF_TIME: AtomicBool = AtomicBool::new(false);

extern "C" fn note_time_limit(_signal: libc::c_int) {
    IS_OUT_OF_TIME.store(true, Relaxed);
}

/// Chooses the target that `FUZZ_TARGET` names, or else `default`, and writes its seeds into the folder that
/// `FUZZ_SEEDS` names, if it names one.
pub fn start(default: &str) {
    let name = env::var("FUZZ_TARGET").unwrap_or(default.into());
    let Some(target) = Target::named(&name) else {
        eprintln!("no target is named {name:?}");
        process::exit(2)
    };
    TARGET.set(target).expect("one start");
    // A scratch uses the whole pool unless it is told otherwise, and the other targets are quicker on one thread.
    let threads = if matches!(target, Target::Drivers) { crate::drivers::THREADS } else { 1 };
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global().expect("one pool");

    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !judges::is_running() {
            abort(panic);
        }
    }));
    // libFuzzer's own limit is wall time, which a busy machine would cut short. This one is `ulimit -S -t`.
    // SAFETY: the handler only stores to an atomic.
    unsafe { libc::signal(libc::SIGXCPU, note_time_limit as *const () as libc::sighandler_t) };

    if let Some(folder) = env::var_os("FUZZ_SEEDS") {
        fs::create_dir_all(&folder).expect("making the seeds' folder");
        for (index, seed) in target.seeds().iter().enumerate() {
            fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).expect("writing a seed");
        }
    }
}

/// Tries one input.
pub fn run(data: &[u8]) {
    if IS_OUT_OF_TIME.swap(false, Relaxed) {
        // SAFETY: `raise` has no preconditions. On this signal libFuzzer ends its run, with success.
        unsafe { libc::raise(libc::SIGUSR1) };
    }
    TARGET.get().expect("a start").run(data);
}
