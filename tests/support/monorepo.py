"""A team whose app lies in a subfolder, and its spec and origin as a laptop, main and a pull request see them."""

from gate.spec import load_spec
from gate.storage.baselines import Baselines
from gate.storage.change import Origin
from gate.storage.git import find_checkout
from tests.support.baselines import BRANCH, Team
from tests.support.git import ENV

SPEC = "bot/ragate.yml"
FILE = "bot/default.baseline.json"
PLAIN = "dataset: cases.jsonl\ntarget: {python: 'app.main:answer'}\n"
ON_BRANCH = f"{PLAIN}baseline: {{branch: {BRANCH}}}\n"
IN_FILE = f"{PLAIN}baseline: {{file: default.baseline.json}}\n"
IN_FOLDER = f"{PLAIN}baseline: {{dir: runs}}\n"
FILES = {SPEC: PLAIN, "bot/cases.jsonl": '{"question": "When?"}\n', "bot/app/main.py": "TOP_K = 4\n"}


def create_team(folder):
    team = Team.create(folder)
    team.clone.commit(FILES)
    return team


def on_laptop(clone):
    spec = load_spec(clone.path / SPEC)
    return spec, Origin.of(find_checkout(spec.folder, ENV))


def in_ci(team, ref, base):
    runner = team.checkout(ref)
    return load_spec(runner.path / SPEC), Origin(team.remote, base, "main", runner.path)


def in_pull_request(team, files):
    return in_ci(team, "refs/pull/1/merge", team.clone.open_pull_request(1, files).base)


def find(spec, origin, **options):
    with Baselines(spec, origin, ENV, **options) as baselines:
        return baselines.find()


def history(spec, origin):
    with Baselines(spec, origin, ENV) as baselines:
        return baselines.history()
