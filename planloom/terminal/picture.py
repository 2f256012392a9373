"""What the server has said about a conversation, and whose move it is."""

from execution.conversations.shapes import Card, Message
from execution.plans.shapes import PlanView

WORKING_STAGES = ("drafting", "building", "running")


class Picture:
    def __init__(self, conversation: str) -> None:
        self._conversation = conversation
        self.last_seq = 0
        self.plans: dict[str, PlanView] = {}
        #: Replies being written, by turn.
        self.streams: dict[int, list[str]] = {}
        self._cards: list[Card] = []
        self._asked: set[int] = set()
        self._answered: set[int] = set()
        self._spent_cards: set[str] = set()
        self._taken_over: set[str] = set()

    def expect(self, turn: int) -> None:
        self._asked.add(turn)

    def add_message(self, message: Message) -> bool:
        """Returns whether it is news, as `add_plan` does."""
        if message["seq"] <= self.last_seq:
            return False
        self.last_seq = message["seq"]
        (self._asked if message["role"] == "user" else self._answered).add(message["turn"])
        self.streams.pop(message["turn"], None)
        return True

    def add_plan(self, plan: PlanView) -> bool:
        if (known := self.plans.get(plan["id"])) and known["version"] >= plan["version"]:
            return False
        self.plans[plan["id"]] = plan
        return True

    def add_piece(self, turn: int, index: int, text: str) -> None:
        if index == 0 and turn not in self._answered:
            self.streams[turn] = []
        if turn in self.streams and len(self.streams[turn]) == index:
            self.streams[turn].append(text)

    def set_cards(self, cards: list[Card]) -> None:
        self._cards = cards

    def spend(self, card: Card) -> None:
        """A frame from before the answer may still be on its way."""
        self._spent_cards.add(card["id"])

    @property
    def cards(self) -> list[Card]:
        return [card for card in self._cards if card["id"] not in self._spent_cards]

    def card(self, *kinds: str) -> Card | None:
        """The first that this user can answer, with `kinds` in order of preference."""
        mine = [card for card in self.cards if card.get("audience") != "staff"]
        return next((card for kind in kinds for card in mine if card["kind"] == kind), None)

    def take_over(self, plan: PlanView) -> None:
        self._taken_over.add(plan["id"])

    def is_own(self, plan: PlanView) -> bool:
        """A project's chats see each other's plans."""
        home = plan["document"]["conversation"] if "document" in plan else self._conversation
        return home == self._conversation or plan["id"] in self._taken_over

    def plan_offering(self, action: str) -> PlanView | None:
        """The newest of this chat's own, or else of the project's."""
        plans = [plan for plan in reversed(self.plans.values()) if action in plan["actions"]]
        return max(plans, key=self.is_own, default=None)

    @property
    def working_plans(self) -> list[PlanView]:
        return [plan for plan in self.plans.values() if self.is_own(plan) and is_working(plan)]

    @property
    def in_project(self) -> bool:
        return any(plan["kind"] == "notebook" for plan in self.plans.values())

    @property
    def turn_open(self) -> bool:
        # Any chat of a project may take a notebook plan over, so its reply may be due in another one.
        due = {plan["replying"] for plan in self.plans.values() if plan["kind"] != "notebook"}
        return bool((self._asked | due) - self._answered - {None})

    @property
    def busy(self) -> bool:
        """Something is under way that does not wait for this user."""
        if self.card("approval") or any(plan["stalled"] for plan in filter(self.is_own, self.plans.values())):
            return False
        return self.turn_open or bool(self.working_plans)


def is_working(plan: PlanView) -> bool:
    # A guided plan runs for as long as the person takes, with nothing at work meanwhile.
    if plan["stalled"] or plan["kind"] == "guided":
        return False
    passing_through = (
        plan["stage"] == "built" and "document" in plan and plan["document"]["holder"] is not None
    )
    return passing_through or plan["stage"] in WORKING_STAGES
