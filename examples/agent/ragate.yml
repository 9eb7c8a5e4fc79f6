name: nursery
dataset: cases.yml
target: {python: "agent:graph"}
baseline: {file: nursery.baseline.json}
metrics: [token_f1]
limits:
  tool_calls: {max_rise: 0.5}   # at most half as many again as on main
  app_cost: {max_rise: 0.5}
