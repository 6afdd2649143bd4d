name: log
about: your own log (data.path, data.action, data.reward, data.propensity)
_target_: bandit_bench.worlds.logs.Log
path: ???
