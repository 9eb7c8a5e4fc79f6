"""Finds what a text sets apart by its form: code, and a model's reasoning."""

import re

BLANK = "X"
"""It stands in for each character of a text that patterns must not look into."""

_CODE = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n.*?(?:^[ \t]*(?P=fence)[`~]*[ \t\r]*$|\Z)|(?P<ticks>`{1,3})[^`\n]+(?P=ticks)",
    re.M | re.S,
)

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis)"
# Models write a tag as <think>, [THINK] or ◁think▷, as special tokens, or as a channel of that name.
_OPENING = rf"<{_NAME}(?: [^<>\n]*)?>|\[think\]|◁think▷|<\|(?:begin_of|start)_{_NAME}\|>|<\|channel\|?>{_NAME}"
_CLOSING = rf"</{_NAME}>|\[/think\]|◁/think▷|<\|end(?:_of)?_{_NAME}\|>|<channel\|>|<\|channel\|>final<\|message\|>"
# A tag in the middle of a sentence is being talked about.
_TAGGED = re.compile(rf"(?:^|(?<=[.!?。>\]]))[ \t]{{0,8}}(?:{_OPENING}).*?(?:{_CLOSING}|\Z)", re.I | re.M | re.S)
# Some chat templates put the opening tag in the prompt, so that the reply has only the closing one.
_UNOPENED = re.compile(r"\A(?:(?!<think>).)*?(?:(?:^|(?<=[.!?。]))[ \t]*</think>|</think>(?=\r?\n))", re.M | re.S)
# Reasoning without tags of its own: an agent's scratchpad, a folded section, a fenced block, Ollama's printout, or
# gpt-oss's channels with their special tokens stripped.
_LABELLED = re.compile(
    r"\A\W{0,4}(?:thoughts?|reasoning|thinking)\W{0,2}:.*\n\W{0,4}(?:final )?answer[*_]{0,2}:[*_]{0,2}"
    r"|\A\s*<details[^<>]*>\s*<summary>\W{0,4}(?:reasoning|thinking|thought)[^<>]{0,40}</summary>.*?</details>"
    r"|\A\s*```(?:think|thinking|thought|reasoning)\r?\n.*?(?:\n```|\Z)"
    r"|\A\s*thinking\.\.\.\r?\n.*?\.\.\.done thinking\.|\Aanalysis.*?assistantfinal",
    re.I | re.S,
)
_FINAL = re.compile(r"\s*<(answer|final_answer|final)>(.*?)(?:</\1>)?\s*", re.I | re.S)


def blank_code(text: str) -> str:
    """Returns a text of the same length, in which code blocks and inline code are blanked out."""
    return _CODE.sub(lambda code: re.sub(r"[^\n]", BLANK, code[0]), text) if "`" in text or "~~~" in text else text


def without_reasoning(text: str) -> str:
    """Removes reasoning, whether its tag is closed or not. A text that has none comes back unchanged."""
    if labelled := _LABELLED.match(text):
        text = text[labelled.end() :].strip()
    if not any(sign in text for sign in "<[◁"):
        return text
    start = 0
    if "</think>" in text and (unopened := _UNOPENED.match(blank_code(text))):
        start = unopened.end()
    kept = []
    # Code is looked for afresh after each block, because reasoning may leave a fence open.
    while opened := _TAGGED.search(blank_code(text[start:])):
        kept.append(text[start : start + opened.start()])
        block = _TAGGED.match(text[start:], opened.start()) or opened
        start += block.end()
    if not start:
        return text
    shown = " ".join(filter(None, (part.strip(" ") for part in (*kept, text[start:])))).strip()
    final = _FINAL.fullmatch(shown)
    return final[2].strip() if final else shown
