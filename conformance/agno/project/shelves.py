from agno.run import RunContext
from agno.tools import Toolkit, tool
from agno.tools.function import Function


class Shelves(Toolkit):
    def __init__(self, lending=False, **kwargs):
        tools = [self.find_book, self.reserve, self.discard_book]
        if lending:
            tools.append(self.lend_book)
        super().__init__(name="shelves", tools=tools, instructions="Search first.", add_instructions=True, **kwargs)
        self.register(self.count, name="count_copies")

    def find_book(self, title: str, run_context: RunContext, limit: int = 5) -> str:
        """Find a book by its title.

        Part of a title is enough.

        :param title: The title.
        :param limit: How many to list.
        """
        return title

    @tool(name="reserve_book")
    def reserve(self, isbn: str, days: int = 7) -> str:
        """Put a book aside."""
        return isbn

    def lend_book(self, isbn: str, agent, session_state: dict) -> str:
        """Lend a book."""
        return isbn

    def discard_book(self, isbn: str) -> str:
        """Take a book out of stock."""
        return isbn

    def count(self, isbn: str) -> str:
        """Count the copies of a book."""
        return isbn


@tool(requires_user_input=True, user_input_fields=["card"])
def pay_fine(amount: float, card: str) -> str:
    """Pay a fine."""
    return card


def hours(day: str = "today", files=None) -> str:
    """Give the opening hours.

    Args:
        day: A day of the week.

    Returns:
        The hours.
    """
    return day


opening_hours = Function.from_callable(hours, name="opening_hours")
