"""The real LangChain, LangGraph, LlamaIndex and Haystack. The worker runs in this process, to import them once."""

import threading
from collections import namedtuple
from operator import itemgetter
from typing import TypedDict

import pytest
from langchain_classic.chains import ConversationalRetrievalChain, RetrievalQA, create_retrieval_chain
from langchain_classic.chains.combine_documents import create_stuff_documents_chain
from langchain_classic.retrievers import MergerRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import AIMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnableParallel, RunnablePassthrough
from langchain_core.tools import StructuredTool, create_retriever_tool
from langchain_core.vectorstores import InMemoryVectorStore
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from llama_index import core as llama
from llama_index.core.chat_engine.types import StreamingAgentChatResponse
from llama_index.core.llms import MockLLM
from pydantic import BaseModel

from gate.errors import CaseError
from gate.targets.worker.loading import LoadError, ReturnError
from tests.support.frameworks import QUESTION, ask
from tests.support.targets import contexts, texts

FOUND = [("ferry.md", "At nine.")]

store = InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
store.add_documents([Document("At nine.", metadata={"source": "ferry.md"})])
retriever = store.as_retriever()
llm = FakeListChatModel(responses=["Nine."])
prompt = ChatPromptTemplate.from_template("{context} {question}")


def graph_of(state, node, **options):
    return StateGraph(state).add_node("only", node).add_edge(START, "only").compile(**options)


class State(TypedDict):
    question: str
    context: list
    answer: str


class ModelState(BaseModel):
    query: str
    documents: list = []
    generation: str = ""


async def generate(state):
    return {"context": await retriever.ainvoke(state["question"]), "answer": "Nine."}


def bot(inputs):
    return {"answer": llm.invoke("q"), "documents": retriever.invoke(inputs["question"])}


LANGCHAIN = {
    "create_retrieval_chain": lambda: create_retrieval_chain(
        retriever, create_stuff_documents_chain(llm, ChatPromptTemplate.from_template("{context} {input}"))
    ),
    "RetrievalQA": lambda: RetrievalQA.from_chain_type(llm, retriever=retriever, return_source_documents=True),
    "RetrievalQA without sources": lambda: RetrievalQA.from_chain_type(llm, retriever=retriever),
    "conversational": lambda: ConversationalRetrievalChain.from_llm(llm, retriever),
    "text to text": lambda: (
        {"context": retriever, "question": RunnablePassthrough()} | prompt | llm | StrOutputParser()
    ),
    "mapping to message": lambda: RunnablePassthrough.assign(context=itemgetter("question") | retriever) | prompt | llm,
    "with sources": lambda: RunnableParallel(context=retriever, question=RunnablePassthrough()).assign(
        answer=prompt | llm
    ),
    "joined context": lambda: RunnableParallel(
        context=retriever | (lambda documents: "\n\n".join(each.page_content for each in documents)),
        question=RunnablePassthrough(),
    ).assign(answer=prompt | llm),
    "undeclared input": lambda: RunnableLambda(bot),
    "nested retrievers": lambda: MergerRetriever(retrievers=[retriever]) | (lambda _: "Nine."),
    "tutorial function": lambda: bot,
    "stream of messages": lambda: lambda q: {"answer": llm.stream(q), "context": retriever.invoke(q)},
    "stream of mappings": lambda: LANGCHAIN["with sources"]().stream,
    "async stream": lambda: LANGCHAIN["with sources"]().astream,
    "async graph": lambda: graph_of(State, generate),
    "pydantic graph": lambda: graph_of(
        ModelState, lambda state: {"documents": retriever.invoke(state.query), "generation": "Nine."}
    ),
}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", LANGCHAIN)
def test_langchain_and_langgraph_apps(name):
    answer = ask(LANGCHAIN[name]())
    assert (answer.text, contexts(answer)) == ("Nine.", FOUND)


def test_a_chains_only_input_takes_the_question_and_several_need_naming():
    def echo(template):
        return ChatPromptTemplate.from_template(template) | (lambda value: value.messages[0].content)

    assert ask(echo("{topic}")).text == QUESTION
    with pytest.raises(ReturnError, match=r"tone, topic.*target\.input"):
        ask(echo("{topic} {tone}"))
    assert ask(echo("{topic} {tone}"), input={"topic": "{{question}}", "tone": "b"}).text == f"{QUESTION} b"


