name: covertype
about: Covertype, 7 arms
legend: {title: Covertype, rank: 30}
_target_: bandit_bench.worlds.labelled.Known
file: covertype
id: 1596
shape: [581012, 54]
