name: file
about: your own table (data.path, data.label)
_target_: bandit_bench.worlds.labelled.File
path: ???
