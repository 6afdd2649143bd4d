name: mfeat-zernike
about: from OpenML, 10 arms
_target_: bandit_bench.worlds.labelled.Known
file: mfeat-zernike
id: 22
shape: [2000, 47]
