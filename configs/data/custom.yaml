name: custom
about: your own simulator (data._target_)
_target_: ???
