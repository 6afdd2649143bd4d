name: openml
about: any classification table on OpenML (data.id)
kind: openml
id: ???
label: null # OpenML's default target
drop: []
keep: []
