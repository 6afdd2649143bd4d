name: statlog
about: Statlog (Shuttle), 7 arms; shipped
legend: {title: Statlog, rank: 10}
_target_: bandit_bench.worlds.labelled.Known
file: statlog
id: 40685
shape: [58000, 9]
