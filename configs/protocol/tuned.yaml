name: tuned
about: one setting of ours for every data set, chosen on seeds from 1000 up
encoding: {tables: bins, images: components} # for every algorithm alike
network: {} # the defaults of bandit_bench.parts.Network
