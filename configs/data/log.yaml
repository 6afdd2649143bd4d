name: log
about: your own log, for `offline` (data.path, data.action, data.reward, data.propensity)
kind: log
path: ???
action: ???
reward: ???
propensity: null
holdout: 0.3 # the share of rows on which the learned policy is judged
drop: []
keep: []
