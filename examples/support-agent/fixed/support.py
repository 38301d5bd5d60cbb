from pathlib import Path

from agents import Agent, Runner, function_tool

ORDERS = {"ada@example.com": [{"order_id": "A-1042", "item": "brass bell"}]}
PARCELS = {"A-1042": "Left the depot this morning."}


@function_tool
def find_orders(email: str) -> list[dict[str, str]]:
    """List a customer's orders, newest first.

    Args:
        email: The address that the customer ordered with.
    """
    return ORDERS.get(email, [])


@function_tool
def track_parcel(order_id: str) -> str:
    """Say where the parcel of an order is now.

    Args:
        order_id: The order's number, such as A-1042.
    """
    return PARCELS.get(order_id, "The carrier has no parcel for this order yet.")


support = Agent(
    name="support",
    instructions=(Path(__file__).parent / "prompts" / "support.md").read_text(),
    tools=[find_orders, track_parcel],
)

if __name__ == "__main__":
    print(Runner.run_sync(support, input("You: ")).final_output)
