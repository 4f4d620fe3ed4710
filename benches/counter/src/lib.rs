//! A plug-in for QEMU 7 and 8 that counts a program's instructions, which the program then reads as its clock.
//!
//! At each `sched_yield` it writes the count to the file that `ZCODECS_INSTRUCTIONS` names.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, fs};

/// The call's number on aarch64.
const SCHED_YIELD: i64 = 124;
const QEMU_PLUGIN_CB_NO_REGS: c_int = 0;

static COUNT: AtomicU64 = AtomicU64::new(0);

type Block = *mut c_void;

// From QEMU's `qemu-plugin.h`.
unsafe extern "C" {
    fn qemu_plugin_register_vcpu_tb_trans_cb(id: u64, callback: unsafe extern "C" fn(u64, Block));
    fn qemu_plugin_register_vcpu_tb_exec_cb(
        block: Block,
        callback: extern "C" fn(c_uint, usize),
        flags: c_int,
        data: usize,
    );
    fn qemu_plugin_register_vcpu_syscall_cb(
        id: u64,
        callback: extern "C" fn(u64, c_uint, i64, u64, u64, u64, u64, u64, u64, u64, u64),
    );
    fn qemu_plugin_tb_n_insns(block: Block) -> usize;
}

#[unsafe(export_name = "qemu_plugin_version")]
static API_VERSION: c_int = 1;

#[unsafe(no_mangle)]
extern "C" fn qemu_plugin_install(id: u64, _: *const c_void, _: c_int, _: *const c_void) -> c_int {
    // SAFETY: `id` is ours, and the callbacks have the header's types.
    unsafe {
        qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
        qemu_plugin_register_vcpu_syscall_cb(id, on_call);
    }
    0
}

unsafe extern "C" fn on_translation(_: u64, block: Block) {
    // SAFETY: QEMU lends the block for this call.
    unsafe {
        qemu_plugin_register_vcpu_tb_exec_cb(
            block,
            on_run,
            QEMU_PLUGIN_CB_NO_REGS,
            qemu_plugin_tb_n_insns(block),
        )
    }
}

extern "C" fn on_run(_: c_uint, instructions: usize) {
    // The benchmark has one thread, so the sum needs no locked instruction.
    COUNT.store(COUNT.load(Relaxed) + instructions as u64, Relaxed);
}

extern "C" fn on_call(
    _: u64,
    _: c_uint,
    number: i64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
) {
    if let (SCHED_YIELD, Some(path)) = (number, env::var_os("ZCODECS_INSTRUCTIONS")) {
        fs::write(path, COUNT.load(Relaxed).to_le_bytes()).expect("the count is written");
    }
}
