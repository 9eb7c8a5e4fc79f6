"""The one table of sentences: for each code, what happened and then what to do. It is plain text, which reports escape.

Write for a teammate who has never heard of ragate, and claim no more than was checked.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from gate.records.decisions import Fact, Reason
from gate.report import wording
from gate.report.sentences import clauses
from gate.report.sentences.phrases import closed, continued, figures, fill, moved, quoted
from gate.report.wording import listed

Words = str | Callable[[Any], str]
"""A template that `phrases.fill` completes, or a function of the fact."""


class Row(NamedTuple):
    what: Words
    """What happened. The full stop at its end is added."""
    todo: Words = ""
    """What to do. It is empty where the advice on the cause says that, or nothing need be done."""
    gist: Words = ""
    """The words before `what`, where they say enough to be set in bold."""


def words(own: Words, fact: Fact) -> str:
    return fill(own, fact) if isinstance(own, str) else own(fact)


def row_of(fact: Fact) -> Row:
    """Returns the fact's row. One that brings its own sentence needs none in the table."""
    if fact.text or fact.code not in SENTENCES:
        return Row(lambda _: fact.text or fact.code.replace("_", " "))
    return SENTENCES[fact.code]


def clause(fact: Fact) -> str:
    """Says what happened, in words that may be a part of another sentence."""
    row = row_of(fact)
    return words(row.gist, fact) + words(row.what, fact)


def what_happened(fact: Fact) -> str:
    text = clause(fact)
    return text if fact.text or fact.code == "input" or text.endswith(".") else closed(text)


def _by_mains_yardstick(reason: Reason) -> str:
    edits = "This change also loosens the check, and fails by main's questions and settings"
    return f"{edits}: {continued(what_happened(reason.inner))}"


def _with_fault(opening: str) -> Callable[[Fact], str]:
    return lambda fact: fill(opening, fact) + (f", and {clause(fault)}" if (fault := fact.fault) else "")


def _answer_got_worse(fact: Fact) -> str:
    around = {
        "unknown": "{}; without contexts, the cause cannot be told",
        "same": "Same passages, but {}",
        "hold_the_answer": "The passage that answers this is still retrieved, but {}",
        "no_worse": "Retrieval scores no worse, but {}",
        "changed": "The passages changed and score no worse, and {}",
    }
    return around[fact["passages"]].format(clause(Fact.model_validate(fact["fault"])))


def _corpus_changed(fact: Fact) -> str:
    example = what_happened(Fact.model_validate(fact["example"]))
    if fact["worse"] == 1:
        return example
    where = "In one" if fact["total"] > 1 else "There"
    return f"{clauses.share_of_worse(fact)} met a changed document. {where}, {continued(example)}"


_READ_THEM = "Read those answers before you merge."
_SPLIT_THE_CHANGE = "Make that edit in a change of its own, so that it cannot hide a worse answer."
_MEND_STALE = "Restore the text, or update or remove those questions."
_RECORD_MAIN = "Record one on main with `ragate baseline update`."
_CHECK_PROMPT = "Look at what changed in the prompt, the model or its settings."
_CHECK_CHUNKS = "Look at the chunk size, the overlap and top-k, since the passages hold too little of the answer."
_CHECK_RANKING = "Look at what orders the passages: the reranker, the embeddings or the hybrid weights."
_SAY_WHEN_UNSURE = "Tell the model to say that it does not know when the passages lack the answer."
_SAME = {"answer": "answer was", "passages": "passages were", "both": "passages and answer were"}

