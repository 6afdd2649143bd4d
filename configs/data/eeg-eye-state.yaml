name: eeg-eye-state
about: from OpenML, 2 arms
_target_: bandit_bench.worlds.labelled.Known
file: eeg-eye-state
id: 1471
shape: [14980, 14]
