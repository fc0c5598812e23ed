"""What a key costs in the explorer's prompt."""

from collections.abc import Sequence

from documents import LARGEST_ITEMS
from explorer_paths import ENTER, TAB, slowest_key
from lab import Lab
from load import Load

CLEAR = "\025"
# Each item against each later one: minutes of work, which the keys after it must not wait for.
QUADRATIC = "body.items all (body.items[it.id:] all (it.qty >= 0))"


def keys_in_prompt(lab: Lab, count: int) -> Sequence[float]:
    keys = [":", *"body.it", TAB, *" all (it.qty > 0)", CLEAR, *QUADRATIC, CLEAR,
            *"text matches 'x$'", ENTER]
    return slowest_key(lab, Load(count, path="/largest", items=LARGEST_ITEMS), keys)
