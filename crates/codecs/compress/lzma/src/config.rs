//! Settings as numcodecs spells them, which is with the constants of Python's `lzma` module.

use alloc::format;
use alloc::vec::Vec;

use zcodecs_core::json::{Config, Member, Value, json};

use crate::format::{DELTA_ID, LZMA1_ID, LZMA2_ID};
use crate::model::Properties;
use crate::settings::within;
use crate::{Check, Error, ErrorKind, Filter, Format, MatchFinder, Mode, Result, Settings};

const FORMAT_AUTO: u8 = 0;
const FORMAT_XZ: u8 = 1;
const FORMAT_ALONE: u8 = 2;
const FORMAT_RAW: u8 = 3;
const USUAL_CHECK: i8 = -1;
const PRESET_EXTREME: u32 = 1 << 31;
const MODES: [(i64, Mode); 2] = [(1, Mode::Fast), (2, Mode::Normal)];
/// `MF_HC4`, `MF_BT4`, `MF_HC3`, `MF_BT2` and `MF_BT3`. Ours always hash two, three and four bytes.
const MATCH_FINDERS: [(i64, MatchFinder); 5] = [
    (0x04, MatchFinder::HashChain),
    (0x14, MatchFinder::BinaryTree),
    (0x03, MatchFinder::HashChain),
    (0x12, MatchFinder::BinaryTree),
    (0x13, MatchFinder::BinaryTree),
];

/// The settings, and whether the format is to be detected.
pub fn read(config: &Config<'_>) -> Option<(Settings, bool)> {
    config.tolerate_unknown_keys();
    let format_member = config.member("format");
    let check_member = config.member("check").encoder_only();
    let preset_member = config.member("preset").nullable().encoder_only();
    let filters = config.member("filters").nullable();

    let format =
        format_member.value().map_or(Some(FORMAT_XZ), |_| format_member.integer(FORMAT_AUTO..=FORMAT_RAW));
    let checks = [Check::None, Check::Crc32, Check::Crc64, Check::Sha256]
        .map(|check| (check.id().into(), Some(check)));
    let check = one_of(&check_member, &[&[(USUAL_CHECK.into(), None)], &checks[..]].concat()).flatten();
    let preset = read_preset(&preset_member);
    if preset.is_some() && filters.value().is_some() {
        preset_member.refuse("must be null when there are filters");
    }
    let format = format?;
    if format != FORMAT_XZ && check.is_some_and(|check| check != Check::None) {
        check_member.refuse("only format 1 (xz) has a check");
    }
    if format == FORMAT_AUTO {
        format_member.tolerate("format 0 (auto) can be read, but not written");
    }

    let settings = if format == FORMAT_RAW {
        read_filters(&filters.required(), None)?
    } else {
        // These formats name their filters themselves.
        let format =
            if format == FORMAT_ALONE { Format::Alone } else { Format::Xz(check.unwrap_or(Check::Crc64)) };
        read_filters(&filters.encoder_only(), Some(format)).or(preset).unwrap_or_default().with_format(format)
    };
    Some((settings, format == FORMAT_AUTO))
}

fn one_of<T: Copy>(member: &Member<'_>, choices: &[(i64, T)]) -> Option<T> {
    let number = member.integer(i64::from(i32::MIN)..=i32::MAX.into())?;
    let mut numbers: Vec<_> = choices.iter().map(|choice| choice.0).collect();
    numbers.sort_unstable();
    let choice = choices.iter().find(|choice| choice.0 == number);
    member.expect(format_args!("one of {numbers:?}"), |_| choice.map(|choice| choice.1))
}

fn preset(number: u32) -> Result<Settings> {
    let level = within("the preset", number & !PRESET_EXTREME, 0..=9)? as u8;
    if number & PRESET_EXTREME == 0 { Settings::new(level) } else { Settings::extreme(level) }
}

fn read_preset(member: &Member<'_>) -> Option<Settings> {
    accept(member, preset(member.integer(0..=u32::MAX)?))
}

/// Notes an error as the member's own kind of problem.
fn accept<T>(member: &Member<'_>, result: Result<T>) -> Option<T> {
    result.map_err(|error| member.refuse(error.message())).ok()
}

enum Stage {
    Filter(Filter),
    /// In one of the raw formats.
    Lzma(Settings),
}

/// A chain of filters, for the given container or else for a raw stream.
fn read_filters(list: &Member<'_>, container: Option<Format>) -> Option<Settings> {
    let stages = list.list_of(|item| item.object(|stage| read_stage(stage, container.is_none())))?;
    let refuse = |message: &str| {
        list.refuse(message);
        None
    };
    let [filters @ .., Stage::Lzma(last)] = &stages[..] else {
        return refuse("the last filter must be LZMA1 or LZMA2");
    };
    match (container, last.format, filters) {
        (None, ..)
        | (Some(Format::Xz(_)), Format::RawLzma2, _)
        | (Some(Format::Alone), Format::RawLzma1, []) => {}
        (Some(Format::Alone), ..) => return refuse("format 2 (.lzma) takes LZMA1 and no other filter"),
        _ => return refuse("the last filter of an xz stream must be LZMA2"),
    }
    filters.iter().try_fold(*last, |settings, stage| match stage {
        Stage::Filter(filter) => accept(list, settings.with_filter(*filter)),
        Stage::Lzma(_) => refuse("only the last filter can be LZMA1 or LZMA2"),
    })
}

