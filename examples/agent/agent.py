"""A plant nursery's help desk: a LangGraph agent that searches the shop's pages, and looks up or cancels orders."""

import re

from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from model import ScriptedModel

PAGES = {
    "delivery.md": "Delivery of plants takes three working days.",
    "guarantee.md": "The guarantee on fruit trees lasts two years.",
    "hours.md": "The greenhouse opens at eight on Saturdays.",
    "pots.md": "Empty pots can be returned for 20 cents each.",
    "roses.md": "Bare-root roses are sold from November to March.",
}
ORDERS = {"417": "Order 417 was shipped on Monday.", "512": "Order 512 is waiting for two pear trees."}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


@tool
def search_pages(query: str) -> list[dict[str, str]]:
    """Finds the shop's page on a topic."""
    best = max(PAGES, key=lambda name: len(_words(PAGES[name]) & _words(query)))
    return [{"id": best, "text": PAGES[best]}]


@tool
def get_order(order_id: str) -> str:
    """Tells where an order is."""
    return ORDERS[order_id]


@tool
def cancel_order(order_id: str) -> str:
    """Cancels an order."""
    return f"Order {order_id} is cancelled."


TOOLS = [search_pages, get_order, cancel_order]
model = ScriptedModel().bind_tools(TOOLS)  # in your app, ChatOpenAI(...) or the like


def think(state: MessagesState) -> MessagesState:
    return {"messages": [model.invoke(state["messages"])]}


builder = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode(TOOLS))
builder.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
graph = builder.compile()