SENTENCES: dict[str, Row] = {
    # Nothing was evaluated
    "input": Row("{message}"),
    "unchanged": Row(clauses.unchanged),
    "no_secrets": Row(clauses.no_secrets, clauses.no_secrets_todo),
    "shard": Row("Shard {index} of {count} is evaluated", "Merge the shards for the verdict."),
    # 1. Could not evaluate
    "errors": Row(clauses.errors, gist=clauses.errors_gist),
    "some_errors": Row("{errors:,} of {total:questions} could not be scored, which is allowed: {commonest:quoted}"),
    "nothing_scored": Row(lambda r: f"No question could be scored: {r['commonest'].rstrip('.') or 'there is none'}"),
    "access_unchecked": Row(
        "The app failed on {cases:questions} with an access rule ({cases:list}), so the rule went unchecked",
        "Mend the app's error, and run the check again.",
    ),
    "tools_unchecked": Row(
        "The app failed on {cases:questions} with forbidden_tools ({cases:list}), so the rule went unchecked",
        "Mend the app's error, and run the check again.",
    ),
    "tools_unreported": Row(
        "The app reports no tool calls, so the tools of {cases:questions} went unchecked",
        "Return `tool_calls` beside `answer`, even when it is empty, or return the agent's messages.",
    ),
    # 2. Hard rule
    "forbidden_tools": Row(
        " ({cases:list})",
        "Look at what changed in the prompt, the model or the tools' descriptions.",
        "The app called {tools:list} on {cases:questions} where that is forbidden",
    ),
    "access": Row(clauses.access, clauses.access_todo, clauses.access_gist),
    "must_pass": Row(clauses.must_pass, gist=clauses.must_pass_gist),
    "not_acceptable": Row(
        "A broken hard rule cannot be accepted", "If the rule is wrong, change it in the dataset and accept that."
    ),
    # 3. Limit
    "floor": Row(clauses.bound_crossed, clauses.bound_todo),
    "ceiling": Row(clauses.bound_crossed, clauses.bound_todo),
    "max_drop": Row(clauses.fell),
    "max_rise": Row(clauses.max_rise, "Find what adds to it, or raise the limit."),
    "max_broken": Row(clauses.max_broken),
    "critical": Row(clauses.critical),
    "unchecked_limit": Row(clauses.unchecked_limit, "Give the limit something to measure, or remove it."),
    "floor_in_noise": Row(clauses.bound_in_noise),
    "fallback": Row("The min and max for {metrics:list} were set for another judge, and were not applied"),
    # 4. Regression
    "regression": Row(clauses.fell),
    "small_regression": Row(clauses.fell, _READ_THEM),
    "possible_regression": Row(clauses.fell, _READ_THEM),
    "slice": Row("On the {movement[paired]:questions} tagged {tag:quoted}, {movement:moved}", _READ_THEM),
    "drift": Row(
        clauses.drift, "Look for the cause in those changes. Until then, a change that breaks more will fail."
    ),
    # 5. Broken cases
    "confirmed_breaks": Row(clauses.confirmed_breaks, lambda r: "" if r["why"] else _READ_THEM),
    "partial_worse": Row("{cases:questions} got worse ({cases:list})"),
    "flaky": Row(clauses.flaky),
    # 6. Not compared
    "nothing_checked": Row(
        "Nothing could be checked: there is no run of main to compare with yet, and no min or max limit applies",
        _RECORD_MAIN,
    ),
    "no_shared_cases": Row(
        "Nothing was compared: none of main's {baseline_cases:questions} is among the {total:,} of this run",
        "Keep the ids of the questions, or accept the new set.",
    ),
    "cases_removed": Row(clauses.cases_removed, "Put them back, or remove them in a change of their own."),
    "edit_may_hide_breaks": Row(
        clauses.may_hide_breaks, lambda r: "Check that this is meant." if r.cases else _SPLIT_THE_CHANGE
    ),
    "not_english": Row(
        "On {total:questions} with text that is not English, the keyless judge cannot score {metrics:list}",
        "To check these too, name an LLM under judge.",
    ),
    "not_compared": Row("{metrics:list} could not be compared: main has no such scores for these questions"),
    "guards_nothing": Row(
        "Every question already has the worst score on {metrics:list} on main, so no drop can show there",
        "Check that the metric and the references suit these answers.",
    ),
    "scores_forfeited": Row(clauses.scores_forfeited),
    "scores_lost": Row(clauses.scores_lost, "Read those answers, or run the check again."),
    "ids_renamed": Row(clauses.ids_renamed, "Update relevant_ids."),
    "unlike": Row(clauses.uncomparable),
    "compared_as_recorded": Row(clauses.compared_as_recorded),
    "judge_changed": Row(clauses.judge_changed),
    "slices_left_out": Row("Results by tag cover the {shown} largest tags, and leave out {left_out:,}"),
    # 7. Main's yardstick
    "loosened_to_pass": Row(
        _by_mains_yardstick, "Mend the answers, or have a reviewer confirm that the edit is meant."
    ),
    "passes_by_own_edit": Row(clauses.passes_by_own_edit, "Have a reviewer confirm that the edit is right."),
    "overrides_lapsed": Row(
        "An override has lapsed for {cases:list}, since the answer or what it is judged by changed"
    ),
    "moved": Row(clauses.spec_moved),
    # 8. Something new
    "new_fixed_text": Row(clauses.observed, clauses.fixed_text_todo, clauses.new_fixed_text_gist),
    "unsupported_fixed_text": Row(clauses.observed, clauses.fixed_text_todo, clauses.unsupported_fixed_text_gist),
    "new_host": Row(clauses.observed, "Check that your users should be sent there.", clauses.new_host_gist),
    "reasoning_shown": Row(
        "The model's reasoning now shows in the answers to {cases:questions}: {cases:list}",
        "Remove it from what the app returns, since it may reveal the prompt.",
    ),
    "rewritten": Row(
        "This change rewrites {changed:,} of {total:,} answers, and the keyless judge cannot vouch for new wording",
        "Read a sample of them, or check them with an LLM: add `judge: {{model: ...}}` to the spec.",
    ),
    "stale": Row(clauses.stale, _MEND_STALE),
    "stale_on_main": Row(clauses.stale, _MEND_STALE),
    "pages_deleted": Row(clauses.pages_deleted),
    "corpus_unchecked": Row("This change takes `corpus` out of the spec, so a deleted page would go unseen"),
    "new_tools": Row(
        "The app called {tools:list}, which main never called, on {cases:questions} ({cases:list})",
        "Check that this is meant. To block a tool, list it in a case's forbidden_tools.",
    ),
    "spending_doubled": Row(
        lambda r: "What a question costs has at least doubled: " + ", and ".join(map(moved, r["movements"])),
        "Check that this is meant. To block it, set max_rise under limits.",
    ),
    # What a pass means
    "no_baseline": Row(clauses.no_baseline),
    "no_change": Row("No score changed on the {total:questions} compared with main"),
    "no_regression": Row("No score got worse by more than chance on the {total:questions} compared with main"),
    "too_few_cases": Row(
        "Some scores changed, but with {total:questions} a drop cannot be told from chance", "Add more questions."
    ),
    "wording": Row(clauses.wording_moved),
    "improved": Row(clauses.improved),
    # How a change loosens the gate
    "setting_relaxed": Row(clauses.setting_relaxed),
    "reruns_turned_off": Row("gate.trials was lowered from auto to 1, so no rerun confirms a change"),
    "weights_empty_overall": Row("The new weights leave nothing in overall"),
    "weights_lift_overall": Row(
        lambda f: "The new weights lift overall from " + " to ".join(figures(f["before"], f["after"]))
    ),
    "weights_hide_drop": Row("The new weights hide some of a drop of {drop:.2f} in overall"),
    "metric_removed": Row(lambda f: f"The metric {f['metric']} was removed" + ", and its limit" * f["had_limit"]),
    "metric_redefined": Row("The definition of {metric} changed ({options:list})"),
    "evaluator_edited": Row("The evaluator of {metric} ({function}) was edited, or a module that it imports"),
    "no_longer_critical": Row("`critical` was removed from {cases:list}"),
    "no_longer_named": Row("The spec no longer names {metrics:list}, so a change of wording alone cannot fail there"),
    "hard_rule_dropped": Row("{rule} was removed or relaxed for {cases:questions}: {cases:list}"),
    "cases_edited": Row(clauses.cases_edited),
    "override_added": Row(clauses.override_added),
    "override_removed": Row("The override that set {metric} to {value:threshold} for {case} was removed"),
    "watch_added": Row(
        lambda f: f"`watch` is new: a change outside {', '.join(f['patterns'])} will pass without a run"
    ),
    "watch_narrowed": Row(
        lambda f: f"`watch` no longer names {', '.join(f['lost'])}: changes there pass without a run"
    ),
    # What is wrong with an answer. These are clauses, which the explanations below take in
    "declines": Row(
        lambda f: "the answer is now empty" if f["empty"] else "the app now declines to answer",
        lambda f: (
            "The answers are empty, so look at the token limit and at how the model's reply is read."
            if f["empty"]
            else "Check that the passages still reach the prompt, and how readily it tells the model to decline."
        ),
    ),
    "answers_unanswerable": Row("the app now answers a question that it should decline", _SAY_WHEN_UNSURE),
    "guesses": Row("the app now gives a wrong answer where main declined", _SAY_WHEN_UNSURE),
    "lacks_facts": Row(
        lambda f: f"the answer {clauses.lacks_facts(f['facts']) if f['facts'] else 'lacks a required fact'}",
        "Look at what the prompt says on length and completeness, and at the token limit.",
    ),
    "fails_check": Row(lambda f: f"the answer {clauses.failed_check(f)}", _CHECK_PROMPT),
    "unsupported_claim": Row(
        lambda f: "the answer has a new unsupported claim" + (f": {quoted(f['claim'])}" if f["claim"] else ""),
        "Tell the model to answer only from the retrieved passages, and look at what changed in its prompt.",
    ),
    "unknown_source": Row(
        "the answer cites {name:quoted}, which was not retrieved",
        "Check that the prompt shows each passage under the name by which it is to be cited.",
    ),
    "wrong_source": Row(
        "the source that it cites does not say {sentence:quoted}",
        "Check that the passages are numbered in the prompt as the app returns them.",
    ),
    "missing_source": Row(
        "the answer cites no source for {sentence:quoted}",
        "Look at how the prompt asks for sources, and at whatever tidies the answer.",
    ),
    "cut_short": Row(
        lambda f: f"the answer is cut short, from {wording.count(f['words_before'], 'word')} to {f['words_after']}",
        "Look at the token limit, the stop sequences and whatever trims the answer.",
    ),
    "disagrees_with_reference": Row("the answer no longer agrees with the reference", _CHECK_PROMPT),
    "answer_scores_fell": Row("the new answer scores worse on {metrics:list}", _CHECK_PROMPT),
    "answer_changed": Row("the answer changed with it", _CHECK_PROMPT),
    # Why one case got worse
    "app_failed": Row(
        "The app failed: {error:quoted}",
        "Mend the app's error first, since a question with no answer counts as the worst score.",
    ),
    "judge_failed": Row(
        "The judge could not score this answer",
        "Scoring failed, not the app. Check the judge's key, quota and address, or your evaluator.",
    ),
    "scored_differently": Row(lambda f: f"The same {_SAME[f['same']]} scored differently"),
    "answer_got_worse": Row(_answer_got_worse),
    "passages_changed": Row(
        _with_fault("The retrieved passages changed"),
        "Compare the passages of both sides in the report, then look at the chunking and top-k.",
    ),
    "passage_slipped": Row(
        _with_fault("The passage that answers this slipped from rank {rank_before} to rank {rank_after}"),
        _CHECK_RANKING,
    ),
    "passage_scores_fell": Row(
        _with_fault("The retrieved passages changed and score worse on {metrics:list}"), _CHECK_RANKING
    ),
    "passage_edited": Row(
        clauses.passage_edited,
        "If the new text is right, update these questions' references. If not, restore the document.",
    ),
    "quote_left": Row(
        lambda f: (
            "The quote that answers this is no longer in the documents"
            + (f". It was in {listed(f['pages'])}" if f["pages"] else "")
        ),
        "If the new text is right, update or remove these questions. If not, restore the document.",
    ),
    "nothing_retrieved": Row(
        "Nothing is retrieved any more",
        "Check that the index is filled, and that no filter or threshold shuts everything out.",
    ),
    "passage_lost": Row(
        lambda f: (
            "The passage that answered this"
            + (f" ({listed(f['ids'])})" if f["ids"] else "")
            + " is no longer retrieved"
        ),
        "Look at what changed in the embeddings, the index, the query or top-k.",
    ),
    "evidence_lost": Row(clauses.evidence_lost, _CHECK_CHUNKS),
    "part_of_source_lost": Row(
        "The right source is still retrieved, but no longer the part of it that holds the answer", _CHECK_CHUNKS
    ),
    "coverage_fell": Row("The passages now cover {after:.0%} of the reference, down from {before:.0%}", _CHECK_CHUNKS),
    # The evidence for the cause of a whole run
    "cause_unclear": Row("The worse questions do not show whether retrieval or generation is at fault"),
    "mostly_errors": Row(lambda f: f"{clauses.share_of_worse(f, 'errored')} ended in an error"),
    "poorer_passages": Row(clauses.poorer_passages),
    "poorer_answers": Row(lambda f: f"{clauses.share_of_worse(f)} got a poorer answer from passages as good as before"),
    "poorer_passages_and_answers": Row(clauses.poorer_passages_and_answers),
    "corpus_changed": Row(_corpus_changed),
    "quotes_left": Row(clauses.quotes_left),
    # Advice that rests on no comparison
    "leak": Row(
        "", "Check that the search filters by the user's rights, and that no cache or fallback goes around it."
    ),
    "follow_ups": Row("", "Only follow-up questions suffer, so check that the search still sees the conversation."),
    "low_precision": Row("Retrieval ranks useless contexts above useful ones", "Try a reranker, or tighter chunks."),
    "low_recall": Row(
        "Retrieval misses what the answer needs", "Try a larger top-k, hybrid search, or better embeddings."
    ),
    "unfaithful": Row(
        "Answers make claims that the contexts do not support",
        "Demand stricter grounding in the prompt, or add a verification step.",
    ),
    "irrelevant": Row(
        "Answers stray from the question", "Constrain the prompt to the question, or work on query understanding."
    ),
    "incorrect": Row("Answers differ from the reference", "Check retrieval first, then the generation prompt."),
}
