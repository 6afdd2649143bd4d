name: custom
about: your own class (algo._target_)
_target_: ???
