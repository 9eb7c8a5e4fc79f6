import pytest

from gate.judges.language import has_foreign, looks_foreign
from gate.metrics.requests import GroundingRequest, ReferenceRequest


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Wie viele Passagiere haben auf der Fähre Platz?", True),
        ("¿Cuánto cuesta el billete para los niños?", True),
        ("Les chiens ne sont pas admis dans les cabines.", True),
        ("船は朝に出ます。", True),
        ("Паром отходит утром.", True),
        ("Lautta lähtee satamasta joka aamu kello seitsemän.", True),
        ("Phà rời bến vào mỗi buổi sáng.", True),
        ("Pass `max_depth=None` to config.load_all() or set RETRY_LIMIT in /etc/moor/conf.yaml", False),
        ("Adult fare 45 euros, child fare 20 euros, bicycles free", False),
        ("Who designed the Estadio de la Paz in Los Angeles?", False),
        ("Leonardo da Vinci", False),
        ("The Greek word λόγος means reason.", False),
        ("308", False),
    ],
)
def test_language(text, foreign):
    assert looks_foreign(text) is foreign


@pytest.mark.parametrize(("references", "foreign"), [(("Tolstoy", "Толстой"), False), (("Толстой",), True)])
def test_a_name_in_its_own_script_beside_the_english_one_is_no_other_language(references, foreign):
    assert has_foreign(ReferenceRequest(question="Who wrote it?", references=references, answer="Tolstoy")) is foreign


@pytest.mark.parametrize(
    ("question", "context", "answer"),
    [
        ("Ist das Deck überdacht?", "Das Deck ist überdacht.", "Das Deck ist nicht überdacht."),
        ("Is the deck covered?", "Das obere Deck ist seit dem Umbau ganz überdacht.", "It is covered."),
        ("Is the deck covered?", "The deck is covered.", "La cubierta está techada desde la última reforma."),
    ],
)
def test_short_texts_show_their_language_together_and_one_foreign_part_is_enough(question, context, answer):
    assert has_foreign(GroundingRequest(question=question, contexts=(context,), answer=answer))
