name: fbis-wc
about: from OpenML, 17 arms
_target_: bandit_bench.worlds.labelled.Known
file: fbis-wc
id: 389
shape: [2463, 2000]
