name: tool-library
dataset: cases.csv
target:
  http:
    start: python server.py 8321
    url: http://127.0.0.1:8321/ask   # /ask/stream works with the same spec
    ready: /health
    headers:
      Authorization: Bearer ${LIBRARY_TOKEN}
    body:
      query: "{{question}}"
      top_k: 2
  # The service has names of its own for these two. `answer` and `contexts` would need no paths.
  answer: said
  contexts: "hits[*].{id: key, text: body}"
metrics: [token_f1, mrr, latency_p95]
limits:
  mrr: {min: 0.9}
  latency_p95: {max: 10}
