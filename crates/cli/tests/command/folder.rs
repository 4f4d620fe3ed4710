//! A place to run the command in.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/air_temperature.zarr");

/// A temporary folder to run in. It starts with the sample array as `old`, in 12 chunks.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        assert!(
            folder
                .command("recode --chunks 16,20,25 --codecs zstd:1,crc32c")
                .args([SAMPLE, "old"])
                .output()
                .unwrap()
                .status
                .success()
        );
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_zcodecs"));
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    pub fn does(&self, arguments: &str) -> Vec<u8> {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        assert!(status.success(), "{arguments}: {}", String::from_utf8_lossy(&stderr));
        stdout
    }

    pub fn says(&self, arguments: &str) -> String {
        String::from_utf8(self.does(arguments)).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &str) -> String {
        assert_refuses(&mut self.command(arguments), code, words)
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(&self.0)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The command, after the shell has run `setup`.
    #[cfg(unix)]
    pub fn command_after(&self, setup: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{setup}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_zcodecs")]);
        command.args(arguments.split(' ')).current_dir(&self.0);
        command
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(name)).unwrap();
    }

    /// Every file below `name`, with its bytes.
    pub fn files(&self, name: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let root = self.path(name);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
        files.map(|path| (path.strip_prefix(&root).unwrap().into(), fs::read(&path).unwrap())).collect()
    }
}

#[track_caller]
pub fn assert_refuses(command: &mut Command, code: i32, words: &str) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert!(status.code() == Some(code) && message.contains(words), "{command:?}: {status}, {message}");
    message
}
