//! Files and the standard streams, as bytes. A program knows an open file by a handle.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::heap::{Outcome, Trap};
use crate::object::Value;
use crate::primitives::declaration::words::*;
use crate::runtime::{Data, Reply, Runtime};

/// The handles below it are standard input, output and error.
const FIRST_FILE: i64 = 3;
/// A read may answer fewer bytes than were asked for.
const MAX_READ: usize = 1 << 24;

pub(in crate::primitives) const FILES: &[Primitive] = &[
    once("open:mode:", &[Any, Kind::Text, Kind::Symbol], Fields, |rt, x| {
        let mut options = OpenOptions::new();
        let mode = rt.classes.symbols.text(rt.expect_symbol(x[2])?);
        rt.has_had_effects |= mode != "read";
        match mode {
            "read" => options.read(true),
            "write" => options.read(true).write(true).create(true).truncate(true),
            "append" => options.read(true).append(true).create(true),
            "readWrite" => options.read(true).write(true).create(true),
            other => return Err(Trap::failed(format!("#{other} is no mode of a file"))),
        };
        let file = at_path(rt, x[1], |path| options.open(path))?;
        Ok(Reply::Data(Data::Integer(FIRST_FILE + rt.files.insert(BufWriter::new(file)) as i64)))
    }),
    plain("close:", &[Any, Integer], Fields, |rt, x| {
        let file = index(rt, x[1])?.and_then(|index| rt.files.try_remove(index));
        file.map_or(Ok(()), |mut file| file.flush()).map(|()| x[0]).map_err(failure)
    }),
    once("read:count:", &[Any, Integer, Integer], Definitions, |rt, x| {
        let mut bytes = vec![0; (count(rt, x[2])? as usize).min(MAX_READ)];
        let length = if rt.expect_integer(x[1])? == 0 {
            rt.has_had_effects = true;
            // The program may have printed a prompt.
            rt.output.flush()?;
            io::stdin().read(&mut bytes).map_err(failure)?
        } else {
            file(rt, x[1])?.read(&mut bytes).map_err(failure)?
        };
        bytes.truncate(length);
        Ok(Reply::Bytes(bytes))
    }),
    plain("write:bytes:count:", &[Any, Integer, Any, Integer], Fields, |rt, x| {
        let bytes = rt.expect_bytes(x[2])?.get(..count(rt, x[3])? as usize);
        let bytes = bytes.ok_or_else(|| Trap::failed("there are not that many bytes"))?.to_vec();
        match rt.expect_integer(x[1])? {
            1 => rt.output.write_all(&bytes)?,
            2 => rt.write_error(&bytes)?,
            _ => writer(rt, x[1])?.write_all(&bytes).map_err(failure)?,
        }
        Ok(x[0])
    }),
    plain("seek:to:", &[Any, Integer, Integer], Fields, |rt, x| {
        let position = SeekFrom::Start(count(rt, x[2])?);
        file(rt, x[1])?.seek(position).map(|_| x[0]).map_err(failure)
    }),
    plain("sizeOf:", &[Any, Integer], Fields, |rt, x| {
        let size = file(rt, x[1])?.metadata().map_err(failure)?.len();
        rt.new_integer(size as i64)
    }),
    plain("truncate:to:", &[Any, Integer, Integer], Fields, |rt, x| {
        let size = count(rt, x[2])?;
        file(rt, x[1])?.set_len(size).map(|()| x[0]).map_err(failure)
    }),
    plain("kindOf:", &[Any, Kind::Text], Fields, |rt, x| {
        let kind = at_path(rt, x[1], |path| Ok(path.metadata().ok()))?;
        let kind = kind.map(|found| if found.is_dir() { "directory" } else { "file" });
        Ok(kind.map_or(Value::NIL, |kind| Value::symbol(rt.classes.symbols.intern(kind))))
    }),
    once("entriesOf:", &[Any, Kind::Text], Fields, |rt, x| {
        let name =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        let mut names: Vec<String> =
            at_path(rt, x[1], |path| path.read_dir()?.map(name).collect())?;
        names.sort();
        Ok(Reply::Data(Data::Array(names.into_iter().map(Data::String).collect())))
    }),
    plain("remove:", &[Any, Kind::Text], Fields, |rt, x| {
        let remove = |path: &Path| {
            if path.symlink_metadata()?.is_dir() {
                fs::remove_dir(path)
            } else {
                fs::remove_file(path)
            }
        };
        change_path(rt, x[1], remove).map(|()| x[0])
    }),
    plain("rename:to:", &[Any, Kind::Text, Kind::Text], Fields, |rt, x| {
        let to = rt.expect_text(x[2])?.to_string();
        change_path(rt, x[1], |from| fs::rename(from, to)).map(|()| x[0])
    }),
    plain("makeDirectory:", &[Any, Kind::Text], Fields, |rt, x| {
        change_path(rt, x[1], |path| fs::create_dir(path)).map(|()| x[0])
    }),
    plain("workingDirectory", &[Any], Fields, |rt, _| {
        rt.check_outside_access()?;
        rt.new_text_of(&std::env::current_dir().map_err(failure)?.to_string_lossy())
    }),
];

fn failure(error: io::Error) -> Trap {
    Trap::failed(error.to_string())
}

fn at_path<T>(
    rt: &mut Runtime,
    path: Value,
    work: impl FnOnce(&Path) -> io::Result<T>,
) -> Outcome<T> {
    rt.check_outside_access()?;
    rt.flush_files().map_err(failure)?;
    let path = rt.expect_text(path)?.to_str();
    work(Path::new(&*path)).map_err(|error| Trap::failed(format!("{path}: {error}")))
}

fn change_path(
    rt: &mut Runtime,
    path: Value,
    work: impl FnOnce(&Path) -> io::Result<()>,
) -> Outcome<()> {
    rt.has_had_effects = true;
    at_path(rt, path, work)
}

fn count(rt: &Runtime, value: Value) -> Outcome<u64> {
    u64::try_from(rt.expect_integer(value)?).map_err(|_| Trap::failed("the number is negative"))
}

fn index(rt: &Runtime, handle: Value) -> Outcome<Option<usize>> {
    Ok(rt.expect_integer(handle)?.saturating_sub(FIRST_FILE).try_into().ok())
}

fn writer(rt: &mut Runtime, handle: Value) -> Outcome<&mut BufWriter<File>> {
    let file = index(rt, handle)?.and_then(|index| rt.files.get_mut(index));
    file.ok_or_else(|| Trap::failed("that is not an open file"))
}

/// With all that has been written in it, by any handle.
fn file(rt: &mut Runtime, handle: Value) -> Outcome<&File> {
    rt.flush_files().map_err(failure)?;
    Ok(writer(rt, handle)?.get_ref())
}
