"""Which function or chain `ragate init` takes for the app."""

from pathlib import Path

import pytest

from tests.support.cli import ragate
from tests.support.starter import ANSWER, CASES, assert_app_answers, ragate_step

ADAPTER = "ragate_adapter:answer"


@pytest.mark.parametrize(
    ("source", "name", "concurrency"),
    [
        ("def retrieve(question): ...\nasync def ask(question, k=3): ...\ndef main(): ...", "ask", 8),
        ("docs = create_stuff_documents_chain(llm, p)\nrag = create_retrieval_chain(r, docs)", "rag", 8),
        ("qa: Chain = RetrievalQA.from_chain_type(llm)", "qa", 8),
        ("pattern = re.compile('a')\ngraph = builder.compile()", "graph", 8),
        ("engine = create_engine(url)\nasker = index.as_query_engine()", "asker", 8),
        ("try:\n    agent = FunctionAgent(tools=tools)\nexcept OSError:\n    agent = None", "agent", 8),
        ("flags = A | B\nchain = prompt | llm", "chain", 8),
        ("def bot(question):\n return {'answer': 1, 'documents': 2}\nchain = create_retrieval_chain(r, d)", "bot", 1),
    ],
)
def test_the_likeliest_candidate(init, source, name, concurrency):
    target = init({"app/rag.py": source})[1].target
    assert (target.python, target.concurrency) == (f"app.rag:{name}", concurrency)


def test_tests_environments_and_broken_files_are_not_the_app(init):
    function = "def answer(question): ..."
    files = dict.fromkeys(["tests/fake.py", ".hidden/a.py", "env/lib/a.py", "node_modules/a.py"], function)
    files |= {"env/pyvenv.cfg": "", "web.py": f"@app.post('/ask')\n{function}", "old.py": "print 'hi'"}
    assert init(files)[1].target.python == ADAPTER


def test_a_file_that_cannot_be_imported_by_name_is_given_by_path(init):
    assert init({"my-bot/rag.py": "def answer(question): ..."})[1].target.python == "my-bot/rag.py:answer"


def test_the_other_candidates_are_listed(init):
    assert "App: one:answer\n  or two:answer\n" in init({"one.py": ANSWER, "two.py": ANSWER})[0]


def test_of_equals_the_one_that_wraps_the_other_is_taken(init):
    assert init({"one.py": ANSWER, "two.py": f"import one\n{ANSWER}"})[1].target.python == "two:answer"


def test_without_an_app_it_writes_an_adapter_that_names_what_it_passed_over(init):
    service = "class Helpdesk:\n    def __init__(self, settings): ...\n    def ask(self, question, tenant): ..."
    said, spec = init({"service.py": service, "cases.csv": CASES})
    assert (spec.target.python, "fill in ragate_adapter.py" in said) == (ADAPTER, True)
    assert "# service:Helpdesk().ask: it needs settings, tenant" in Path("ragate_adapter.py").read_text()
    assert "call your app in ragate_adapter.py" in ragate("validate", exits=2)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("src/desk.py", "class Helpdesk:\n    def ask(self, question, k=2):\n        return 'Forty metres.'"),
        (
            "lib/bot.py",
            "import words\nopen('cases.csv')\n"
            "class Reply:\n    def __or__(self, other): return lambda question: words.FAR\n"
            "def load_chain(model='small'):\n    chain = Reply() | model\n    return chain",
        ),
    ],
    ids=["a class", "a factory outside the working folder"],
)
def test_an_app_that_no_variable_holds_gets_an_adapter_that_builds_it(init, path, source):
    said, spec = init({path: source, "lib/words.py": "FAR = 'Forty metres.'", "cases.csv": CASES})
    assert (spec.target.python, "fill in" in said) == (ADAPTER, False)
    assert_app_answers()


def test_a_streamlit_script_is_the_app_unless_a_plain_module_is(init):
    script = """
import streamlit as st
st.title("Ask the handbook")
if "engine" not in st.session_state:
    st.session_state.engine = index.as_chat_engine()
if st.file_uploader("More pages"):
    chain = create_retrieval_chain(retriever, writer)
"""
    said, spec = init({"page.py": script})
    assert (spec.target.python, "page:chain" in said) == ("page:st.session_state.engine", False)
    Path("ragate.yml").unlink()
    assert init({"rag.py": "def ask(question): ..."})[1].target.python == "rag:ask"


