"""What written files hold, with their archives and embedded downloads unpacked."""

import base64
import io
import re
import zipfile


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def all_text(content):
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return b"".join(map(archive.read, archive.namelist()))
    return content + b"".join(map(base64.b64decode, re.findall(rb"text/csv;charset=utf-8;base64,([^\"]+)", content)))
