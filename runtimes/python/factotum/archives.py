"""Permissions for archived files. WASI reports none, so they would be unpacked unreadable."""

import stat
import tarfile
import zipfile
from typing import Any

native_from_file = vars(zipfile.ZipInfo)["from_file"].__func__
native_gettarinfo = tarfile.TarFile.gettarinfo


def permissions(is_folder: bool) -> int:
    return 0o755 if is_folder else 0o644


def from_file(*args: Any, **named: Any) -> zipfile.ZipInfo:
    info: zipfile.ZipInfo = native_from_file(*args, **named)
    info.external_attr |= permissions(stat.S_ISDIR(info.external_attr >> 16)) << 16
    return info


def gettarinfo(*args: Any, **named: Any) -> tarfile.TarInfo | None:
    info = native_gettarinfo(*args, **named)
    if info:
        info.mode |= permissions(info.isdir())
    return info


def install() -> None:
    for owner, name, replacement in (
        (zipfile.ZipInfo, "from_file", classmethod(from_file)),
        (tarfile.TarFile, "gettarinfo", gettarinfo),
    ):
        setattr(owner, name, replacement)
