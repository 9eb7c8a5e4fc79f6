"""Agents of the real LangChain, LangGraph, LlamaIndex and Haystack: their answers, contexts, tool calls and tokens."""

import threading
from typing import TypedDict

import haystack
import pytest
from haystack.components.agents import Agent
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.dataclasses import ChatMessage, ToolCall
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.tools import ComponentTool
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, TodoListMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from llama_index import core as llama
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.llms import CompletionResponse, CustomLLM, LLMMetadata
from llama_index.core.llms.callbacks import llm_completion_callback
from llama_index.core.tools import FunctionTool, QueryEngineTool, RetrieverTool
from llama_index.core.workflow import StartEvent, StopEvent, Workflow, step
from pydantic import BaseModel

from gate.answers.replies import ReplyError
from gate.errors import CaseError
from tests.support.agents import MODEL, ScriptedModel, scripted_llamaindex_model
from tests.support.frameworks import QUESTION, ask, chat
from tests.support.targets import calls, contexts, tokens

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # LlamaIndex's own use of pydantic

PASSAGE = "The ferry leaves at nine."
FOUND = [("ferry.md", PASSAGE)]
INVENTED = "The ferry leaves at midnight from the old pier."
SEARCH = ("search", {"query": "ferry"})
ASKED = {"messages": [("user", QUESTION)]}
THREAD = {"configurable": {"thread_id": "1"}}

store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
store.add_documents([Document(PASSAGE, metadata={"source": "ferry.md"})])


@tool
def search(query: str):
    """Searches the timetable."""
    return [{"id": "ferry.md", "text": PASSAGE}]


def agent(*script, tools=(search,), **options):
    return create_agent(ScriptedModel(script=list(script or (SEARCH, "At nine."))), list(tools), **options)


def nested(inner):
    return StateGraph(MessagesState).add_node("helper", inner).add_edge(START, "helper").compile()


async def events(graph, **options):
    async for event in graph.astream_events(ASKED, version="v2", **options):
        yield event


WAYS_TO_CALL = {
    "invoke": lambda graph: graph.invoke(ASKED, THREAD),
    "invoke v2": lambda graph: graph.invoke(ASKED, THREAD, version="v2"),
    "messages alone": lambda graph: graph.invoke(ASKED, THREAD)["messages"],
    "stream": lambda graph: graph.stream(ASKED, THREAD),
    "stream v2": lambda graph: graph.stream(ASKED, THREAD, version="v2"),
    "values v2": lambda graph: graph.stream(ASKED, THREAD, stream_mode="values", version="v2"),
    "tokens": lambda graph: graph.stream(ASKED, THREAD, stream_mode="messages"),
    "every mode": lambda graph: graph.stream(ASKED, THREAD, stream_mode=["values", "updates", "messages", "debug"]),
    "subgraphs": lambda graph: nested(graph).stream(ASKED, THREAD, subgraphs=True),
    "subgraphs' modes": lambda graph: nested(graph).stream(ASKED, subgraphs=True, stream_mode=["values", "messages"]),
    "events": lambda graph: events(graph, config=THREAD),
    "some events": lambda graph: events(graph, config=THREAD, include_types=["chat_model", "tool"]),
}


@pytest.mark.parametrize("with_callbacks", [True, False], ids=["python", "as over http"])
@pytest.mark.parametrize("way", WAYS_TO_CALL)
def test_every_way_to_call_an_agent_gives_the_same_answer(way, with_callbacks):
    graph = agent(SEARCH, ("search", {"query": "pier"}), "At nine.")
    answer = ask(lambda question: WAYS_TO_CALL[way](graph), with_callbacks=with_callbacks)
    assert (answer.text, contexts(answer)) == ("At nine.", FOUND * 2)
    assert calls(answer) == [SEARCH, ("search", {"query": "pier"})]
    assert (tokens(answer), {used.model for used in answer.usage}) == (330, {MODEL})


