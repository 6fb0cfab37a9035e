"""Where the app's files lie, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
INSTALLED = (_PACKAGE / "_app").is_dir()
APP_ROOT = _PACKAGE / "_app" if INSTALLED else _PACKAGE.parent