def agent(tool):
    def think(state):
        *_, last = messages = state["messages"]
        if last.content == QUESTION:
            return {"messages": AIMessage("", tool_calls=[{"name": "search", "args": {"query": "ferry"}, "id": "1"}])}
        blocks = [{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": f"{len(messages)} messages"}]
        return {"messages": AIMessage(blocks)}

    graph = StateGraph(MessagesState).add_node(think).add_node("tools", ToolNode([tool]))
    graph.add_edge(START, "think").add_conditional_edges("think", tools_condition).add_edge("tools", "think")
    return graph.compile(checkpointer=InMemorySaver())


def search_tool(function, **options):
    return StructuredTool.from_function(function, name="search", description="Searches.", **options)


TOOLS = {
    "retriever": (create_retriever_tool(retriever, "search", "Searches."), FOUND),
    "documents": (search_tool(lambda query: store.similarity_search(query)), FOUND),
    "artifact": (
        search_tool(lambda query: ("One hit.", store.similarity_search(query)), response_format="content_and_artifact"),
        FOUND,
    ),
    "more than it retrieved": (
        search_tool(lambda query: retriever.invoke(query)[0].page_content + " Or ten."),
        [(None, "At nine. Or ten.")],
    ),
}


@pytest.mark.parametrize(("tool", "expected"), TOOLS.values(), ids=TOOLS)
def test_an_agent_starts_afresh_and_its_tool_messages_are_its_contexts(tool, expected):
    graph = agent(tool)
    first, second, idle = ask(graph), ask(graph), ask(graph, "Hello")
    assert texts([first, second, idle]) == ["3 messages", "3 messages", "1 messages"]
    assert (contexts(second), contexts(idle)) == (expected, [])


@pytest.mark.parametrize("mode", ["values", "messages", ["updates", "messages"], ["values", "updates"]])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_graphs_stream_gives_its_last_message_alone(mode, version):
    def app(question):
        config = {"configurable": {"thread_id": "t"}}
        graph = agent(TOOLS["documents"][0])
        return graph.stream({"messages": [("user", question)]}, config, stream_mode=mode, version=version)

    answer = ask(app)
    assert (answer.text, contexts(answer)) == ("3 messages", FOUND)


def test_an_uncompiled_graph_is_explained():
    with pytest.raises(LoadError) as caught:
        ask(StateGraph(State))
    assert ".compile()" in caught.value.fix


@pytest.mark.parametrize("streaming", [False, True])
def test_a_llamaindex_query_engine(streaming):
    documents = [llama.Document(text="At nine.", id_="ferry.md")]
    index = llama.VectorStoreIndex.from_documents(documents, embed_model=llama.MockEmbedding(embed_dim=4))
    engine = index.as_query_engine(llm=MockLLM(max_tokens=2), streaming=streaming)
    for app in (engine, engine.aquery):
        answer = ask(app)
        assert (answer.text.split(), contexts(answer)) == (["text", "text"], FOUND)


@pytest.mark.parametrize("mode", ["context", "condense_question", "condense_plus_context"])
@pytest.mark.parametrize("method", ["chat", "stream_chat", "achat", "astream_chat"])
def test_a_llamaindex_chat_engines_replies(mode, method):
    documents = [llama.Document(text="At nine.", id_="ferry.md")]
    index = llama.VectorStoreIndex.from_documents(documents, embed_model=llama.MockEmbedding(embed_dim=4))
    engine = index.as_chat_engine(chat_mode=mode, llm=MockLLM(max_tokens=2))
    answer = ask(lambda question: getattr(engine, method)(question))
    assert (answer.text.split(), contexts(answer)) == (["text", "text"], FOUND)


def test_a_streamed_chat_is_over_only_when_its_memory_is_written():
    written = []
    writer = threading.Timer(0.3, written.append, ["Nine."])
    reply = StreamingAgentChatResponse(response="Nine.", write_response_to_history_thread=writer)
    assert ask(lambda question: writer.start() or reply).text == "Nine."
    assert written == ["Nine."]


def test_an_empty_llamaindex_response_is_not_the_word_none():
    answer = ask(lambda question: llama.Response(None))
    assert (answer.text, answer.contexts) == ("", ())


class Slotted:
    __slots__ = ("contexts",)
    answer = property(lambda self: "Nine.")

    def __init__(self):
        self.contexts = [namedtuple("Hit", "id text")(*FOUND[0])]


class Client:
    def __init__(self):
        self.key = "sk-private"

    def __str__(self):
        return "Nine."


def test_the_question_goes_to_the_parameter_that_is_meant_for_it():
    def later(history=(), question=""):
        return f"{len(history)} {question}"

    def annotated(state: dict[str, str]):
        return state["question"]

    assert texts([ask(later), ask(annotated)]) == [f"0 {QUESTION}", QUESTION]


def test_plain_objects():
    answer = ask(lambda question: Slotted())
    assert (answer.text, contexts(answer)) == ("Nine.", FOUND)
    for unknown in (Client(), {"answer": Client()}, object()):
        with pytest.raises(CaseError, match="finds no answer"):
            ask(lambda question, unknown=unknown: unknown)


def test_clients_and_cycles_in_a_result_stay_shut():
    state = {"answer": "Nine.", "client": Client()}
    state["again"] = state
    assert ask(lambda question: state).outputs == {"client": {"$object": "Client"}, "again": {"$object": "dict"}}


def test_input_and_config_reach_a_graph_in_a_worker(apps):
    source = """
        from typing import TypedDict
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, StateGraph
        class State(TypedDict):
            topic: str
            notes: str
            answer: str
        def reply(state, config):
            return {"answer": state.get("answer", "") + state["topic"] + config["configurable"]["tenant"]}
        answer = StateGraph(State).add_node(reply).add_edge(START, "reply").compile(InMemorySaver())
        """
    config = {"configurable": {"tenant": "@${TENANT}"}}
    answers = apps.python(source, *"abcd", input="topic", config=config, env={"TENANT": "t"})
    assert texts(answers) == ["a@t", "b@t", "c@t", "d@t"]


def test_tools_on_the_apps_own_threads_count_for_their_case_while_calls_overlap(apps):
    source = '''
        import asyncio, threading
        from langchain_core.tools import tool
        meeting = threading.Barrier(2, timeout=20)
        @tool
        def refund(order: str):
            """Refunds an order."""
        def work(question):
            meeting.wait()
            refund.invoke({"order": question})
            thread = threading.Thread(target=refund.invoke, args=({"order": question * 2},))
            thread.start()
            thread.join()
            meeting.wait()
            return "Done."
        async def answer(question):
            return await asyncio.get_running_loop().run_in_executor(None, work, question)
    '''
    answers = apps.python(source, "a", "b", concurrency=2)
    orders = [[call.args["order"] for call in answer.tool_calls or ()] for answer in answers]
    assert orders == [["a", "aa"], ["b", "bb"]]
