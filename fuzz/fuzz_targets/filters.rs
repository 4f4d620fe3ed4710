#![no_main]
zcodecs_fuzz::target!();
