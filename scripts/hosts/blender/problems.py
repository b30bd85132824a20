"""What goes wrong, and what the panel has to say of each hair object."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any


class Problem(Exception):
    """Something that the user can mend, in words for the user."""


# Tousle's advice on reading a character is for scripts. These are the panel's ways to the same end.
ADVICE = [
    (r"; load character\.obj with unit.*", "; set Real Scale, under Character"),
    (r"; (if Y is not up|if it does not face|point at the head).*", "; under Character, check Up or choose a Scalp"),
]


def for_panel(text: str) -> str:
    for pattern, advice in ADVICE:
        text = re.sub(pattern, advice, text)
    return text


@dataclass
class Status:
    label: str = ""  # of the work in hand; empty if there is none
    progress: float = 0.0
    error: str = ""  # of the last groom or simulation
    playback_error: str = ""
    warnings: list[str] = field(default_factory=list)


# By session_uid, which survives renaming and undo, as Python's references to objects do not.
STATUSES: defaultdict[int, Status] = defaultdict(Status)


def status_of(hair: Any) -> Status:
    return STATUSES[hair.session_uid]