@pytest.mark.parametrize(
    "work",
    [
        "results = client.evaluate(answer, data='set')",
        "def main():\n    print(evaluate(answer))\nasyncio.run(main())",
        "from harness import report",
        "for row in csv.DictReader(open('cases.csv')):\n    print(answer(row['question']))",
        "said = [answer(row['question']) for row in rows]",
        "while True:\n    print(answer(input('> ')))",
        "gr.ChatInterface(answer).launch()",
    ],
)
def test_a_module_that_starts_work_on_import_is_passed_over(init, work):
    files = {"a.py": f"{ANSWER}{work}", "harness.py": "report = run_evaluation()", "bot.py": "def ask(question): ..."}
    said, spec = init(files)

    assert spec.target.python == "bot:ask"
    assert "Passed over a:answer: " in said


def test_the_guard_that_it_proposes_makes_the_module_usable(init):
    said, spec = init({"rag.py": f"{ANSWER}evaluate(answer)\n", "cases.csv": CASES})
    assert spec.target.python == ADAPTER
    assert 'rag.py line 3 calls evaluate() on import. Put that under `if __name__ == "__main__":`' in said

    Path("ragate.yml").unlink()
    said, spec = init({"rag.py": f'{ANSWER}if __name__ == "__main__":\n    evaluate(answer)\n'})
    assert "Passed over" not in said
    assert_app_answers()


@pytest.mark.parametrize(
    "source",
    [
        "def build_graph():\n    builder = StateGraph(State)\n    return builder\ngraph = build_graph()",
        "def build_chain():\n    return chain, retriever\nchain = build_chain()",
        "async def make_agent():\n    return create_agent(llm)\nagent = make_agent()",
        "engine = create_async_engine(url)",
        "doc_chain = create_stuff_documents_chain(llm, prompt)",
        "class rag_engine:\n    def index(self, files): ...\nrag = rag_engine()",
        "def answer(question, *, store): ...",
        "class VectorStore:\n    def query(self, query): ...\nrag = VectorStore()",
        "def answer(query: QueryRequest): ...",
        "def ask(question):\n    print(chain.invoke(question))",
        "def get_chain(api_key):\n    return create_retrieval_chain(r, d)",
    ],
)
def test_what_ragate_could_not_call_is_not_chosen(init, source):
    assert "fill in ragate_adapter.py" in init({"app.py": source})[0]


def test_an_instance_of_the_projects_own_class_is_named_by_its_method(init):
    pipeline = "class Pipeline:\n    def retrieve(self, query): ...\n    def ask(self, query): return 'Forty metres.'"
    app = "from core import Pipeline\ndef get_engine():\n    return Pipeline()\nengine = get_engine()"

    assert init({"core.py": pipeline, "app.py": app, "cases.csv": CASES})[1].target.python == "app:engine.ask"
    assert_app_answers()


@pytest.mark.parametrize(
    ("files", "target", "cwd"),
    [
        ({"backend/app/rag.py": "from app.config import K", "backend/app/config.py": "K = 3"}, "app.rag", "backend"),
        ({"backend/rag.py": "import store", "backend/store.py": ""}, "rag", "backend"),
        ({"api/rag.py": "open('faq.dat')", "api/faq.dat": "", "api/requirements.txt": ""}, "rag", "api"),
        ({"api/src/bot/rag.py": "from . import db", "api/src/bot/db.py": "", "api/setup.py": ""}, "bot.rag", "api"),
        ({"backend/rag.py": "from backend import db", "backend/db.py": "", "backend/Pipfile": ""}, "backend.rag", None),
        ({"src/rag.py": "import db", "src/db.py": "", "src/requirements.txt": ""}, "rag", "src"),
        ({"lib/rag.py": "import db\nopen('data/a.dat')", "lib/db.py": "", "data/a.dat": ""}, "lib/rag.py", None),
    ],
)
def test_an_app_in_a_folder_runs_where_its_imports_and_files_are_found(init, files, target, cwd):
    files = {name: f"{text}\n{ANSWER}" if name.endswith("rag.py") else text for name, text in files.items()}
    _, spec = init(files | {"evals/cases.csv": CASES})

    assert (spec.target.python, spec.target.cwd) == (f"{target}:answer", cwd)
    assert_app_answers()


def test_the_workflow_installs_the_apps_own_requirements(init):
    init({"backend/app/rag.py": ANSWER, "backend/requirements.txt": "faiss-cpu", "requirements.txt": "mkdocs"})

    assert ragate_step()["with"] == {"requirements": "backend/requirements.txt"}