@pytest.mark.parametrize("way", [way for way in WAYS_TO_CALL if "sub" not in way and way != "some events"])
def test_an_agent_that_waits_for_approval_has_not_answered(way):
    graph = agent(middleware=[HumanInTheLoopMiddleware({"search": True})], checkpointer=InMemorySaver())
    with pytest.raises(ReplyError, match="before it answered") as caught:
        ask(lambda question: WAYS_TO_CALL[way](graph))
    assert calls(caught.value.done) == [SEARCH]


def test_an_agent_inside_a_function_that_returns_only_text_shows_its_calls_and_tokens():
    def in_own_thread(question):
        results = []
        thread = threading.Thread(target=lambda: results.append(agent().invoke(ASKED)))
        thread.start()
        thread.join()
        return results[0]["messages"][-1].text

    for app in (lambda question: agent().invoke(ASKED)["messages"][-1].text, in_own_thread):
        answer = ask(app)
        assert (answer.text, answer.contexts, calls(answer), tokens(answer)) == ("At nine.", None, [SEARCH], 220)


def test_calls_that_overlap_keep_their_own_tools_even_if_the_framework_is_imported_late(apps):
    source = """
        import asyncio
        async def answer(question):
            from langchain_core.tools import tool
            @tool(question, description="Waits.")
            async def wait(seconds: float): await asyncio.sleep(seconds)
            await wait.ainvoke({"seconds": 0.01})
            if question == "c":
                raise ValueError("too late")
            await wait.ainvoke({"seconds": 0})
            return "Done."
        """
    answers = apps.python(source, *"abcd")
    assert ["".join(name for name, _ in calls(answer)) for answer in answers] == ["aa", "bb", "c", "dd"]
    assert "too late" in answers[2].error


class Reply(BaseModel):
    answer: str
    context: str


@pytest.mark.parametrize("way", ["invoke", "messages alone", "stream", "tokens", "events"])
def test_a_structured_answer_is_neither_a_context_nor_a_tool_call(way):
    graph = agent(SEARCH, ("Reply", {"answer": "Ten", "context": "Ten"}), response_format=ToolStrategy(Reply))
    answer = ask(lambda question: WAYS_TO_CALL[way](graph))
    assert (answer.text, contexts(answer), calls(answer)) == ("Ten", FOUND, [SEARCH])


def test_a_structured_answer_in_its_other_forms():
    given = {"answer": INVENTED, "context": INVENTED}
    reworded = agent(SEARCH, ("Reply", given), response_format=ToolStrategy(Reply, tool_message_content="Saved."))
    as_json = agent(SEARCH, Reply(**given).model_dump_json(), response_format=ProviderStrategy(Reply))
    for answer in (ask(reworded), ask(as_json), ask(reworded, answer="structured_response.answer")):
        assert (answer.text, contexts(answer), calls(answer)) == (INVENTED, FOUND, [SEARCH])


def test_a_structured_answer_with_no_telling_name_must_be_pointed_at():
    class Trip(BaseModel):
        time: str
        pier: str

    graph = agent(("Trip", {"time": "nine", "pier": "old"}), response_format=ToolStrategy(Trip))
    with pytest.raises(CaseError, match=r'"structured_response" is a mapping with the keys time, pier.*target\.answer'):
        ask(graph)
    assert contexts(ask(graph, answer="structured_response.time")) == []


def test_a_to_do_list_is_no_context():
    plan = ("write_todos", {"todos": [{"content": "Say ten", "status": "pending"}]})
    answer = ask(agent(plan, SEARCH, "Ten.", middleware=[TodoListMiddleware()]))
    assert (contexts(answer), calls(answer)) == (FOUND, [plan, SEARCH])


