"""Tells apart the records of a JSON or XML file that is all on one line.

A place is one integer, so that it passes wherever a line's number does.
"""

_RECORD = 1 << 32


class Places:
    """Counts the records that start on each line of one file.

    >>> places = Places()
    >>> [spelled(places.on(line)) for line in (1, 1, 2, 9)]
    ['1, record 1', '1, record 2', '2', '9']
    """

    def __init__(self) -> None:
        self._line, self._records = 1, 0

    def on(self, line: int) -> int:
        """The place of the next record, which starts on `line`."""
        if line != self._line:
            self._line, self._records = line, 1
            return line
        self._records += 1
        return line + self._records * _RECORD


def spelled(place: int) -> str:
    """What follows the word "line" or "row"."""
    return str(place) if place < _RECORD else f"{place % _RECORD}, record {place // _RECORD}"
