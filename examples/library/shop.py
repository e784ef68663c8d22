"""An assistant for a shop. Run it with `python shop.py`."""

from voice_agent import App, Context, ToolError

app = App()
ORDERS = {1042: "packed"}


@app.tool(channels=["owner_voice", "owner_text", "phone"], approval=False, read_only=True)
def order_status(order: int) -> str:
    """Look up where an order is."""
    if order not in ORDERS:
        raise ToolError("There is no such order.")
    return ORDERS[order]


@app.tool
def cancel_order(order: int) -> None:
    """Cancel an order."""
    ORDERS[order] = "cancelled"


@app.variables
def shop_facts(context: Context) -> dict[str, str]:
    return {"opening_hours": "9 to 5"}


if __name__ == "__main__":
    app.run()
