from crewai.tools import BaseTool, tool
from pydantic import BaseModel, Field


class Page(BaseModel):
    shelf: str = Field(description="The shelf mark.")
    page: int = Field(1, description="The page number.")


class Scanner(BaseTool):
    name: str = "getOCRText"
    description: str = "Read the text of a scanned page."
    args_schema: type[BaseModel] = Page

    def _run(self, shelf, page=1):
        return f"{shelf}/{page}"


class Printer(BaseTool):
    name: str = "Printer"
    description: str = "Send a piece to the press."

    def __init__(self, edition, **settings):
        super().__init__(name=f"Print the café's {edition} edition", **settings)

    def _run(self, title: str, copies: int = 100):
        return title * copies


@tool("3D preview of the front page as it will look on the stand, folded once and seen from above")
def preview(angle: int = 0):
    """Draw the front page.

    Args:
        angle: Degrees to turn it by.
    """
    return angle


def count_words(text: str):
    """Count the words of a text."""
    return len(text.split())


word_counter = tool(count_words)
