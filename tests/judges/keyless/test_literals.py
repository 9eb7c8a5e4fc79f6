import pytest

from tests.judges.keyless.verdicts import wrongly_judged


@pytest.mark.parametrize(
    ("value", "same", "other"),
    [
        ("berths@moor.example", ["Berths@moor.example"], ["sales@moor.example", "berths@dock.example"]),
        ("/etc/moor/berths.yaml", ["`/etc/moor/berths.yaml`"], ["/var/moor/berths.yaml", "/etc/moor/berths.json"]),
        ("`kiosk.shutdown(wait=True)`", ["`kiosk.shutdown(wait = True)`"], ["`kiosk.destroy(wait=True)`"]),
        ("`audit: true`", ["`audit = true`"], ["`audit: false`"]),
        ("`pip install moor-client`", ["`pip install moor-client`"], ["`npm install moor-client`"]),
        ("single sign-on", ["SSO"], ["TLS"]),
        ("two-factor authentication", ["2FA"], ["TLS"]),
        ("approval from HR", ["approval from human resources"], []),
    ],
)
def test_an_address_a_call_or_a_short_form_names_one_thing(examiner, value, same, other):
    frame = "For a new berth, use {}."
    assert wrongly_judged(examiner, "What do I use for a new berth?", frame, value, same, other) == []
