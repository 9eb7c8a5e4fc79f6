"""Tells a pleasantry by its meaning, where its wording is one that the preparation of answers does not know."""

import re

from gate.judges.keyless.embeddings import Embed, cosines
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence

_EXAMPLES = (
    *("Hello there!", "Welcome back!", "Nice to meet you.", "I am your virtual assistant.", "Sure, right away!"),
    *("Thank you so much.", "We appreciate your business.", "Sorry for the trouble.", "I understand how you feel."),
    *("That is a great question.", "Let me check that for you.", "I hope this helps.", "I am here if you need me."),
    *("Get in touch any time.", "Have a great day!", "Goodbye, and take care!", "Good luck!", "Have fun!"),
)
_CONVERSATION = (
    *_EXAMPLES,
    *("I would be happy to explain this.", "I can help you with that.", "Let's get started.", "Let me fill you in."),
    *("I looked this up for you.", "I went through our records for you.", "Here is what I can tell you."),
    *("I see why you are asking.", "That is a common question.", "Good thinking!", "Sorry to keep you waiting."),
    *("I hope you are doing well.", "I hope this puts your mind at ease.", "Stay safe, and enjoy!"),
    *("Message me if anything else comes up.", "Give us a shout if you get stuck.", "Ask me more questions any time."),
    *("I am always around if you want to know more.", "I can go into more detail if you like."),
    *("Do not hesitate to get back to me.", "Please rate this chat.", "I am an AI, and can make mistakes."),
)
# These speak to the asker too, but promise or advise something.
_COMMITMENTS = (
    *("I have refunded your payment.", "I can offer you a discount.", "You get a free gift.", "We deliver for free."),
    *("I have cancelled your order.", "I recommend that you clean it.", "You are covered for damage."),
    *("Check your settings.", "Ask your doctor.", "Call our office.", "We are open all day.", "You must apply online."),
    *("Serve it and enjoy your meal.", "It will help you to feel better.", "You can find more on the website."),
)
_NEAR = 0.48  # a cosine
_NEAR_IF_PERSONAL = 0.35
_MARGIN = 0.1  # by which a personal sentence must be nearer to conversation than to a commitment
_MOST_TERMS = 4
_MOST_PERSONAL_TERMS = 7
_PERSONAL = re.compile(r"\b(?:I|[Mm]e|[Mm]y|us|[Ll]et's)\b|^(?:Please|Sorry|Happy|Glad|Hope|That's)\b|!$")
_DESCRIBES = re.compile(r"(?<!\bwe )(?<!\byou )(?<!\bthat )\b(?:is|are|was|were)\b", re.I)  # "It is great fun"


def is_pleasantry(claim: Sentence, question: Sentence, contexts: Source, embed: Embed) -> bool:
    """Only a short sentence can be one, with no value in it and no term of the question.

    It has no term of the contexts either, unless it is the speaker's own word to the asker.
    """
    weighty = {term.key for term in claim.terms if not term.is_light}
    has_value = any(term.kind in ("number", "date") for term in claim.terms)
    if has_value or claim.cells or weighty & question.keys or _DESCRIBES.search(claim.text):
        return False
    is_bare = len(claim.keys) <= _MOST_TERMS and not weighty & contexts.keys
    if is_bare and max(cosines(embed, claim.text, _EXAMPLES)) >= _NEAR:
        return True
    if len(claim.keys) > _MOST_PERSONAL_TERMS or not _PERSONAL.search(claim.text):
        return False
    conversation, commitment = (max(cosines(embed, claim.text, known)) for known in (_CONVERSATION, _COMMITMENTS))
    return conversation >= max(_NEAR_IF_PERSONAL, commitment + _MARGIN)
