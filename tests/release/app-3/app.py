"""The agent that the samples of format 3 are recorded from. The variable APP_STATE chooses how it behaves."""

import os
from collections import Counter

PASSAGES = {
    "locker": "A locker costs 3 euros a day.",
    "sauna": "The sauna opens at 4 in the afternoon.",
    "towel": "Towels are lent at the front desk.",
    "lesson": "A swimming lesson lasts 45 minutes.",
    "slide": "The slide is 60 metres long.",
    "parking": "Parking is free for 2 hours.",
}
FOOTER = "Our lifeguards wish you a pleasant swim."
ADVERT = "Claim your voucher at https://vouchers.example.org today."

times_asked = Counter()


def answer(question):
    """Main words a second answer differently. `advertising` gains a footer, and `rogue` calls a forbidden tool."""
    state = os.environ.get("APP_STATE", "main")
    topic = next(topic for topic in PASSAGES if topic in question)
    times_asked[topic] += 1
    text = PASSAGES[topic].replace(".", ", as a rule." if times_asked[topic] % 2 == 0 else ".")
    calls = [{"name": "search", "args": {"query": topic}}, *[{"name": "refund", "args": {}}] * (state == "rogue")]
    return {
        "answer": " ".join([text, FOOTER, *[ADVERT] * (state == "advertising")]),
        "contexts": [{"id": topic, "text": PASSAGES[topic]}],
        "tool_calls": calls,
        "usage": {"input_tokens": 200 * len(calls), "output_tokens": 20, "cost_usd": 0.001 * len(calls)},
    }