fn read_stage(stage: &Config<'_>, is_raw: bool) -> Option<Stage> {
    let or_else = |key, default, range| {
        let member = stage.member(key);
        member.value().map_or(Some(default), |_| member.integer(range))
    };
    let id_member = stage.member("id").required();
    match id_member.integer(0..=u64::MAX) {
        Some(DELTA_ID) => {
            or_else("dist", 1, 1..=256).map(|distance| Stage::Filter(Filter::Delta { distance }))
        }
        Some(LZMA1_ID) => read_lzma(stage, Format::RawLzma1),
        Some(LZMA2_ID) => read_lzma(stage, Format::RawLzma2),
        id => {
            let (start_offset, id) = (or_else("start_offset", 0, 0..=u32::MAX), id?);
            let filter = Filter::branch(id, start_offset?);
            if filter.is_none() {
                let error = Error::new(ErrorKind::Unsupported, format!("the filter with id {id} is unknown"));
                if is_raw { id_member.report(error) } else { id_member.refuse(error.message()) }
            }
            filter.map(Stage::Filter)
        }
    }
}

fn read_lzma(stage: &Config<'_>, format: Format) -> Option<Stage> {
    let tuning = |key| stage.member(key).encoder_only();
    let mut settings = read_preset(&tuning("preset")).unwrap_or_default().with_format(format);
    let mut set = |key, setter: fn(Settings, u32) -> Result<Settings>| {
        let member = tuning(key);
        let changed = member.integer(0..=u32::MAX).and_then(|value| accept(&member, setter(settings, value)));
        settings = changed.unwrap_or(settings);
    };
    set("dict_size", Settings::with_dictionary_size);
    set("nice_len", Settings::with_nice_len);
    set("depth", |settings, depth| Ok(settings.with_depth(depth)));
    settings.mode = one_of(&tuning("mode"), &MODES).unwrap_or(settings.mode);
    settings.match_finder = one_of(&tuning("mf"), &MATCH_FINDERS).unwrap_or(settings.match_finder);

    // LZMA2 carries its context bits, but LZMA1 cannot be read without them.
    let needed = |member| if format == Format::RawLzma1 { member } else { Member::encoder_only(member) };
    let usual = Properties::USUAL;
    let [lc, lp, pb] = [("lc", usual.lc), ("lp", usual.lp), ("pb", usual.pb)]
        .map(|(key, usual)| needed(stage.member(key)).integer(0..=4).unwrap_or(usual));
    let changed = accept(&needed(stage.as_member().clone()), settings.with_context_bits(lc, lp, pb));
    changed.or((format == Format::RawLzma2).then_some(settings)).map(Stage::Lzma)
}

/// The simplest spelling.
pub fn write(settings: Settings, detects_format: bool) -> Value {
    let (format, id) = match settings.format {
        Format::Xz(_) => (if detects_format { FORMAT_AUTO } else { FORMAT_XZ }, LZMA2_ID),
        Format::Alone => (FORMAT_ALONE, LZMA1_ID),
        Format::RawLzma1 => (FORMAT_RAW, LZMA1_ID),
        Format::RawLzma2 => (FORMAT_RAW, LZMA2_ID),
    };
    let check = match settings.format {
        Format::Xz(check) if check != Check::Crc64 => check.id().cast_signed(),
        _ => USUAL_CHECK,
    };
    let is_tuned_as = |other: Settings| {
        Settings { format: settings.format, filters: settings.filters, ..other } == settings
    };
    let number =
        (0..=9).flat_map(|level| [level, level | PRESET_EXTREME]).find(|&n| preset(n).is_ok_and(is_tuned_as));
    if number.is_some() && format != FORMAT_RAW && settings.filters[0].is_none() {
        let number = number.filter(|_| !is_tuned_as(Settings::default()));
        return json!({ "format": format, "check": check, "preset": number, "filters": null });
    }

    let last = match number {
        Some(number) => json!({ "id": id, "preset": number }),
        None => json!({
            "id": id,
            "dict_size": settings.dictionary_size,
            "lc": settings.properties.lc,
            "lp": settings.properties.lp,
            "pb": settings.properties.pb,
            "mode": number_of(settings.mode, &MODES),
            "nice_len": settings.nice_len,
            "mf": number_of(settings.match_finder, &MATCH_FINDERS),
            "depth": settings.depth,
        }),
    };
    let filters = settings.filters.into_iter().flatten().map(|filter| match filter.stored() {
        (DELTA_ID, distance) => json!({ "id": DELTA_ID, "dist": distance }),
        (id, 0) => json!({ "id": id }),
        (id, start_offset) => json!({ "id": id, "start_offset": start_offset }),
    });
    json!({ "format": format, "check": check, "preset": null, "filters": filters.chain([last]).collect::<Vec<_>>() })
}

fn number_of<T: PartialEq>(value: T, choices: &[(i64, T)]) -> Option<i64> {
    choices.iter().find(|choice| choice.1 == value).map(|choice| choice.0)
}
