"""Say in a bundle's draft how the bug does on the compiler's newest release."""

import re
import zipfile
from pathlib import Path

from dashboards.report.templating import github_markdown

DRAFT = "issue.md"
_MARK = "**Newest release:** "


def note_latest(archive: Path, sentence: str) -> Path:
    """Put the sentence before the script, in place of an earlier one. Returns the draft's copy."""
    with zipfile.ZipFile(archive) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    draft = re.sub(rf"(?m)^{re.escape(_MARK)}.*\n\n", "", files[DRAFT].decode())
    script = re.search(r"(?m)^`{3,}python$", draft)
    at = script.start() if script else len(draft)
    files[DRAFT] = f"{draft[:at]}{_MARK}{github_markdown(sentence)}\n\n{draft[at:]}".encode()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, content in files.items():
            opened.writestr(name, content)
    (copy := archive.with_name(DRAFT)).write_bytes(files[DRAFT])
    return copy
