name: openml
about: any classification table on OpenML (data.id)
_target_: bandit_bench.worlds.labelled.OpenML
