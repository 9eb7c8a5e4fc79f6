name: baths
dataset: cases.yml
target: {python: "app:answer"}
metrics: [correctness, groundedness]
boilerplate: [Prices include tax.]
baseline: {file: baseline.json}
limits:
  app_tokens: {max_rise: 0.5}
