name: adult
about: Adult, 2 arms
legend: {title: Adult, rank: 60}
_target_: bandit_bench.worlds.labelled.Known
file: adult
id: 1590
shape: [48842, 14]
