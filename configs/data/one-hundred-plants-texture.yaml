name: one-hundred-plants-texture
about: from OpenML, 100 arms
_target_: bandit_bench.worlds.labelled.Known
file: one-hundred-plants-texture
id: 1493
shape: [1599, 64]