def test_what_a_model_wrote_inside_a_tool_gives_way_to_what_that_model_was_given():
    @tool
    def ask_the_timetable(query: str):
        """Answers from the timetable."""
        store.as_retriever().invoke(query)
        return ScriptedModel(script=[INVENTED]).invoke(query).text

    @tool
    def ask_a_colleague(query: str):
        """Hands the question to another agent."""
        return "They say: " + agent(SEARCH, INVENTED).invoke(ASKED)["messages"][-1].text

    answer = ask(agent(("ask_the_timetable", {"query": "ferry"}), INVENTED, tools=[ask_the_timetable]))
    assert (contexts(answer), tokens(answer)) == (FOUND, 330)
    answer = ask(agent(("ask_a_colleague", {"query": "ferry"}), INVENTED, tools=[ask_a_colleague]))
    assert contexts(answer) == FOUND
    assert [name for name, _ in calls(answer)] == ["ask_a_colleague", "search"]


def test_a_chains_events_give_its_output_and_its_retrievers_documents():
    model = ScriptedModel(script=["At nine."])
    chain = store.as_retriever() | RunnableLambda(lambda found: found[0].page_content) | model | StrOutputParser()
    answer = ask(lambda question: chain.astream_events(question, version="v2"), with_callbacks=False)
    assert (answer.text, contexts(answer), tokens(answer)) == ("At nine.", FOUND, 110)


class State(TypedDict):
    question: str
    documents: list
    answer: str


@pytest.mark.parametrize("mode", ["updates", "values"])
def test_a_graph_without_messages_gives_its_last_state(mode):
    nodes = {
        "retrieve": lambda state: {"documents": store.similarity_search("ferry")},
        "draft": lambda state: {"answer": "At ten."},
        "log": lambda state: None,
        "check": lambda state: {"answer": "At nine."},
    }
    graph = StateGraph(State).add_sequence(list(nodes.items())).add_edge(START, "retrieve").compile()
    answer = ask(lambda question: graph.stream({"question": question}, stream_mode=mode))
    assert (answer.text, contexts(answer), answer.tool_calls) == ("At nine.", FOUND, None)


class Inventor(CustomLLM):
    @property
    def metadata(self):
        return LLMMetadata(model_name=MODEL)

    @llm_completion_callback()
    def complete(self, prompt, formatted=False, **options):
        return CompletionResponse(text=INVENTED, raw={"usage": {"prompt_tokens": 70, "completion_tokens": 7}})

    def stream_complete(self, prompt, formatted=False, **options):
        raise NotImplementedError


@pytest.fixture(scope="module")
def index():
    documents = [llama.Document(text=PASSAGE, id_="ferry.md")]
    return llama.VectorStoreIndex.from_documents(documents, embed_model=llama.MockEmbedding(embed_dim=4))


def llamaindex_tool(kind, index):
    engine = index.as_query_engine(llm=Inventor())
    if kind == "function":
        return FunctionTool.from_defaults(lambda input: str(engine.query(input)), name="search", description="Asks.")
    if kind == "engine":
        return QueryEngineTool.from_defaults(engine, name="search")
    return RetrieverTool.from_defaults(index.as_retriever(), name="search")


LOOKUP = ("search", {"input": "ferry"})


@pytest.mark.parametrize("kind", ["engine", "function", "retriever"])
def test_a_llamaindex_agent_however_it_is_named(kind, index):
    searching = FunctionAgent(llm=scripted_llamaindex_model(LOOKUP, "At nine."), tools=[llamaindex_tool(kind, index)])

    async def wrapped(question):
        return await searching.run(question)

    async def streamed(question):
        handler = searching.run(question)
        async for event in handler.stream_events():
            yield event
        await handler

    for app in (searching, searching.run, AgentWorkflow([searching]), wrapped, streamed):
        answer = ask(app)
        assert (answer.text, contexts(answer), calls(answer)) == ("At nine.", FOUND, [LOOKUP])
        assert [(used.model, used.total_tokens) for used in answer.usage] == [(MODEL, 77)] * (kind != "retriever")


