# Every setting is described in docs/settings.md.
defaults:
  - algo: neural_linucb
  - data: statlog
  - protocol: tuned
  - behaviour: near_optimal
  - _self_

feedback: {delay: 0, every: 1}
rounds: 15000 # or all of your own log
seeds: 10
first_seed: 0
tune_seeds: 3
jobs: null # all cores, or one worker on a GPU
device: cpu
lookahead: true
implementation: fast
minutes: null
tag: null
out: results/runs
resume: false
