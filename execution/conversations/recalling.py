"""What a turn's prompts are told of the conversation so far."""

from typing import NamedTuple

from execution.conversations.events import MessageReceived, Replied
from execution.conversations.machine import CONVERSATION
from execution.log.commits import Latest
from execution.log.journal import Journal
from tenants.gateway.calls import Line

TURNS_REMEMBERED = 4
# In bytes, which follow tokens far more closely than characters do.
MESSAGE_BYTES = 2000
HISTORY_BYTES = 6000


class Recalled(NamedTuple):
    request: str = ""
    history: tuple[Line, ...] = ()
    last_reply: str = ""
    message: MessageReceived | None = None


async def recall(journal: Journal, conversation: str, turn: int) -> Recalled:
    """A turn's own message, and a bounded part of what was said in the turns before it."""
    messages = await journal.latest(
        CONVERSATION,
        conversation,
        Latest(2 * TURNS_REMEMBERED + 1, [MessageReceived.type, Replied.type], turn),
    )
    asked = {each.turn: each for each in messages if isinstance(each, MessageReceived)}
    answered = {each.turn: each.text for each in messages if isinstance(each, Replied)}
    if turn not in asked and len(messages) > 2 * TURNS_REMEMBERED:
        # It queued, and the replies to earlier turns came after it.
        queued = await journal.latest(CONVERSATION, conversation, Latest(1, [MessageReceived.type], turn))
        asked |= {
            each.turn: each for each in queued if isinstance(each, MessageReceived) and each.turn == turn
        }
    history: list[Line] = []
    for earlier in sorted(asked.keys() & answered.keys() - {turn}, reverse=True):
        exchange = [
            Line("user", _clipped(asked[earlier].text)),
            Line("assistant", _clipped(answered[earlier])),
        ]
        if sum(len(line.text.encode()) for line in (*exchange, *history)) > HISTORY_BYTES:
            break
        history[:0] = exchange
    own = asked.get(turn)
    return Recalled(own.text if own else "", tuple(history), next(iter(answered.values()), ""), own)


def _clipped(text: str) -> str:
    return text.encode()[:MESSAGE_BYTES].decode(errors="ignore")
