name: context_free
legend: {title: Context-free TS, colour: "#8C6D31", rank: 15}
online:
  about: Thompson sampling that ignores the context
  target: bandit_bench.algorithms.context_free.ContextFree
