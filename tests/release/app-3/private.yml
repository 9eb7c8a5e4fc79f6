name: baths
dataset: cases.yml
target: {python: "app:answer"}
metrics: [correctness, groundedness]
boilerplate: [Prices include tax.]
baseline: {file: private.json}
limits:
  app_tokens: {max_rise: 0.5}
store_text: false
judge: {model: scripted, base_url: "${JUDGE_URL}", api_key_env: JUDGE_KEY, fallback: local}
