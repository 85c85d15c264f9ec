"""What a chat shows of two people's relationship, beside the signs between them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Bond:
    """How an author stands to the person addressed. Every age is stated, and unverified.

    Attributes:
        messages: How many the author has sent, which an export of one side alone shows too. In a
            group, a regular is still new to a newcomer, so it is the lesser of their two counts.
        mutual: The signs that the other has shown unprompted. A chat of one side has none.
        passed_on: The signs in words that the author passed on, from someone outside this bond.
        minor: The person addressed, or whoever passed words on, has given an age under 18.
        is_adult_to_child: The author has given an adult's age, and the other a minor's.
    """

    messages: int = 0
    mutual: frozenset[str] = frozenset()
    passed_on: frozenset[str] = frozenset()
    minor: bool = False
    is_adult_to_child: bool = False


STRANGERS = Bond()
