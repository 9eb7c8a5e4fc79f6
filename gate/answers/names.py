"""The names under which apps and their frameworks return answers and contexts. In each list the first one wins."""

STREAM = "$stream"
"""`{STREAM: [piece, ...]}` stands for a generator or an event stream."""
EVENTS = "$events"
"""`{EVENTS: [event, ...]}` is all that happened in a stream, in order."""
RETRIEVED = "$retrieved"
"""`{RETRIEVED: [documents, ...]}` is what a stream shows the app's retrievers to have returned."""
OBJECT = "$object"
"""`{OBJECT: "TypeName"}` stands for an object that is not data."""

ANSWER_KEYS = (
    "answer",
    "final_answer",
    "generation",
    "response",
    "result",
    "output_text",
    "output",
    "reply",
    "response_txt",
    "response_gen",
)
CONTEXT_KEYS = (
    "contexts",
    "documents",
    "source_documents",
    "sourceDocuments",
    "source_nodes",
    "retrieved_docs",
    "retrieved_documents",
    "retrieved_contexts",
    "retrieved_context",
    "retrieved_chunks",
    "retrieval_context",
    "docs",
    "chunks",
    "passages",
    "context",
)
VAGUE_KEYS = ("sources", "citations")
"""These hold file names or links as often as they hold the retrieved text."""
CONTEXT_ID_KEYS = ("context_ids", "retrieved_context_ids", "retrieved_ids")
"""These hold the contexts' ids, in a list of their own."""
CITATIONS = "citations"
REFUSED = "refused"
"""Under this key an app says, with true or false, whether it declined to answer."""
STRUCTURED = "structured_response"
"""An agent's answer as a mapping. The model wrote all of it, so no context is taken from it."""
INTERRUPT = "__interrupt__"
WRAPPED_TOOL_KEYS = (
    *("function_call", "functionCall", "toolUse", "tool_call"),
    *("function_response", "functionResponse", "toolResult", "tool_call_result"),
)
"""The blocks of Gemini, Bedrock and Haystack have no type, and hold a call or a result under one of these."""

TEXT_KEYS = ("page_content", "pageContent", "text", "content", "chunk", "passage", "snippet", "context", "document")
ID_KEYS = ("id", "doc_id", "document_id", "chunk_id", "node_id", "_id")
SOURCE_KEYS = ("ref_doc_id", "source", "file_name", "filename", "file_path", "url")
PLACE_KEYS = ("path", "file", "uri", "source_id", "source_url", "parent_id")
"""These never become a context's id, but `forbidden_ids` is held against them too."""
RANKING_KEYS = ("score", "rank", "similarity", "distance")
METADATA_KEYS = ("metadata", "meta", "payload")
