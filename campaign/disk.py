"""Tell a full disk from other faults, and say so in one sentence."""

import errno

from tensorhunt.graphs.errors import UserError


def explained(error: BaseException) -> str:
    """Describe an error that the user can mend. Returns nothing for a fault in tensorhunt.

    Libraries wrap the system's error in their own, so a full disk is looked for among the causes.
    """
    if isinstance(error, UserError):
        return str(error)
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            place = f"the disk of {cause.filename}" if cause.filename else "the disk"
            return f"{place} is full ({cause.strerror}); make room on it"
    if not isinstance(error, OSError):
        return ""
    if "No usable temporary directory" in str(error):
        return "the disk for temporary files is full or read-only; make room, or set TMPDIR"
    return f"{error.filename or 'the system refused'}: {error.strerror or error}"
