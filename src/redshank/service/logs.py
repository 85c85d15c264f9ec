"""What a log may say about an error."""

import traceback
from pathlib import Path


def describe(error: BaseException) -> str:
    """An error's type and place. Its message is left out, as that can quote chat text."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if "redshank" in Path(frame.filename).parts]
    places = dict.fromkeys(f"{Path(f.filename).name}:{f.lineno}" for f in ours[-3:] + frames[-1:])
    cause = getattr(error, "orig", None) or error
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return f"{type(cause).__name__}{f' {code}' if code else ''} at {', '.join(places)}"
