//! Compresses a log to a file as it is written, and reads it back line by line, in memory that does not grow with it.

use std::io::{self, BufRead, Seek, Write};

use zcodecs::zstd::{Reader, Settings, Writer};

fn main() -> io::Result<()> {
    let mut writer = Writer::new(tempfile::tempfile()?, Settings::new(3).with_window_log(20)?)?;
    for second in 0..100_000 {
        writeln!(writer, "{second} s: {} degrees", 15 + second % 7)?;
    }
    // Only this ends the frame.
    let mut file = writer.finish()?;
    println!("the log takes {} bytes", file.stream_position()?);

    file.rewind()?;
    let last = Reader::new(file).lines().try_fold(String::new(), |_, line| line)?;
    assert_eq!(last, "99999 s: 19 degrees");
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
