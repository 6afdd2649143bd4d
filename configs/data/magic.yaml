name: magic
about: MAGIC Gamma Telescope, 2 arms; shipped
legend: {title: Magic, rank: 20}
_target_: bandit_bench.worlds.labelled.Known
file: magic
id: 1120
shape: [19020, 10]
drop: [ID] # OpenML's row number gives the label away