def test_a_react_agent_and_one_that_calls_nothing(index):
    def think(messages):
        if "Observation" in messages[-1].content:
            return "Thought: I know it.\nAnswer: At nine."
        return 'Thought: I must look.\nAction: search\nAction Input: {"input": "ferry"}'

    answer = ask(ReActAgent(llm=scripted_llamaindex_model(think), tools=[llamaindex_tool("retriever", index)]))
    assert (answer.text, contexts(answer), calls(answer)) == ("At nine.", FOUND, [LOOKUP])

    idle = FunctionAgent(llm=scripted_llamaindex_model(lambda messages: messages[0].content))
    answer = ask(idle, history=chat("I sail on Monday.", "Noted."))
    assert (answer.text, contexts(answer), calls(answer)) == ("I sail on Monday.", [], [])


def test_a_llamaindex_workflow_gets_the_question_under_the_name_that_it_reads(index):
    class Topic(StartEvent):
        topic: str

    class Loose(Workflow):
        @step
        async def answer(self, event: StartEvent) -> StopEvent:
            return StopEvent(result=str(await index.as_query_engine(llm=Inventor()).aquery(event.query)))

    class Typed(Workflow):
        @step
        async def answer(self, event: Topic) -> StopEvent:
            return StopEvent(result={"answer": event.topic})

    assert (ask(Loose()).text, contexts(ask(Loose()))) == (INVENTED, FOUND)
    assert (ask(Typed()).text, ask(Typed(), input={"topic": "Q: {{question}}"}).text) == (QUESTION, f"Q: {QUESTION}")


@pytest.fixture
def bm25():
    documents = InMemoryDocumentStore()
    texts = {"ferry.md": PASSAGE, "bus.md": "The bus to the ferry is red and rather slow."}
    documents.write_documents([haystack.Document(content=text, meta={"source": name}) for name, text in texts.items()])
    return lambda **options: InMemoryBM25Retriever(documents, **options)


def test_a_haystack_agent_alone_and_in_a_pipeline(bm25):
    @haystack.component
    class Model:
        @haystack.component.output_types(replies=list[ChatMessage])
        def run(self, messages: list[ChatMessage], tools=None, **_):
            meta = {"model": MODEL, "usage": {"prompt_tokens": 20, "completion_tokens": 2}}
            if messages[-1].tool_call_result:
                return {"replies": [ChatMessage.from_assistant("At nine.", meta=meta)]}
            return {
                "replies": [ChatMessage.from_assistant(tool_calls=[ToolCall("search", {"query": "nine"})], meta=meta)]
            }

    tools = [ComponentTool(bm25(top_k=1), name="search", description="Searches.")]
    pipeline = haystack.Pipeline()
    pipeline.add_component("agent", Agent(chat_generator=Model(), tools=tools))
    asked = {"messages": [ChatMessage.from_user(QUESTION)]}
    alone = Agent(chat_generator=Model(), tools=tools)
    for answer in (ask(lambda question: alone.run(**asked)), ask(lambda question: pipeline.run({"agent": asked}))):
        assert (answer.text, contexts(answer), tokens(answer)) == ("At nine.", FOUND, 44)
        assert calls(answer) == [("search", {"query": "nine"})]


@pytest.mark.parametrize("kept", [1, 0])
def test_of_a_haystack_retriever_and_ranker_the_ranker_counts(bm25, kept):
    @haystack.component
    class Ranker:
        @haystack.component.output_types(documents=list[haystack.Document])
        def run(self, documents: list[haystack.Document]):
            return {"documents": [one for one in documents if one.content == PASSAGE][:kept]}

    @haystack.component
    class Model:
        @haystack.component.output_types(replies=list[str])
        def run(self, documents: list[haystack.Document]):
            return {"replies": ["At nine."]}

    pipeline = haystack.Pipeline()
    for name, component in {"llm": Model(), "ranker": Ranker(), "retriever": bm25()}.items():
        pipeline.add_component(name, component)
    pipeline.connect("retriever", "ranker")
    pipeline.connect("ranker", "llm")
    result = pipeline.run({"query": "ferry"}, include_outputs_from={"retriever", "ranker"})
    assert contexts(ask(lambda question: result)) == FOUND[:kept]
    with pytest.raises(CaseError, match=r"ranker, retriever hold different documents.*target\.contexts"):
        ask(lambda question: dict(sorted(result.items())))  # as Flask sends it
