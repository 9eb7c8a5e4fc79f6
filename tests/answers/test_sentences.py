import pytest

from gate.answers.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("It sails at dawn. It docks at 9.", ["It sails at dawn.", "It docks at 9."]),
        (
            "Dr. J. Moe paid 3.50 for berth No. 4. Then he left.",
            ["Dr. J. Moe paid 3.50 for berth No. 4.", "Then he left."],
        ),
        ("1. Book\n2) Board\n- **Sail** away\n## Notes", ["Book", "Board", "Sail away", "Notes"]),
        ("Tickets can be\nrefunded at the desk.", ["Tickets can be refunded at the desk."]),
        ("It sails daily [1][2, 3]. It is slow (Source 4).", ["It sails daily.", "It is slow."]),
        ("It sails daily.[12] See [the map](http://127.0.0.1/9) [fares.md].", ["It sails daily.", "See the map."]),
        ("It sails at dawn.Boarding is earlier.", ["It sails at dawn.", "Boarding is earlier."]),
        ("船は朝に出ます。切符は三千円です。", ["船は朝に出ます。", "切符は三千円です。"]),
        ("\x1b[32m<b>Soup &amp; bread</b>\x1b[0m&nbsp;", ["Soup & bread"]),
        ("It opens at 9 a.m. The U.S. Navy built it.", ["It opens at 9 a.m.", "The U.S. Navy built it."]),
        ("See art. 5 first. Él llegó. ¿Cuándo?", ["See art. 5 first.", "Él llegó.", "¿Cuándo?"]),
        ("| Mon. | No. Closed |\n|---|---|", ["| Mon. | No. Closed |"]),
        ("Run:\n```\nrm *.tmp a[1]. Done\n```", ["Run:", "rm *.tmp a[1]. Done"]),
        ("नाव सुबह जाती है। टिकट सस्ता है।", ["नाव सुबह जाती है।", "टिकट सस्ता है।"]),
        ("It sails daily. 😊🎉", ["It sails daily."]),
        ("Sie fährt ab 2. Mai im 1. Takt. Dann ruht sie.", ["Sie fährt ab 2. Mai im 1. Takt.", "Dann ruht sie."]),
        ("I am 30. Tickets cost less.", ["I am 30.", "Tickets cost less."]),
        (
            "Documents 1-2 say so. Send the documents 2-3 days ahead.",
            ["Documents say so.", "Send the documents 2-3 days ahead."],
        ),
        ("It has few berths (7).", ["It has few berths (7)."]),
        ("45.", ["45."]),
        ("45. That is the fare.", ["45.", "That is the fare."]),
        (" \n---\n", []),
    ],
)
def test_splitting(text, sentences):
    assert list(split_sentences(text)) == sentences


def test_a_long_run_of_words_is_cut_into_parts_and_none_is_lost():
    words = [f"w{number}" for number in range(500)]
    parts = split_sentences(" ".join(words))
    assert max(len(part.split()) for part in parts) <= 80
    assert " ".join(parts).split() == words
