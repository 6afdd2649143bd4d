name: file
about: your own table (data.path, data.label)
kind: file
path: ???
label: ???
drop: []
keep: []
