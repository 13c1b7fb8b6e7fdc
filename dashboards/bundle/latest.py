"""Say in a bundle's draft how the bug does on the latest release that was tried."""

import re
from pathlib import Path

from tensorhunt.dashboards.bundle.archives import draft_in, files_in, replace_draft
from tensorhunt.dashboards.report.templating import github_markdown

_MARK = "**Rechecked:** "
# Older drafts have the second mark.
_NOTE = re.compile(r"(?m)^\*\*(Rechecked|Newest release):\*\* .*\n\n")


def note_latest(archive: Path, sentence: str) -> Path:
    """Put the sentence before the script, in place of an earlier one. Returns the draft's copy."""
    draft = without_note(draft_in(files := files_in(archive)))
    script = re.search(r"(?m)^`{3,}python$", draft)
    at = script.start() if script else len(draft)
    note = f"{_MARK}{github_markdown(sentence)}\n\n"
    return replace_draft(archive, files, draft[:at] + note + draft[at:])


def without_note(draft: str) -> str:
    return _NOTE.sub("", draft)
