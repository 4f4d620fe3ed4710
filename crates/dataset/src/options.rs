//! What a user asks of a copy.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::str::FromStr;

use wildmatch::WildMatch;
use zcodecs_core::{Error, Result};
use zcodecs_metadata::ZarrFormat;

use crate::{Node, Shape, usage};

/// The chunks and codecs that a user has asked for. By default there are no wishes, and the copy is Zarr v3.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Each of an array's settings comes from the last rule that matches it and has one.
    pub rules: Vec<Rule>,
    /// The copy's version.
    pub format: ZarrFormat,
    /// Who must be able to open what `auto` chooses.
    pub readers: Readers,
    /// What `auto` aims at.
    pub prefer: Preference,
    /// Whether what `auto` chooses must keep other values than the source's too, so that it packs no decimals.
    pub holds_any_values: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            format: ZarrFormat::V3,
            readers: Readers::All,
            prefer: Preference::Balance,
            holds_any_values: false,
        }
    }
}

impl Layout {
    /// Whether `auto` may store floats as integers, which takes codecs that only zarr-python has, and only in Zarr v3.
    pub(crate) fn may_pack(&self) -> bool {
        self.readers != Readers::All && !self.holds_any_values && self.format != ZarrFormat::V2
    }
}

/// Settings for some arrays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// Names or paths with commas between them, in which `*` and `?` are wild. Without any, it is for every array.
    pub arrays: Option<String>,
    /// The chunks. If they go by position and the codecs shard, they are the shards.
    pub chunks: Option<Shape>,
    /// The shards.
    pub shards: Option<Shards>,
    /// JSON, a [short form](crate::chain::short_form) or `auto`.
    pub codecs: Option<String>,
    /// How far a value may move.
    pub max_error: Option<MaxError>,
}

impl Rule {
    fn patterns(&self) -> impl Iterator<Item = &str> {
        self.arrays.iter().flat_map(|text| text.split(',')).map(str::trim)
    }

    pub(crate) fn matches(&self, node: &Node) -> bool {
        node.array().is_some()
            && (self.arrays.is_none() || self.patterns().any(|pattern| matches(pattern, node)))
    }

    /// All that `rules` say about `node`.
    pub(crate) fn merged(rules: &[Self], node: &Node) -> Self {
        rules.iter().filter(|rule| rule.matches(node)).cloned().fold(Self::default(), |old, new| Self {
            arrays: None,
            chunks: new.chunks.or(old.chunks),
            shards: new.shards.or(old.shards),
            codecs: new.codecs.or(old.codecs),
            max_error: new.max_error.or(old.max_error),
        })
    }

    /// Fails if one of its patterns matches no array.
    pub(crate) fn check_patterns(&self, nodes: &[Node]) -> Result<()> {
        let arrays = || nodes.iter().filter(|node| node.array().is_some());
        match self.patterns().find(|pattern| !arrays().any(|node| matches(pattern, node))) {
            Some(pattern) => Err(usage(format!(
                "--for: `{pattern}` matches no array; there are {}",
                some_of(arrays().map(Node::path))
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn is_auto(&self) -> bool {
        self.codecs.as_ref().map_or(self.max_error.is_some_and(MaxError::allows_any), |text| {
            text.trim().eq_ignore_ascii_case("auto")
        })
    }
}

/// A pattern stands for an array by its name or its path, or for all below a group by that group's path.
fn matches(pattern: &str, node: &Node) -> bool {
    let (pattern, path) = (WildMatch::new(pattern.trim_matches('/')), node.path());
    let groups = path.match_indices('/').map(|(end, _)| &path[..end]);
    groups.chain([path, node.name()]).any(|text| pattern.matches(text))
}

/// The first few of `names`, for a message.
pub(crate) fn some_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 20;
    let mut names: Vec<_> = names.filter(|name| !name.is_empty()).take(MOST + 1).collect();
    names.iter_mut().skip(MOST).for_each(|rest| *rest = "...");
    if names.is_empty() { "none with a name".into() } else { names.join(", ") }
}

/// Shards of a shape, or `none`.
#[derive(Clone, Debug, PartialEq)]
pub struct Shards(pub Option<Shape>);

impl FromStr for Shards {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        (!text.trim().eq_ignore_ascii_case("none")).then(|| text.parse()).transpose().map(Self)
    }
}

/// A bound such as `0.05` or `0.1%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MaxError {
    /// In the units that a reader shows, so after a `scale_factor`.
    Absolute(f64),
    /// As a share of the difference between the array's largest and smallest values that are not missing.
    OfRange(f64),
}

impl MaxError {
    pub(crate) fn allows_any(self) -> bool {
        let (Self::Absolute(number) | Self::OfRange(number)) = self;
        number > 0.0
    }
}

impl FromStr for MaxError {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, is_share) = text.trim().strip_suffix('%').map_or((text, false), |number| (number, true));
        let number = number.trim().parse::<f64>().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
        let number = number.ok_or_else(|| usage(format!("`{text}` is not a bound such as 0.05 or 0.1%")))?;
        Ok(if is_share { Self::OfRange(number / 100.0) } else { Self::Absolute(number) })
    }
}

/// Who must be able to open an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readers {
    /// zarr-python, TensorStore and zarrs: `all`.
    All,
    /// zarr-python from 3.5: `zarr-python`.
    ZarrPython,
    /// zarr-python from 3.4, which takes no delta beside a transposition: `zarr-python-3.4`.
    OlderZarrPython,
}

impl FromStr for Readers {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choice(
            text,
            &[
                ("all", Self::All),
                ("zarr-python", Self::ZarrPython),
                ("zarr-python-3.4", Self::OlderZarrPython),
            ],
        )
    }
}

/// The trade between size and speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    /// Decoding about as fast as zstd's: `speed`.
    Speed,
    /// Decoding at least half as fast as zstd's: `balance`.
    Balance,
    /// The smallest, at high levels: `size`.
    Size,
}

impl FromStr for Preference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choice(text, &[("speed", Self::Speed), ("balance", Self::Balance), ("size", Self::Size)])
    }
}

fn choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        usage(format!("`{text}` is not one of {}", some_of(choices.iter().map(|(name, _)| *name))))
    })
}
