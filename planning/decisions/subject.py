"""The thing that a request names, such as a customer or a product, and the member that can look it up."""

import re
from dataclasses import dataclass

from planning.decisions.answers import TEXT, one_of, question, read_word
from planning.decisions.counsel import Counsel
from planning.decisions.likeness import MOST_PARTS, profile
from planning.prompts.rendering import Situation
from tenants.gateway.calls import ModelError

#: From here on, a member's skill is to search for things of that kind.
SEARCHES = 0.6

_WORD = r"[A-ZÀ-Þ][\w-]{0,30}"
# A sentence's first word has a capital whatever it is, so a name starts after a word, comma or quote.
_NAME = re.compile(
    rf"(?:(?<=[\w,:] )|(?<=[\"“]))(?:\d{{1,4}} )?{_WORD}(?: (?:(?:of|the|&) ){{0,2}}{_WORD}){{0,5}}"
)


@dataclass(frozen=True)
class Subject:
    name: str
    kind: str
    finder: str

    def unnamed(self, text: str) -> str:
        """An embedding model knows what a customer is, and nothing of "Brandt"."""
        return text.replace(self.name, f"the {self.kind}")


async def find_subject(counsel: Counsel, situation: Situation) -> Subject | None:
    """None unless a member searches for such things. The model chooses among the request's own words."""
    # Without a small letter it is "I", or an abbreviation or a code, which need no looking up.
    if not (names := [name for name in _NAME.findall(situation.request) if not name.isupper()][:MOST_PARTS]):
        return None
    try:
        answer = await counsel.ask(question("subject", situation, {"name": one_of(*names), "kind": TEXT}))
    except ModelError:
        return None
    name, kind = read_word(answer, "name"), (read_word(answer, "kind") or "").replace("_", " ")
    if not (name and name in names and kind):
        return None
    members = situation.agent.members
    if not (rows := await counsel.compare([f"Search for a {kind}"], [*map(profile, members)])):
        return None
    finder = members[rows[0].index(max(rows[0]))]
    return Subject(name, kind, finder.name) if max(rows[0]) >= SEARCHES and finder.harmless else None
