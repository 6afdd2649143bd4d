name: rewards
about: your own table with a reward column for each arm (data.path, data.rewards)
_target_: bandit_bench.worlds.rewards.RewardTable
path: ???
