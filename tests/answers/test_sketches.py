from statistics import fmean

import pytest

from gate.answers.observing import sketch_words, word_distance


def test_case_order_and_markdown_make_no_distance():
    assert word_distance(sketch_words("It sails at noon.", "q"), sketch_words("- At **NOON** it sails", "q")) == 0
    assert word_distance(sketch_words("", "q"), sketch_words("…", "q")) == 0


@pytest.mark.parametrize(("shared", "share"), [(18, 4 / 22), (10, 20 / 30), (0, 1)])
def test_the_mean_distance_is_the_share_of_words_that_differ(shared, share):
    def sketch(case, first):
        return sketch_words(" ".join(f"w{number}" for number in range(first, first + 20)), f"q{case}")

    distances = [word_distance(sketch(case, 0), sketch(case, 20 - shared)) for case in range(100)]
    assert fmean(distances) == pytest.approx(share, abs=0.05)
