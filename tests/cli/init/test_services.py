"""`ragate init` on real FastAPI and Flask services: the spec that it writes must start each one and get an answer."""

import pytest

from tests.support.starter import ANSWER, CASES, assert_app_answers, ragate_step

REPLY = "{'answer': 'Forty metres.' if 'far' in asked else 'What?'}"

NESTED_ROUTERS = {
    "backend/requirements.txt": "fastapi\nuvicorn\n",
    "backend/app/main.py": """
from app.launcher import build
server = build("Helpdesk")
""",
    "backend/app/launcher.py": """
from fastapi import FastAPI
from app.api import make_router
from app.config import settings
def build(title):
    service = FastAPI(title=title)
    service.include_router(make_router(), prefix=f"{settings.API_ROOT}/v2")
    return service
""",
    "backend/app/config.py": "class Settings:\n    API_ROOT: str = '/api'\nsettings = Settings()",
    "backend/app/api/__init__.py": """
from fastapi import APIRouter
from . import talk
def make_router():
    router = APIRouter()
    router.include_router(router=talk.router)
    return router
""",
    "backend/app/models.py": """
from pydantic import BaseModel, Field
class Session(BaseModel):
    session_id: str
class Turn(Session):
    message: str = Field(..., min_length=1)
    top_k: int
    language: str = "en"
""",
    "backend/app/api/talk.py": f"""
from fastapi import APIRouter, Depends
from ..models import Turn
router = APIRouter(prefix="/chat")
@router.post("/stream")
def chat_stream(turn: Turn): ...
@router.post("/search")
def search(query: str): ...
@router.post("")
async def chat(turn: Turn, user: str = Depends(lambda: "me")):
    asked = turn.message
    return {REPLY}
""",
}
FACTORY_WITH_GET = {
    "src/bot/web.py": f"""
from fastapi import FastAPI
def create_app():
    app = FastAPI()
    @app.get("/spaces/{{space}}/ask")
    def ask(space: int, q: str, k: int = 3):
        asked = q
        return {REPLY}
    return app
"""
}
BLUEPRINT = {
    "shop.py": "from shop import create_app\napp = create_app()",
    "shop/__init__.py": """
from flask import Flask
def create_app():
    app = Flask(__name__)
    from .views import views
    app.register_blueprint(views, url_prefix="/api")
    return app
""",
    "shop/views.py": f"""
from flask import Blueprint, request
views = Blueprint("views", __name__, url_prefix="/unused")
@views.route("/feedback", methods=["POST"])
def feedback():
    return request.json["text"]
@views.route("/question", methods=["POST"])
def handle():
    data = request.get_json()
    asked = data.get("user_query")
    return {REPLY}
""",
}
OTHER_NAMES = {
    "main.py": f"""
from fastapi import APIRouter, FastAPI
from pydantic import BaseModel, Field
class Turn(BaseModel):
    frage: str = Field(alias="dieFrage")
    files: list[str]
talk = APIRouter(prefix="/v1")
@talk.post("/tasks")
def add_task(turn: Turn): ...
@talk.post("/chat")
def chat(turn: Turn):
    asked = turn.frage
    return {REPLY}
app = FastAPI()
for router in [talk]:
    app.include_router(router)
"""
}
FORM = {
    "server.py": f"""
from flask import Flask, jsonify, request
web = Flask(__name__)
@web.post("/get")
def chat():
    asked = request.form["msg"]
    if not asked:
        return jsonify(message="Ask something."), 400
    return jsonify({{"bot_reply": {REPLY}["answer"], "ok": True}})
if __name__ == "__main__":
    web.run()
"""
}


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (NESTED_ROUTERS, "/api/v2/chat"),
        (FACTORY_WITH_GET, "/spaces/1/ask?q={{question}}"),
        (BLUEPRINT, "/api/question"),
        (FORM, "/get"),
        (OTHER_NAMES, "/v1/chat"),
    ],
    ids=["nested routers", "factory with GET", "blueprint", "form", "other names, mounted in a loop"],
)
def test_the_spec_starts_the_service_and_gets_an_answer(init, files, path):
    _, spec = init(files | {"cases.csv": CASES})

    assert spec.target.http.url.endswith(path)
    assert_app_answers()


def test_the_workflow_installs_the_service_and_a_made_up_value_is_pointed_out(init):
    said, spec = init(NESTED_ROUTERS | {"backend/app/rag.py": ANSWER})

    assert spec.target.http.body == {"message": "{{question}}", "session_id": "{{conversation_id}}", "top_k": 1}
    assert "Check what `target.http` sends for top_k" in said
    assert "or app.rag:answer in backend" in said
    assert ragate_step()["with"] == {"requirements": "backend/requirements.txt"}


def test_what_only_the_running_service_knows_is_pointed_out(init):
    service = """
app = FastAPI()
router = APIRouter()
app.include_router(router, prefix=config.root)
class Ask(BaseModel):
    question: str
    api_key: str
@router.post("/ask")
def ask(body: Ask, user=Depends(get_current_user)): ...
"""
    said, spec = init({"main.py": service})
    assert "sends for api_key, the start of the path, the credentials" in said
    assert (spec.target.http.body["api_key"], "API_KEY" in ragate_step()["env"]) == ("${API_KEY}", True)


def test_a_route_that_renders_a_page_gives_way_to_the_function_behind_it(init):
    page = """
app = Flask(__name__)
@app.route("/chat", methods=["GET", "POST"])
def chat():
    return render_template("chat.html", reply=answer(request.form["question"]))
"""
    said, spec = init({"app.py": ANSWER + page})
    assert (spec.target.python, "Passed over POST /chat" in said) == ("app:answer", True)
